package repo

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// layout is a Buildable tree while it is being put together.
type layout struct {
	*Release
	tree, out           *patch.Tree
	mod                 *modfile.File
	sums                []byte
	stock, pins, locked source.Pins         // of the base's go.mod, the tree's, and the build's
	changed             map[string][]string // the touched paths of each published module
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
	if l.stock, err = r.Source.Pins(r.Stock()); err != nil {
		return nil, err
	}
	l.locked = source.PinsOf(l.mod, r.Base)
	for _, name := range tree.Touched() {
		f, err := tree.Read(name)
		switch owner, _, ok := l.pins.Owner(name); {
		case err != nil:
			return nil, err
		case ok && l.pins[owner].Staged && !l.stock[owner].Staged: // the series adds the module, which stays where it is
		case ok && f != nil && strings.HasPrefix(name, source.StagingDir) && l.stock[owner].Staged && !l.pins[owner].Staged:
			return nil, fault.BadInput("branch %s: a patch changes %s, which would not reach the kubelet, since the patched go.mod takes %s from %s", r.Name, name, owner, l.pins[owner].Version)
		case ok && !strings.HasPrefix(name, l.pins.Dir(owner)+"/") && l.pins[owner].Version.Version == "": // the directory that replaces it
		case ok && l.locked[owner].Version.Version != "":
			l.changed[owner] = append(l.changed[owner], name)
			l.out.Set(name, nil)
		case ok && l.copies(name, l.pins[owner], owner):
		case f != nil && (ok || strings.HasPrefix(name, source.VendorDir) && (!FromLock(name) || path.Ext(name) == ".go")):
			return nil, fault.BadInput("branch %s: a patch changes %s, which is in no module of go.mod and %s, and so would not reach the kubelet; require its module in go.mod, or build with --source",
				r.Name, name, series.Path(r.Name, "kubelet.mod"))
		}
	}
	return l, nil
}

// ownChanges lists the paths at which the tree differs from the module that the build would take.
// Files that only come from a version bump in go.mod do not count.
func (l *layout) ownChanges(name string) (changes []string, err error) {
	for _, file := range l.changed[name] {
		ours, oursErr := l.tree.Read(file)
		locked, err := l.published(l.locked[name].Version, name, file)
		if err := errors.Join(oursErr, err); err != nil {
			return nil, err
		}
		if (ours == nil) == (locked == nil) && bytes.Equal(ours.Bytes(), locked.Bytes()) || ours == nil && l.pruned(name, file) {
			continue
		}
		if err := l.checkVersion(name, file, ours, locked); err != nil {
			return nil, err
		}
		changes = append(changes, file)
	}
	return changes, nil
}

// checkVersion refuses a change to an older version of a file, which would undo the newer one.
func (l *layout) checkVersion(name, file string, ours, locked *patch.File) error {
	written, built := l.pins[name].Version, l.locked[name].Version
	bumped := written == built
	if bumped {
		written = l.stock[name].Version
	}
	if written == built || written.Version == "" {
		return nil
	}
	old, err := l.published(written, name, file)
	switch {
	case err != nil || old.Equal(locked):
		return err
	case !bumped:
		return fault.BadInput("branch %s: a patch changes %s of %s, and %s has %s, in which that file differs; move the module in the patch's go.mod too",
			l.Name, file, written, series.Path(l.Name, "kubelet.mod"), built)
	case ours != nil && old != nil && locked != nil && linediff.Distance(ours.Data, old.Data) < linediff.Distance(ours.Data, locked.Data):
		return fault.BadInput("branch %s: the patches move to %s, and leave %s as a change to %s; make that change in a patch after the bump", l.Name, built, file, written)
	}
	return nil
}

func (l *layout) published(v module.Version, name, file string) (*patch.File, error) {
	dependency, err := l.Source.Dependency(v)
	if err != nil {
		return nil, err
	}
	return patch.NewTree(dependency).Read(strings.TrimPrefix(file, l.pins.Dir(name)+"/"))
}

// copies reports whether a file in vendor/ is the same as in the directory of the tree that replaces its module.
func (l *layout) copies(file string, pin source.Pin, name string) bool {
	ours, oursErr := l.tree.Read(file)
	original, err := l.tree.Read(path.Join(pin.Path, strings.TrimPrefix(file, source.VendorDir+name)))
	return errors.Join(oursErr, err) == nil && modfile.IsDirectoryPath(pin.Path) && original != nil && bytes.Equal(ours.Bytes(), original.Data)
}

// pruned reports whether a file was deleted along with its whole package, as vendoring does to an unused package.
// A non-Go file, such as assembly or an embedded file, belongs to the nearest package above it.
func (l *layout) pruned(name, file string) bool {
	if !strings.HasPrefix(file, source.VendorDir) {
		return false
	}
	if base := path.Base(file); base == "go.mod" || base == "go.sum" { // which Go stopped vendoring in 1.17
		return true
	}
	for dir := path.Dir(file); strings.HasPrefix(dir, source.VendorDir+name); dir = path.Dir(dir) {
		if hasPackage(l.tree, dir) {
			return false
		} else if path.Ext(file) == ".go" || hasPackage(l.Stock(), dir) {
			break
		}
	}
	return true
}

// hasPackage assumes that a directory which cannot be listed has a package.
func hasPackage(tree *patch.Tree, dir string) bool {
	names, err := tree.List(dir)
	return err != nil || slices.ContainsFunc(names, func(name string) bool {
		return path.Dir(name) == dir && path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
	})
}

// unpack copies a module into the tree, and points the lock at that copy.
func (l *layout) unpack(name string, v module.Version) error {
	dependency, err := l.Source.Dependency(v)
	if err != nil {
		return err
	}
	// Go does not check the hash of a directory replacement.
	for line := range strings.Lines(string(l.sums)) {
		if want, ok := strings.CutPrefix(strings.TrimSpace(line), v.Path+" "+v.Version+" "); ok && want != dependency.Hash {
			return fault.BadInput("%s has the wrong hash\n  %s: %s\n  the module: %s", v, series.Path(l.Name, "kubelet.sum"), want, dependency.Hash)
		}
	}
	dir, files := TreePath(l.pins.Dir(name)), patch.NewTree(dependency)
	l.out.Set(dir+"/go.mod", &patch.File{Data: fmt.Appendf(nil, "module %s\n", name), Mode: patch.Regular}) // an old module has none
	names, err := files.List(".")
	for _, file := range names {
		f, readErr := files.Read(file)
		l.out.Set(dir+"/"+file, f)
		err = errors.Join(err, readErr)
	}
	// For a directory, `go version -m` shows only the required version, which a replace line may have raised.
	if required := requirements(l.mod)[name]; v.Path == name && !l.pins[name].Staged && semver.Compare(v.Version, required) > 0 {
		err = errors.Join(err, l.mod.AddRequire(name, v.Version))
	}
	return errors.Join(err, l.mod.AddReplace(name, "", "./"+dir, ""))
}

func (l *layout) finish() (*patch.Tree, error) {
	l.mod.Cleanup()
	return WithLock(l.out, series.Lock{Mod: modfile.Format(l.mod.Syntax), Sum: l.sums})
}
