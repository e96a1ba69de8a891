package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// VendorList names the modules in a tree's vendor/.
const VendorList = "vendor/modules.txt"

// OpenLocal is like Open, but uses the user's own tree instead of the module.
func OpenLocal(ctx context.Context, local *source.Local, branch *series.Branch) (*Release, error) {
	base, err := local.Base(ctx, branch.Base)
	if err != nil {
		return nil, err
	}
	lock, err := branch.Lock()
	if err != nil {
		return nil, err
	}
	resolved := *branch
	resolved.Entries = nil
	for _, e := range branch.Entries {
		resolved.Entries = append(resolved.Entries, resolvePaths(local, e))
	}
	r := &Release{Branch: &resolved, Source: base, Lock: lock}
	local.Warnings = r.warnings()
	return r, nil
}

// resolvePaths returns e with its files named as the tree has them.
func resolvePaths(local *source.Local, e *series.Entry) *series.Entry {
	entry, p := *e, *e.Patch
	entry.Patch, p.Files = &p, nil
	writtenAs := map[string]string{}
	for _, written := range e.Patch.Files {
		f := *written
		f.OldName, f.NewName = local.Resolve(f.OldName), local.Resolve(f.NewName)
		// A diff that followed vendor's links has the same change under both names.
		if _, _, _, hasTwin := source.Twin(cmp.Or(f.NewName, f.OldName)); hasTwin {
			change, names := changeOf(&f), written.OldName+written.NewName
			if first, seen := writtenAs[change]; seen && first != names {
				continue
			}
			writtenAs[change] = names
		}
		p.Files = append(p.Files, &f)
	}
	return &entry
}

func changeOf(f *gitdiff.File) string {
	return fmt.Sprint(f.OldName, "\n", f.NewName, "\n", f.TextFragments, f.BinaryFragment)
}

// warnings lists the ways in which a build from the user's tree differs from a build from the lock.
func (r *Release) warnings() []string {
	switch {
	case !r.Source.Vendored:
		return []string{"the source has no vendor/, so its dependencies are those of " + series.Path(r.Name, "kubelet.mod") + ", which Go downloads"}
	case !r.Source.Origin().Vendor:
		return []string{"the source has no vendor/, so its dependencies are those of its go.mod, which Go downloads"}
	}
	tree, err := r.Patched()
	if err != nil { // the command reports it
		tree = r.Stock()
	}
	list, listErr := tree.Read(VendorList)
	lock, lockErr := modfile.Parse("kubelet.mod", r.Lock.Mod, nil)
	if listErr != nil || lockErr != nil {
		return nil
	}
	var older []string
	locked, vendored := publishedVersions(lock), vendoredVersions(list.Bytes())
	for _, name := range slices.Sorted(maps.Keys(vendored)) {
		if semver.Compare(vendored[name], locked[name]) < 0 {
			older = append(older, fmt.Sprintf("%s %s (the lock has %s)", name, vendored[name], locked[name]))
		}
	}
	if len(older) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the source's vendor/ has older modules than %s: %s. The build takes vendor/ as it is, and the kubelet may crash "+
		"when a current Go builds it; raise them with a patch, or build without --source", series.Path(r.Name, "kubelet.mod"), strings.Join(older, ", "))}
}

// vendoredVersions reads the lines "# MODULE VERSION [=> MODULE VERSION]" of
// modules.txt. It leaves out a module that a directory or another module replaces.
func vendoredVersions(list []byte) map[string]string {
	versions := map[string]string{}
	for line := range strings.Lines(string(list)) {
		switch f := strings.Fields(line); {
		case len(f) == 3 && f[0] == "#":
			versions[f[1]] = f[2]
		case len(f) == 6 && f[0] == "#" && f[4] == f[1]:
			versions[f[1]] = f[5]
		}
	}
	return versions
}

// WholeCommand is the plain command that builds the kubelet in a Whole tree.
func (r *Release) WholeCommand() string {
	if origin := r.Source.Origin(); origin != nil && origin.Vendor {
		return "GOFLAGS=-mod=vendor " + r.GoCommand() // not the default up to 1.18
	}
	return r.GoCommand()
}

// IsApplied reports whether the source holds the whole series already.
func (r *Release) IsApplied() bool {
	patches := make([]*patch.Patch, len(r.Entries))
	for i, e := range r.Entries {
		patches[i] = e.Patch
	}
	return len(patches) > 0 && r.Stock().Holds(patches)
}

// InconsistentVendor is the error for a vendor/ that does not match go.mod.
func InconsistentVendor(reasons string) error {
	return fault.BadInput("go.mod and %s disagree in the patched source\n%s"+
		"A patch that changes a dependency must change vendor/ too: run `go mod vendor` (from 1.30, `go work vendor`), and add the result to it", VendorList, reasons)
}
