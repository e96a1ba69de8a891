package port

import (
	"errors"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// Presence says how much of a patch a tree has already.
type Presence int

// The answers of Applied.
const (
	NotApplied Presence = iota
	// PartlyApplied means that the patch applies, but would repeat some lines that are there already.
	PartlyApplied
	FullyApplied
)

// Applied says whether a tree has a patch's changes already. Ask it even if the patch
// applies: a hunk that only adds lines can fit again right beside those same lines.
func Applied(p *patch.Patch, tree *patch.Tree) (Presence, error) {
	if err := tree.Clone().ApplyWith(p, patch.Nearest); errors.Is(err, patch.ErrApplied) {
		return FullyApplied, nil
	} else if err != nil {
		return NotApplied, nil //nolint:nilerr // why a patch does not apply is for Apply to say
	}
	r, err := findRepeats(p, tree)
	switch {
	case err != nil || len(r.files) == 0:
		return NotApplied, err
	case slices.ContainsFunc(r.rest.Files, changesSomething):
		return PartlyApplied, nil
	}
	return FullyApplied, nil
}

func changesSomething(f *gitdiff.File) bool {
	return len(f.TextFragments) > 0 || f.IsBinary || f.OldName != f.NewName || f.NewMode != 0 && f.NewMode != f.OldMode
}

// repeats is a patch split by what a tree has of it.
type repeats struct {
	// rest is the patch without the changes that the tree has, and before is the tree without them.
	rest   *patch.Patch
	before *patch.Tree
	files  []string
}

func findRepeats(p *patch.Patch, tree *patch.Tree) (repeats, error) {
	r := repeats{rest: &patch.Patch{Header: p.Header, Files: slices.Clone(p.Files)}, before: tree.Clone()}
	seen := map[string]bool{}
	for i, f := range p.Files {
		first := !seen[f.OldName] // a later commit of the same file has another text before it
		if seen[f.NewName] = true; !first || f.OldName != f.NewName || len(f.TextFragments) == 0 {
			continue
		}
		file, err := tree.Read(f.OldName)
		if err != nil {
			return r, err
		}
		if file == nil || f.OldOIDPrefix != "" && strings.HasPrefix(plumbing.ComputeHash(plumbing.BlobObject, file.Data).String(), f.OldOIDPrefix) {
			continue // the patch was made for this very file
		}
		lines, rest := linediff.Split(string(file.Data)), *f
		undone := slices.Clone(lines)
		rest.TextFragments = nil
		for _, h := range f.TextFragments {
			if h = withoutRepeats(h, lines, undone); h != nil {
				rest.TextFragments = append(rest.TextFragments, h)
			}
		}
		if !slices.Equal(undone, lines) {
			r.rest.Files[i], r.files = &rest, append(r.files, f.OldName)
			r.before.Set(f.OldName, &patch.File{Data: []byte(strings.Join(undone, "")), Mode: file.Mode})
		}
	}
	return r, nil
}

// withoutRepeats returns a hunk without the changes that lines has already, or nil
// if none is left. It takes those changes back in undone, which keeps its length.
func withoutRepeats(h *gitdiff.TextFragment, lines, undone []string) *gitdiff.TextFragment {
	var before, after []string
	for _, line := range h.Lines {
		if line.Old() {
			before = append(before, line.Line)
		}
		if line.New() {
			after = append(after, line.Line)
		}
	}
	stated := int(h.OldPosition) - min(len(before), 1)
	at, found := nearest(lines, before, stated)
	if !found {
		return h
	}
	// The result stands where the hunk says, and what the hunk fits is a look-alike elsewhere.
	if done := int(h.NewPosition) - 1; at != stated && h.LinesAdded > 0 && h.LinesDeleted > 0 && standsAt(lines, after, done) && (at >= done+len(after) || at+len(before) <= done) {
		clear(undone[done : done+len(after)])
		undone[done] = strings.Join(before, "")
		return nil
	}
	rest, position := *h, at
	rest.Lines = nil
	for i := 0; i < len(h.Lines); {
		end := i + 1
		for end < len(h.Lines) && (h.Lines[end].Op == gitdiff.OpContext) == (h.Lines[i].Op == gitdiff.OpContext) {
			end++
		}
		var added []string
		start := position
		for _, line := range h.Lines[i:end] {
			if line.Old() {
				position++
			} else {
				added = append(added, line.Line)
			}
		}
		from, to := copyBeside(lines, added, start)
		// A copy that the hunk shows in full, or one above a hunk that is at its stated line, was there for the author too.
		intended := from >= at && to <= at+len(before) || to <= start && at == stated && len(before) > 0
		if position == start && from < to && !intended {
			clear(undone[from:to])
			rest.LinesAdded, rest.NewLines = rest.LinesAdded-int64(len(added)), rest.NewLines-int64(len(added))
		} else {
			rest.Lines = append(rest.Lines, h.Lines[i:end]...)
		}
		i = end
	}
	if rest.LinesAdded+rest.LinesDeleted == 0 {
		return nil
	}
	return &rest
}

func standsAt(lines, want []string, at int) bool {
	return at >= 0 && at+len(want) <= len(lines) && slices.Equal(lines[at:at+len(want)], want)
}

func nearest(lines, want []string, stated int) (int, bool) {
	stated = min(stated, len(lines))
	for distance := 0; distance <= len(lines); distance++ {
		for _, at := range []int{stated - distance, stated + distance} {
			if standsAt(lines, want, at) {
				return at, true
			}
		}
	}
	return 0, false
}

// copyBeside finds block just above or below the start of lines[at], blank lines aside.
// The range is empty if it is not there, or if block has nothing but brackets.
func copyBeside(lines, block []string, at int) (from, to int) {
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	block = slices.DeleteFunc(slices.Clone(block), isBlank)
	if strings.Trim(strings.Join(block, ""), "{}()[], \t\r\n") == "" {
		return 0, 0
	}
	walk := func(i, step int) (int, bool) {
		for _, want := range block {
			for i >= 0 && i < len(lines) && isBlank(lines[i]) {
				i += step
			}
			if i < 0 || i >= len(lines) || lines[i] != want {
				return 0, false
			}
			i += step
		}
		return i, true
	}
	if end, ok := walk(at, 1); ok {
		return at, end
	}
	slices.Reverse(block)
	if start, ok := walk(at-1, -1); ok {
		return start + 1, at
	}
	return 0, 0
}
