package exporter

import (
	"cmp"
	"errors"
	"fmt"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
)

// written is the commits of a series, and the one that they start from.
type written struct {
	*history.Writer
	onto plumbing.Hash
}

// commit adds a commit that takes the named files from a tree.
func (w written) commit(header patch.Header, from *patch.Tree, names []string) (err error) {
	c := history.Commit{Header: header, Files: map[string]*patch.File{}}
	for _, name := range names {
		if c.Files[name], err = from.Read(name); err != nil {
			return err
		}
	}
	return w.Commit(c)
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
func (s *Series) commitOnBase(repo *gogit.Repository, r *Result) (*written, error) {
	root, err := s.root()
	if err != nil {
		return nil, err
	}
	names, err := root.List(".")
	if err != nil {
		return nil, err
	}
	h := &written{Writer: history.NewWriter(repo, nil)}
	if err := h.commit(s.complete(patch.Header{Author: "kubequilt", Email: "kubequilt@kubequilt.invalid"}, "Kubernetes "+s.branch.Base), root, names); err != nil {
		return nil, err
	}
	h.onto = h.Tip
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
func (s *Series) commitOnto(repo *gogit.Repository, onto *object.Commit, rev string) (*written, error) {
	tree, err := onto.Tree()
	if err != nil {
		return nil, err
	}
	h, content := &written{history.NewWriter(repo, onto), onto.Hash}, emptyTree()
	for _, st := range s.steps {
		for _, f := range st.Files {
			if err := errors.Join(load(content, tree, f.OldName), load(content, tree, f.NewName)); err != nil {
				return nil, err
			}
		}
	}
	for _, st := range s.steps {
		if err := content.Apply(st.Patch); err != nil {
			return nil, fmt.Errorf("branch %s: %s does not apply on %s: %w\nName a commit that holds %s with --onto", s.branch.Name, st.entry.File(), rev, err, s.branch.Base)
		}
		if err := h.commit(st.Header, content, st.Paths()); err != nil {
			return nil, fmt.Errorf("branch %s: %s does not apply on %s: %w", s.branch.Name, st.entry.File(), rev, err)
		}
	}
	return h, nil
}

// load copies a file from a git tree, if that has one of the name.
func load(to *patch.Tree, from *object.Tree, name string) error {
	if _, err := from.FindEntry(name); name == "" || err != nil {
		return nil // a patch that needs the file says so
	}
	f, err := history.FileAt(from, name)
	to.Set(name, f)
	return err
}
