package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/kubequilt/kubequilt/tools/internal/fault"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// patchedVendorDir stands in for vendor/, which Go would take to hold every dependency.
const patchedVendorDir = "_vendor/"

// BuildPath is where a Buildable tree has the file that patches call name.
func BuildPath(name string) string {
	if rest, ok := strings.CutPrefix(name, source.VendorDir); ok {
		return patchedVendorDir + rest
	}
	return name
}

// PatchPath undoes BuildPath.
func PatchPath(name string) string {
	if rest, ok := strings.CutPrefix(name, patchedVendorDir); ok {
		return source.VendorDir + rest
	}
	return name
}

// FromLock matches upstream's files for which a Buildable tree has the lock instead.
func FromLock(name string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, name) || path.Dir(name)+"/" == source.VendorDir
}

// changesDependencies reports whether the lock alone does not give tree's dependencies.
func changesDependencies(tree *patch.Tree) bool {
	return slices.ContainsFunc(tree.Touched(), func(name string) bool {
		_, inModule := source.ImportPath(name)
		return inModule || FromLock(name)
	})
}

// Buildable returns tree with the lock as its go.mod, so that plain `go build`
// works. Each module that the patches change is in it whole, and replaces the published one.
func (r *Release) Buildable(tree *patch.Tree) (*patch.Tree, error) {
	if r.Source.Vendored {
		return tree.Clone(), nil
	}
	if !changesDependencies(tree) {
		return withLock(tree, r.Lock)
	}
	l, err := r.layout(tree)
	if err != nil {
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
			l.out.Set(BuildPath(file), f)
		}
	}
	return l.finish()
}

// Editable is the stock tree made Buildable, with room in it for the changes of patched.
func (r *Release) Editable(patched *patch.Tree) (*patch.Tree, error) {
	if !changesDependencies(patched) {
		return r.Buildable(r.Stock())
	}
	l, err := r.layout(patched)
	if err != nil {
		return nil, err
	}
	stock, err := r.Source.Pins(r.Stock())
	if l.out = r.Stock(); err != nil {
		return nil, err
	}
	for name := range l.changed {
		if v := stock[name].Version; v.Version != "" {
			err = errors.Join(err, l.unpack(name, v))
		}
	}
	if err != nil {
		return nil, err
	}
	return l.finish()
}

// Buildable is Release.Buildable with whatever else the patches' go.mod makes Go want in the lock.
func (b *Builder) Buildable(ctx context.Context, r *Release, tree *patch.Tree) (*patch.Tree, error) {
	buildable, err := r.Buildable(tree)
	if err != nil || r.Source.Vendored || !changesDependencies(tree) {
		return buildable, err
	}
	dir, err := b.Cache.Get(ctx, "locks", r.digest(tree), func(dir string) error {
		return b.Log.Stage("locking the patched dependencies of "+r.Name, func() error {
			lock, err := b.complete(ctx, r, buildable)
			if err != nil {
				return err
			}
			return errors.Join(os.WriteFile(filepath.Join(dir, "go.mod"), lock.Mod, 0o644), os.WriteFile(filepath.Join(dir, "go.sum"), lock.Sum, 0o644))
		})
	})
	if err != nil {
		return nil, err
	}
	mod, modErr := os.ReadFile(filepath.Join(dir, "go.mod"))
	sum, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	if err := errors.Join(modErr, err); err != nil {
		return nil, err
	}
	return withLock(buildable, series.Lock{Mod: mod, Sum: sum})
}

func withLock(tree *patch.Tree, lock series.Lock) (*patch.Tree, error) {
	tree = tree.Clone()
	vendored, err := tree.List("vendor")
	for _, name := range append(vendored, "go.work", "go.work.sum") {
		tree.Set(name, nil)
	}
	tree.Set("go.mod", &patch.File{Data: lock.Mod, Mode: patch.Regular})
	tree.Set("go.sum", &patch.File{Data: lock.Sum, Mode: patch.Regular})
	return tree, err
}

// layout is a Buildable tree in the making.
type layout struct {
	*Release
	tree, out    *patch.Tree
	mod          *modfile.File
	sums         []byte
	pins, locked source.Pins         // of the tree's go.mod, and of the build
	changed      map[string][]string // the touched paths of each published module
}

func (r *Release) layout(tree *patch.Tree) (l *layout, err error) {
	l = &layout{Release: r, tree: tree, out: tree.Clone(), changed: map[string][]string{}}
	if l.mod, err = r.lockFor(tree); err != nil {
		return nil, err
	}
	if l.sums, err = r.sumsFor(tree); err != nil {
		return nil, err
	}
	if l.pins, err = r.Source.Pins(tree); err != nil {
		return nil, err
	}
	stock, err := r.Source.Pins(r.Stock())
	if err != nil {
		return nil, err
	}
	l.locked = source.PinsOf(l.mod, r.Base)
	for _, name := range tree.Touched() {
		f, err := tree.Read(name)
		switch owner, _, ok := l.pins.Owner(name); {
		case err != nil:
			return nil, err
		case ok && l.pins[owner].Staged && !stock[owner].Staged: // the series adds the module, which stays where it is
		case ok && l.locked[owner].Version.Version != "":
			l.changed[owner] = append(l.changed[owner], name)
			l.out.Set(name, nil)
		case f != nil && (ok || strings.HasPrefix(name, source.VendorDir) && (!FromLock(name) || path.Ext(name) == ".go")):
			return nil, fault.BadInput("branch %s: a patch changes %s, which is in no module of go.mod and %s, and so would not reach the kubelet; require its module in go.mod, or build with --source",
				r.Name, name, series.Path(r.Name, "kubelet.mod"))
		}
	}
	return l, nil
}

// ownChanges lists the paths at which the tree differs from the module that the build would take.
// The files that come with a new version in go.mod are no such change.
func (l *layout) ownChanges(name string) (changes []string, err error) {
	for _, file := range l.changed[name] {
		ours, oursErr := l.tree.Read(file)
		locked, err := l.published(l.locked[name].Version, name, file)
		if err := errors.Join(oursErr, err); err != nil {
			return nil, err
		}
		if (ours == nil) == (locked == nil) && bytes.Equal(ours.Bytes(), locked.Bytes()) || ours == nil && l.pruned(file) {
			continue
		}
		if pin := l.pins[name].Version; pin != l.locked[name].Version {
			if pinned, err := l.published(pin, name, file); err != nil {
				return nil, err
			} else if !pinned.Equal(locked) {
				return nil, fault.BadInput("branch %s: a patch changes %s of %s, and %s has %s, in which that file differs; move the module in the patch's go.mod too",
					l.Name, file, pin, series.Path(l.Name, "kubelet.mod"), l.locked[name].Version)
			}
		}
		changes = append(changes, file)
	}
	return changes, nil
}

func (l *layout) published(v module.Version, name, file string) (*patch.File, error) {
	dependency, err := l.Source.Dependency(v)
	if err != nil {
		return nil, err
	}
	return patch.NewTree(dependency).Read(strings.TrimPrefix(file, l.pins.Dir(name)+"/"))
}

// pruned reports whether a deleted file went with its whole package, as vendoring drops one that is not used.
func (l *layout) pruned(file string) bool {
	dir := path.Dir(file)
	names, err := l.tree.List(dir)
	return err == nil && strings.HasPrefix(file, source.VendorDir) && (path.Ext(file) != ".go" || !slices.ContainsFunc(names, func(name string) bool {
		return path.Dir(name) == dir && path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
	}))
}

// unpack puts a module into the tree, and has the lock take it from there.
func (l *layout) unpack(name string, v module.Version) error {
	dependency, err := l.Source.Dependency(v)
	if err != nil {
		return err
	}
	// Go checks no hash of a directory.
	for line := range strings.Lines(string(l.sums)) {
		if want, ok := strings.CutPrefix(strings.TrimSpace(line), v.Path+" "+v.Version+" "); ok && want != dependency.Hash {
			return fault.BadInput("%s has the wrong hash\n  %s: %s\n  the module: %s", v, series.Path(l.Name, "kubelet.sum"), want, dependency.Hash)
		}
	}
	dir, files := BuildPath(l.pins.Dir(name)), patch.NewTree(dependency)
	l.out.Set(dir+"/go.mod", &patch.File{Data: fmt.Appendf(nil, "module %s\n", name), Mode: patch.Regular}) // an old module has none
	names, err := files.List(".")
	for _, file := range names {
		f, readErr := files.Read(file)
		l.out.Set(dir+"/"+file, f)
		err = errors.Join(err, readErr)
	}
	return errors.Join(err, l.mod.AddReplace(name, "", "./"+dir, ""))
}

func (l *layout) finish() (*patch.Tree, error) {
	l.mod.Cleanup()
	return withLock(l.out, series.Lock{Mod: modfile.Format(l.mod.Syntax), Sum: l.sums})
}
