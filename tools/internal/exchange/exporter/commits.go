package exporter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

// history is the commits written so far.
type history struct {
	*pack
	onto, tip, tree plumbing.Hash
	// content and files are the tip's. They are whole only if the root was written here.
	content *patch.Tree
	files   map[string]object.TreeEntry
}

// commit adds a commit that takes the named files from a tree.
func (h *history) commit(header patch.Header, from *patch.Tree, names []string) (err error) {
	changes := map[string]object.TreeEntry{}
	for _, name := range names {
		f, err := from.Read(name)
		if err != nil {
			return err
		}
		changes[name] = h.addFile(f)
		h.files[name] = changes[name]
		h.content.Set(name, f)
	}
	if h.tree, err = h.editTree(h.tree, changes); err != nil {
		return err
	}
	h.tip, err = h.addCommit(header, h.tree, h.tip)
	return err
}

// root is the base, with those files of its staging and vendored modules that the series needs.
func (s *Series) root() (*patch.Tree, error) {
	root, seen := s.stock.Clone(), map[string]bool{}
	for _, st := range s.steps {
		for _, name := range st.changed {
			if seen[name] {
				continue
			}
			f, err := st.before.Read(name)
			if err != nil {
				return nil, err
			}
			root.Set(name, f)
			seen[name] = true
		}
	}
	return root, nil
}

// commitOnBase writes the base as a root commit, and the series on it.
func (s *Series) commitOnBase(ctx context.Context, p *pack, r *Result) (*history, error) {
	root, err := s.root()
	if err != nil {
		return nil, err
	}
	names, err := root.List(".")
	if err != nil {
		return nil, err
	}
	entries := make([]object.TreeEntry, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			f, err := root.Read(name)
			entries[i] = p.addFile(f)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	h := &history{pack: p, content: root, files: map[string]object.TreeEntry{}}
	for i, name := range names {
		h.files[name] = entries[i]
	}
	if h.tree, err = p.editTree(plumbing.ZeroHash, h.files); err != nil {
		return nil, err
	}
	if h.onto, err = p.addCommit(s.complete(patch.Header{Author: "kubequilt", Email: "kubequilt@kubequilt.invalid"}, "Kubernetes "+s.branch.Base), h.tree); err != nil {
		return nil, err
	}
	h.tip = h.onto
	for _, st := range s.steps {
		if err := h.commit(st.Header, st.after, st.changed); err != nil {
			return nil, err
		}
		if unseen := st.before.Unseen(st.Patch); len(unseen) > 0 {
			r.warn(st, "its commit lacks the changes to %s and any other file that the Go module does not have; "+
				"to keep them, export with --source, or into a clone of Kubernetes", cmp.Or(unseen[0].NewName, unseen[0].OldName))
		}
	}
	return h, nil
}

// commitOnto applies the series to the files of a commit, which may be a fork's.
func (s *Series) commitOnto(p *pack, onto *object.Commit, rev string) (*history, error) {
	tree, err := onto.Tree()
	if err != nil {
		return nil, err
	}
	h := &history{pack: p, onto: onto.Hash, tip: onto.Hash, tree: tree.Hash, content: emptyTree(), files: map[string]object.TreeEntry{}}
	for _, st := range s.steps {
		for _, f := range st.Files {
			if err := errors.Join(load(h.content, tree, f.OldName), load(h.content, tree, f.NewName)); err != nil {
				return nil, err
			}
		}
	}
	for _, st := range s.steps {
		after := h.content.Clone()
		if err := after.Apply(st.Patch); err != nil {
			return nil, fmt.Errorf("branch %s: %s does not apply on %s: %w\nName a commit that holds %s with --onto", s.branch.Name, st.entry.File(), rev, err, s.branch.Base)
		}
		if err := h.commit(st.Header, after, st.Paths()); err != nil {
			return nil, fmt.Errorf("branch %s: %s does not apply on %s: %w", s.branch.Name, st.entry.File(), rev, err)
		}
	}
	return h, nil
}

// load copies a file from a git tree, if that has one of the name.
func load(to *patch.Tree, from *object.Tree, name string) error {
	if name == "" {
		return nil
	}
	entry, err := from.FindEntry(name)
	if err != nil || !entry.Mode.IsFile() {
		return nil // a patch that needs the file says so
	}
	file, err := from.TreeEntryFile(entry)
	if err != nil {
		return fmt.Errorf("reading %s from the repository (is it a partial clone?): %w", name, err)
	}
	text, err := file.Contents()
	mode := patch.Mode(entry.Mode)
	if entry.Mode == filemode.Deprecated {
		mode = patch.Regular
	}
	to.Set(name, &patch.File{Data: []byte(text), Mode: mode})
	return err
}
