package exporter

import (
	"embed"
	"io/fs"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

func emptyTree() *patch.Tree { return patch.NewTree(embed.FS{}) }

// refresh sets the step's diff. What the author wrote stays, renames and modes
// included, wherever git and GNU patch are sure to read it as we do.
func (st *step) refresh(base patch.Partial) error {
	seen, err := st.adopt(base)
	if err != nil {
		return err
	}
	if st.changed, err = st.before.Differences(st.after); err != nil {
		return err
	}
	if !independent(seen) && len(st.changed) > 0 {
		return st.rewrite()
	}
	for _, f := range seen {
		old, changed, err := st.sides(f)
		if err != nil {
			return err
		}
		isLink := old != nil && old.Mode == patch.Symlink
		if isLink && f.IsRename || f.IsBinary && f.BinaryFragment == nil && len(st.changed) > 0 {
			return st.rewrite()
		}
		if isLink && f.IsDelete {
			f.OldMode = fs.FileMode(patch.Symlink)
		}
		if f.IsBinary || old == nil || inPlace(f.TextFragments, linediff.Split(string(old.Data))) {
			continue
		}
		fresh, err := diffContent(old, changed)
		if err != nil {
			return err
		}
		if fresh != nil && !fresh.IsBinary {
			f.TextFragments, st.refreshed = fresh.TextFragments, true
		}
	}
	return nil
}

// adopt copies the stored changes in the form that applies to the base, and sets st.before to the tree that they
// were written against. It returns the changes whose files the base has.
func (st *step) adopt(base patch.Partial) (seen []*gitdiff.File, err error) {
	st.Patch = &patch.Patch{}
	for _, f := range st.entry.Patch.Files {
		if len(st.before.Unseen(&patch.Patch{Files: []*gitdiff.File{f}})) > 0 {
			st.Files = append(st.Files, f)
			continue
		}
		if f, err = base.Prepare(st.before, f); err != nil {
			return nil, err
		}
		own := *f
		st.Files, seen = append(st.Files, &own), append(seen, &own)
	}
	return seen, nil
}

func (st *step) rewrite() (err error) {
	st.Patch, err = st.entry.Patch.Rewrite(st.before, st.after)
	st.refreshed = err == nil && st.FormatDiff() != st.entry.Patch.FormatDiff()
	return err
}

// sides reads a file as it is before and after the step. Nil is a file that is absent.
func (st *step) sides(f *gitdiff.File) (old, changed *patch.File, err error) {
	if f.OldName != "" {
		if old, err = st.before.Read(f.OldName); err != nil {
			return nil, nil, err
		}
	}
	if f.NewName != "" {
		changed, err = st.after.Read(f.NewName)
	}
	return old, changed, err
}

// independent reports whether each path occurs once. The tools disagree on what a second mention means.
func independent(files []*gitdiff.File) bool {
	seen := map[string]bool{}
	for _, f := range files {
		if seen[f.OldName] || seen[f.NewName] {
			return false
		}
		seen[f.OldName], seen[f.NewName] = true, true
		delete(seen, "")
	}
	return true
}

// inPlace reports whether each hunk is at its stated lines, does not overlap the one before it, and lacks
// context only at an edge of the file.
func inPlace(hunks []*gitdiff.TextFragment, lines []string) bool {
	var done, growth int64
	for _, h := range hunks {
		at := h.OldPosition - min(h.OldLines, 1) // an empty range names the line above it
		end := at + h.OldLines
		context := max(h.LeadingContext, h.TrailingContext, 1)
		if at < done || end > int64(len(lines)) || h.NewPosition-min(h.NewLines, 1) != at+growth ||
			h.LeadingContext < context && at > 0 || h.TrailingContext < context && end < int64(len(lines)) {
			return false
		}
		for _, line := range h.Lines {
			if !line.Old() {
				continue
			}
			if at >= end || lines[at] != line.Line {
				return false
			}
			at++
		}
		done, growth = end, growth+h.NewLines-h.OldLines
	}
	return true
}

// diffContent compares two files whatever their names. It returns nil if their content is the same.
func diffContent(old, changed *patch.File) (*gitdiff.File, error) {
	before, after := emptyTree(), emptyTree()
	before.Set("file", &patch.File{Data: old.Bytes(), Mode: patch.Regular})
	after.Set("file", &patch.File{Data: changed.Bytes(), Mode: patch.Regular})
	p, err := patch.Between(patch.Header{}, before, after)
	if err != nil || len(p.Files) == 0 {
		return nil, err
	}
	return p.Files[0], nil
}
