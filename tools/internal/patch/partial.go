package patch

import (
	"slices"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Partial is a base that stands in for a fuller tree, for which patches are written.
type Partial interface {
	// Unseen reports whether the base lacks an exact copy of the fuller tree's file at this path.
	Unseen(name string) bool
	// Prepare gets t ready for a file's change, and returns the change in the form that applies to t.
	Prepare(t *Tree, f *gitdiff.File) (*gitdiff.File, error)
}

// Unseen lists the changes of p that Apply skips, because the base lacks their files.
func (t *Tree) Unseen(p *Patch) []*gitdiff.File {
	return slices.DeleteFunc(slices.Clone(p.Files), func(f *gitdiff.File) bool { return !t.unseen(f) })
}

func (t *Tree) unseen(f *gitdiff.File) bool {
	base, ok := t.base.(Partial)
	return ok && (f.OldName == "" || base.Unseen(f.OldName)) && (f.NewName == "" || base.Unseen(f.NewName))
}

// Rewrite returns p regenerated as the patch that turns before into after. Its unseen changes stay as they are.
func (p *Patch) Rewrite(before, after *Tree) (*Patch, error) {
	if differences, err := before.Differences(after); err != nil || len(differences) == 0 {
		return &Patch{Header: p.Header}, err
	}
	before = before.Clone()
	if _, err := before.adapt(p.Files); err != nil {
		return nil, err
	}
	fresh, err := Between(p.Header, before, after)
	if err == nil {
		fresh.Files = append(fresh.Files, before.Unseen(p)...)
	}
	return fresh, err
}

// Prepared is the tree with the files that p edits as Apply would find them.
func (t *Tree) Prepared(p *Patch) (*Tree, error) {
	t = t.Clone()
	_, err := t.adapt(slices.DeleteFunc(slices.Clone(p.Files), func(f *gitdiff.File) bool { return f.OldName != f.NewName }))
	return t, err
}

func (t *Tree) adapt(files []*gitdiff.File) ([]*gitdiff.File, error) {
	base, ok := t.base.(Partial)
	if !ok {
		return files, nil
	}
	var adapted []*gitdiff.File
	for _, f := range files {
		if t.unseen(f) {
			continue
		}
		f, err := base.Prepare(t, f)
		if err != nil {
			return nil, err
		}
		adapted = append(adapted, f)
	}
	return adapted, nil
}
