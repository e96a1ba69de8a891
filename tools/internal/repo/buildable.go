package repo

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// patchedVendorDir is used instead of vendor/, because Go would expect a vendor/ to hold every dependency.
const patchedVendorDir = "_vendor/"

// TreePath converts a path as patches name it to its path in a Buildable tree.
func TreePath(name string) string {
	if rest, ok := strings.CutPrefix(name, source.VendorDir); ok {
		return patchedVendorDir + rest
	}
	return name
}

// PatchPath undoes TreePath.
func PatchPath(name string) string {
	if rest, ok := strings.CutPrefix(name, patchedVendorDir); ok {
		return source.VendorDir + rest
	}
	return name
}

// Package returns the name by which a go command in a Buildable tree refers to the package in dir.
func (r *Release) Package(dir string) string {
	if importPath, inModule := source.ImportPath(dir); inModule && !r.Source.Vendored {
		return importPath
	}
	return "./" + dir
}

// FromLock matches the upstream files that the lock replaces in a Buildable tree.
func FromLock(name string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, name) || path.Dir(name)+"/" == source.VendorDir
}

// ChangesDependencies reports whether tree needs dependencies other than those in the lock.
func ChangesDependencies(tree *patch.Tree) bool {
	return slices.ContainsFunc(tree.Touched(), func(name string) bool {
		_, inModule := source.ImportPath(name)
		return inModule || FromLock(name)
	})
}

// Buildable returns tree with the lock as its go.mod, so that plain `go build`
// works. The tree has a full copy of each module that the patches change, which replaces the published one.
func (r *Release) Buildable(tree *patch.Tree) (*patch.Tree, error) {
	if r.Source.Vendored {
		return tree.Clone(), nil
	}
	if !ChangesDependencies(tree) {
		return WithLock(tree, r.Lock)
	}
	l, err := r.layout(tree)
	if err != nil {
		return nil, err
	}
	if err := r.checkWork(tree); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(l.changed)) {
		changes, err := l.ownChanges(name)
		if err == nil && len(changes) > 0 {
			err = l.unpack(name, l.locked[name].Version)
		}
		if err != nil {
			return nil, err
		}
		for _, file := range changes {
			f, err := tree.Read(file)
			if err != nil {
				return nil, err
			}
			l.out.Set(TreePath(file), f)
		}
	}
	return l.finish()
}

// Editable is the stock tree made Buildable, with room in it for the changes of patched.
func (r *Release) Editable(patched *patch.Tree) (*patch.Tree, error) {
	if !ChangesDependencies(patched) {
		return r.Buildable(r.Stock())
	}
	l, err := r.layout(patched)
	if err != nil {
		return nil, err
	}
	l.out = r.Stock()
	for name := range l.changed {
		if v := l.stock[name].Version; v.Version != "" {
			err = errors.Join(err, l.unpack(name, v))
		}
	}
	if err != nil {
		return nil, err
	}
	return l.finish()
}

// WithLock returns tree with lock as its go.mod and go.sum, and with no vendor/ or workspace.
func WithLock(tree *patch.Tree, lock series.Lock) (*patch.Tree, error) {
	tree = tree.Clone()
	vendored, err := tree.List("vendor")
	for _, name := range append(vendored, "go.work", "go.work.sum") {
		tree.Set(name, nil)
	}
	tree.Set("go.mod", &patch.File{Data: lock.Mod, Mode: patch.Regular})
	tree.Set("go.sum", &patch.File{Data: lock.Sum, Mode: patch.Regular})
	return tree, err
}
