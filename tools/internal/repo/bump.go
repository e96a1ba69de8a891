package repo

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// lockFor returns the branch's kubelet.mod, plus the changes that the patches in tree make to go.mod.
func (r *Release) lockFor(tree *patch.Tree) (*modfile.File, error) {
	lock, err := modfile.Parse(series.Path(r.Name, "kubelet.mod"), r.Lock.Mod, nil)
	if err != nil {
		return nil, fault.BadInput("%w", err)
	}
	if !tree.IsTouched("go.mod") {
		return lock, nil
	}
	stock, stockErr := readModule(r.Source)
	f, err := tree.Read("go.mod")
	if err := errors.Join(stockErr, err); err != nil {
		return nil, err
	}
	patched, err := modfile.Parse("go.mod", f.Bytes(), nil)
	if err == nil {
		err = errors.Join(r.copyPins(lock, stock, patched), copySettings(lock, stock, patched))
	}
	if err != nil {
		return nil, fault.BadInput("branch %s: the patched go.mod: %w", r.Name, err)
	}
	lock.Cleanup()
	return lock, nil
}

func (r *Release) copyPins(lock, stock, patched *modfile.File) (err error) {
	was, is, locked := source.PinsOf(stock, r.Base), source.PinsOf(patched, r.Base), source.PinsOf(lock, r.Base)
	wasRequired, required := requirements(stock), requirements(patched)
	for _, name := range slices.Sorted(maps.Keys(is)) {
		pin := is[name]
		version := pin.Version.Version
		if pin == was[name] {
			if want := required[name]; want != wasRequired[name] && !pin.Staged && pin.Path == name && semver.Compare(want, version) > 0 {
				return fmt.Errorf("it requires %s %s, and its replace line keeps that module at %s; change both", name, want, version)
			}
			continue
		}
		if have := locked[name].Version; have != was[name].Version && have.Path == pin.Path && semver.Compare(have.Version, version) > 0 {
			return fmt.Errorf("it moves %s to %s, and %s has raised that module to %s; make them agree", name, version, series.Path(r.Name, "kubelet.mod"), have.Version)
		}
		if required[name] != "" {
			err = errors.Join(err, lock.AddRequire(name, required[name]))
		}
		if pin.Staged { // a new module, which nobody has published
			pin.Path, version = "./"+is.Dir(name), ""
		}
		// A replace line wins over any version that other modules require.
		err = errors.Join(err, lock.AddReplace(name, "", pin.Path, version))
	}
	return err
}

func requirements(mod *modfile.File) map[string]string {
	versions := map[string]string{}
	for _, r := range mod.Require {
		versions[r.Mod.Path] = r.Mod.Version
	}
	return versions
}

// copySettings copies the other go.mod lines that affect a binary.
func copySettings(lock, stock, patched *modfile.File) (err error) {
	if patched.Go != nil && (stock.Go == nil || stock.Go.Version != patched.Go.Version) {
		err = lock.AddGoStmt(patched.Go.Version)
	}
	if patched.Toolchain != nil && (stock.Toolchain == nil || stock.Toolchain.Name != patched.Toolchain.Name) {
		err = errors.Join(err, lock.AddToolchainStmt(patched.Toolchain.Name))
	}
	lacks := func(mod *modfile.File, g *modfile.Godebug) bool {
		return !slices.ContainsFunc(mod.Godebug, func(other *modfile.Godebug) bool { return other.Key == g.Key && other.Value == g.Value })
	}
	for _, g := range stock.Godebug {
		if lacks(patched, g) {
			err = errors.Join(err, lock.DropGodebug(g.Key))
		}
	}
	for _, g := range patched.Godebug {
		if lacks(stock, g) {
			err = errors.Join(err, lock.AddGodebug(g.Key, g.Value))
		}
	}
	for _, e := range patched.Exclude {
		err = errors.Join(err, lock.AddExclude(e.Mod.Path, e.Mod.Version))
	}
	return err
}

// sumsFor returns the branch's kubelet.sum, plus the lines that the patches in tree add to go.sum.
func (r *Release) sumsFor(tree *patch.Tree) ([]byte, error) {
	if !tree.IsTouched("go.sum") {
		return r.Lock.Sum, nil
	}
	f, err := tree.Read("go.sum")
	lines := strings.Split(string(r.Lock.Sum)+"\n"+string(f.Bytes()), "\n")
	slices.Sort(lines)
	return []byte(strings.TrimSpace(strings.Join(slices.Compact(lines), "\n")) + "\n"), err
}

// checkBump refuses a patch that changes the version of a module which an earlier patch has modified.
func (r *Release) checkBump(before, after *patch.Tree, p *patch.Patch) error {
	paths := p.Paths()
	if !slices.Contains(paths, "go.mod") {
		return nil
	}
	was, wasErr := r.Source.Pins(before)
	is, err := r.Source.Pins(after)
	if err := errors.Join(wasErr, err); err != nil {
		return err
	}
	for _, name := range before.Touched() {
		owner, _, ok := was.Owner(name)
		if _, kept := is[owner]; !ok || !kept || was[owner] == is[owner] {
			continue
		}
		if !slices.ContainsFunc(paths, func(other string) bool { return strings.HasPrefix(other, was.Dir(owner)+"/") }) {
			return fmt.Errorf("it moves %s to %s in go.mod alone, and an earlier patch changes %s of the old version; put this patch first, or drop that change", owner, is[owner].Version.Version, name)
		}
	}
	return nil
}
