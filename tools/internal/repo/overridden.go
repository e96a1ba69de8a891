package repo

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// moduleOf parses a tree's go.mod.
func moduleOf(tree *patch.Tree) (*modfile.File, error) {
	f, err := tree.Read("go.mod")
	if err != nil {
		return nil, err
	}
	return modfile.Parse("go.mod", f.Bytes(), nil)
}

// checkStrayBumps refuses a patch that raises a module only in files that a build from the lock does not read.
func (r *Release) checkStrayBumps(after *patch.Tree, p *patch.Patch) error {
	for _, f := range p.Files {
		staged, _ := path.Match(source.StagingDir+"k8s.io/*/go.mod", f.NewName)
		inside, _ := source.ImportPath(f.NewName)
		if f.NewName != VendorList && (!staged || source.IsSample(inside)) {
			continue
		}
		was, wasErr := r.Source.Pins(r.Stock())
		is, isErr := r.Source.Pins(after)
		mod, err := moduleOf(after)
		if err := errors.Join(wasErr, isErr, err); err != nil {
			return err
		}
		required := requirements(mod)
		for _, want := range addedVersions(f) {
			pin := is[want.Path]
			if pin == was[want.Path] && pin.Path == want.Path && !pin.Staged &&
				semver.Compare(want.Version, pin.Version.Version) > 0 && semver.Compare(want.Version, required[want.Path]) > 0 {
				return fmt.Errorf("it moves %s to %s in %s, and go.mod keeps that module at %s; change go.mod too", want.Path, want.Version, f.NewName, pin.Version.Version)
			}
		}
	}
	return nil
}

// addedVersions lists the "MODULE VERSION" that ends each line which f adds to a go.mod or modules.txt.
func addedVersions(f *gitdiff.File) (versions []module.Version) {
	for _, hunk := range f.TextFragments {
		for _, line := range hunk.Lines {
			text, _, _ := strings.Cut(line.Line, "//")
			if words := strings.Fields(text); line.Op == gitdiff.OpAdd && len(words) >= 2 && words[0] != "exclude" && semver.IsValid(words[len(words)-1]) {
				versions = append(versions, module.Version{Path: words[len(words)-2], Version: words[len(words)-1]})
			}
		}
	}
	return versions
}

// checkWork refuses a setting that a patch puts only in go.work. Upstream's build reads that file, but a build
// from the lock does not.
func (r *Release) checkWork(tree *patch.Tree) error {
	if !tree.IsTouched("go.work") {
		return nil
	}
	was, wasErr := workSettings(r.Stock())
	is, isErr := workSettings(tree)
	mod, err := moduleOf(tree)
	if err := errors.Join(wasErr, isErr, err); err != nil {
		return fault.BadInput("branch %s: %w", r.Name, err)
	}
	heeded := append(settings(mod.Replace, mod.Godebug), was...)
	for _, line := range is {
		if !slices.Contains(heeded, line) {
			return fault.BadInput("branch %s: a patch puts `%s` in go.work, which only a build with --source reads; put it in go.mod too", r.Name, line)
		}
	}
	return nil
}

func workSettings(tree *patch.Tree) ([]string, error) {
	f, err := tree.Read("go.work")
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork("go.work", f.Bytes(), nil)
	if err != nil {
		return nil, err
	}
	return settings(work.Replace, work.Godebug), nil
}

func settings(replaces []*modfile.Replace, godebugs []*modfile.Godebug) (lines []string) {
	for _, r := range replaces {
		lines = append(lines, strings.TrimSpace("replace "+r.Old.Path+" => "+r.New.Path+" "+r.New.Version))
	}
	for _, g := range godebugs {
		lines = append(lines, "godebug "+g.Key+"="+g.Value)
	}
	return lines
}

// CheckRaised refuses a lock in which Go has raised a module that a replace line of ours holds back.
// The kubelet would have the older code, and `go version -m` would name the newer.
func (r *Release) CheckRaised(tree, buildable *patch.Tree, completed series.Lock) error {
	patched, patchedErr := moduleOf(tree)
	draft, draftErr := moduleOf(buildable)
	stock, stockErr := modfile.Parse("kubelet.mod", r.Lock.Mod, nil)
	final, err := modfile.Parse("go.mod", completed.Mod, nil)
	if err := errors.Join(patchedErr, draftErr, stockErr, err); err != nil {
		return err
	}
	asked, locked, needed := requirements(draft), requirements(stock), requirements(final)
	for _, held := range draft.Replace {
		name := held.Old.Path
		replaces := func(r *modfile.Replace) bool { return r.Old.Path == name }
		if !slices.ContainsFunc(patched.Replace, replaces) && !slices.ContainsFunc(stock.Replace, replaces) &&
			semver.Compare(needed[name], asked[name]) > 0 && semver.Compare(needed[name], locked[name]) > 0 {
			return fault.BadInput("branch %s: a module that the patches move needs %s %s, and the patches have that at %s; raise it in the patch's go.mod too",
				r.Name, name, needed[name], asked[name])
		}
	}
	return nil
}

// CheckVendorList refuses a replace line that the patches change and vendor/ does not follow.
// Go accepts that in a go.mod older than 1.14, builds the old code, and reports the new version.
func (r *Release) CheckVendorList(tree *patch.Tree, list []byte) error {
	if !tree.IsTouched("go.mod") {
		return nil
	}
	was, wasErr := r.Source.Pins(r.Stock())
	is, err := r.Source.Pins(tree)
	if err := errors.Join(wasErr, err); err != nil {
		return err
	}
	vendored := map[string]module.Version{}
	for line := range bytes.Lines(list) {
		if f := strings.Fields(string(line)); len(f) == 6 && f[0] == "#" {
			vendored[f[1]] = module.Version{Path: f[4], Version: f[5]}
		} else if len(f) == 3 && f[0] == "#" {
			vendored[f[1]] = module.Version{Path: f[1], Version: f[2]}
		}
	}
	var reasons strings.Builder
	for _, name := range slices.Sorted(maps.Keys(vendored)) {
		if pin, ok := is[name]; ok && pin != was[name] && !pin.Staged && pin.Version != vendored[name] {
			fmt.Fprintf(&reasons, "  %s: go.mod has %s, and %s has %s\n", name, pin.Version, VendorList, vendored[name])
		}
	}
	if reasons.Len() > 0 {
		return InconsistentVendor(reasons.String())
	}
	return nil
}
