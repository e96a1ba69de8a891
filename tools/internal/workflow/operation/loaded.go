package operation

import (
	"bytes"
	"io/fs"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// loaded is what one step leaves for the next, so that no step reads and applies the whole series again.
type loaded struct {
	draft *series.Draft
	// lists are the series files and settings that draft stands for.
	lists   [][]byte
	applied map[string]applied // by the base's hash
	builtIn []*series.Branch
}

// applied is a base with some patches.
type applied struct {
	entries []*series.Entry
	tree    *patch.Tree
}

// draft is the branches as they will be. They are read again if a list, or a file of the fix, has changed.
func (o *Operation) draft(fix string) (*series.Draft, error) {
	future := o.Future()
	stale := func(b *series.Branch) bool {
		e := b.Entry(fix)
		if e == nil {
			return false
		}
		data, err := fs.ReadFile(future.FS, e.File())
		return err != nil || !bytes.Equal(data, e.Raw)
	}
	if d := o.loaded.draft; d != nil && slices.EqualFunc(o.loaded.lists, o.lists(d.Branches), bytes.Equal) && !slices.ContainsFunc(d.Branches, stale) {
		return d, nil
	}
	d, err := future.Draft()
	if err == nil {
		o.loaded.draft, o.loaded.lists = d, o.lists(d.Branches)
	}
	return d, err
}

func (o *Operation) lists(branches []*series.Branch) (lists [][]byte) {
	for _, b := range branches {
		for _, name := range []string{"series", "branch.yaml"} {
			data, _ := fs.ReadFile(o.Future().FS, series.Path(b.Name, name)) // reading the branch again reports it
			lists = append(lists, data)
		}
	}
	return lists
}

// With is r.With, but goes on from the last call for that base if entries begin with that call's.
func (o *Operation) With(r *repo.Release, entries []*series.Entry) (*patch.Tree, error) {
	last, ok := o.loaded.applied[r.Hash]
	if !ok || len(last.entries) > len(entries) || !slices.Equal(last.entries, entries[:len(last.entries)]) {
		last = applied{tree: r.Stock()}
	}
	tree := last.tree.Clone()
	for _, e := range entries[len(last.entries):] {
		if err := r.Push(tree, e); err != nil {
			return nil, err
		}
	}
	o.loaded.applied[r.Hash] = applied{slices.Clone(entries), tree}
	return tree.Clone(), nil
}

// BuiltInBranches are those of the series in the binary. The caller must not change them.
func (o *Operation) BuiltInBranches() (branches []*series.Branch, err error) {
	if o.loaded.builtIn == nil {
		o.loaded.builtIn, err = o.BuiltIn.Select(series.All)
	}
	return o.loaded.builtIn, err
}
