package pipeline

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// PartialChange is a fix whose patch changed on some branches and not on others.
type PartialChange struct {
	Fix       string   `json:"fix"`
	Changed   []string `json:"changed"`
	Unchanged []string `json:"unchanged"`
}

// Warnings has a line for each thing that the author of the change should look at.
func (i *Impact) Warnings() (lines []string) {
	for _, c := range i.Partial {
		lines = append(lines, fmt.Sprintf("%s changed on %s and not on %s; if those need the change too, run `kubequilt amend %s --from %s --since %s --to all`",
			c.Fix, strings.Join(c.Changed, ", "), strings.Join(c.Unchanged, ", "), proc.Quote(c.Fix), c.Changed[len(c.Changed)-1], proc.Quote(i.Since)))
	}
	if i.NotCompared != "" {
		lines = append(lines, "the variants of the changed fixes were not compared: "+i.NotCompared)
	}
	return lines
}

// partialChanges looks only at the branches that carry a fix both before and after,
// since to backport or to drop a fix is not to change it.
func partialChanges(before, after fs.FS, branches []string) []PartialChange {
	byFix := map[string]PartialChange{}
	for _, name := range branches {
		old, oldErr := (&series.Repo{FS: before}).Branch(name)
		now, err := (&series.Repo{FS: after}).Branch(name)
		if oldErr != nil || err != nil { // it is new, or `check` reports it
			continue
		}
		for _, e := range now.Entries {
			was := old.Entry(e.Fix)
			if was == nil {
				continue
			}
			c := byFix[e.Fix]
			// On a new base, the patch has followed upstream's code.
			if c.Fix = e.Fix; slices.Equal(substance(was.Patch), substance(e.Patch)) {
				c.Unchanged = append(c.Unchanged, name)
			} else if old.Base == now.Base {
				c.Changed = append(c.Changed, name)
			}
			byFix[e.Fix] = c
		}
	}
	partial := []PartialChange{}
	for _, fix := range slices.Sorted(maps.Keys(byFix)) {
		if c := byFix[fix]; len(c.Changed) > 0 && len(c.Unchanged) > 0 {
			partial = append(partial, c)
		}
	}
	return partial
}

// substance is a patch without its context and line numbers, which move whenever an earlier patch changes.
func substance(p *patch.Patch) []string {
	lines := []string{p.Message()}
	for _, f := range p.Files {
		lines = append(lines, fmt.Sprint(f.OldName, " ", f.NewName, " ", f.BinaryFragment))
		for _, hunk := range f.TextFragments {
			for _, line := range hunk.Lines {
				if line.Op != gitdiff.OpContext {
					lines = append(lines, line.String())
				}
			}
		}
	}
	return lines
}
