package port

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// interdiff compares the lines that two patches add and remove, as `git
// range-diff` does. Context and line numbers differ in every port, and are left out.
func interdiff(old, ported *patch.Patch) string {
	before, after := changedLines(old), changedLines(ported)
	names := maps.Clone(before)
	maps.Copy(names, after)
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		edits := linediff.Diff(before[name], after[name])
		if len(edits) > 0 {
			out.WriteString("## " + name + "\n")
		}
		for _, e := range edits {
			for _, line := range before[name][e.A0:e.A1] {
				out.WriteString("-" + line + "\n")
			}
			for _, line := range after[name][e.B0:e.B1] {
				out.WriteString("+" + line + "\n")
			}
		}
	}
	return out.String()
}

func changedLines(p *patch.Patch) map[string][]string {
	lines := map[string][]string{}
	for _, f := range p.Files {
		name := cmp.Or(f.NewName, f.OldName)
		for _, hunk := range f.TextFragments {
			for _, line := range hunk.Lines {
				if line.Op != gitdiff.OpContext {
					lines[name] = append(lines[name], strings.TrimSuffix(line.String(), "\n"))
				}
			}
		}
	}
	return lines
}
