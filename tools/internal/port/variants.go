package port

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// Difference is how two variants of a fix differ. A line starts with - if only
// the first variant has it, and with + if only the second does.
type Difference struct {
	Message string `json:"message"`
	// Changes compares the lines that the patches add and remove, under "## FILE".
	Changes string `json:"changes"`
}

// Compare leaves out context and line numbers, which differ in every port.
func Compare(a, b *patch.Patch) Difference {
	var message strings.Builder
	first, second := linediff.Split(a.Message()), linediff.Split(b.Message())
	for _, e := range linediff.Diff(first, second) {
		for _, line := range first[e.A0:e.A1] {
			message.WriteString("-" + line)
		}
		for _, line := range second[e.B0:e.B1] {
			message.WriteString("+" + line)
		}
	}
	return Difference{Message: message.String(), Changes: interdiff(withFileChanges(a), withFileChanges(b))}
}

// withFileChanges adds a line for each change that has no lines, so that it is compared too.
func withFileChanges(p *patch.Patch) *patch.Patch {
	described := &patch.Patch{}
	for _, f := range p.Files {
		hunk := &gitdiff.TextFragment{}
		describe := func(applies bool, format string, args ...any) {
			if applies {
				hunk.Lines = append(hunk.Lines, gitdiff.Line{Op: gitdiff.OpAdd, Line: "(" + fmt.Sprintf(format, args...) + ")"})
			}
		}
		describe(f.IsNew, "new file, mode %o", cmp.Or(uint32(f.NewMode), uint32(patch.Regular)))
		describe(f.IsDelete, "deleted file")
		describe(f.IsRename, "renamed from %s", f.OldName)
		describe(f.IsCopy, "copied from %s", f.OldName)
		describe(!f.IsNew && f.NewMode != 0 && f.NewMode != f.OldMode, "mode %o", uint32(f.NewMode))
		if f.BinaryFragment != nil {
			describe(true, "binary content %.6x", sha256.Sum256([]byte(f.BinaryFragment.String())))
		}
		file := *f
		file.TextFragments = slices.Concat([]*gitdiff.TextFragment{hunk}, f.TextFragments)
		described.Files = append(described.Files, &file)
	}
	return described
}
