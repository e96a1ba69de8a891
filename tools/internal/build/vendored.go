package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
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

const vendorList = "vendor/modules.txt"

// OpenLocal is Open with a tree of the user's in the place of the module.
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

// Open is the package's Open, but for the base that b.Local stands in for.
func (b *Builder) Open(ctx context.Context, store *source.Store, branch *series.Branch) (*Release, error) {
	if b.Local != nil && b.Local.Base == branch.Base {
		return b.Local, nil
	}
	return Open(ctx, store, branch)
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

// warnings says how a build from the user's tree departs from one from the lock.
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
	list, listErr := tree.Read(vendorList)
	lock, lockErr := modfile.Parse("kubelet.mod", r.Lock.Mod, nil)
	if listErr != nil || lockErr != nil {
		return nil
	}
	var older []string
	locked, vendored := pinnedVersions(lock), vendoredVersions(list.Bytes())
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

// Whole is Buildable for any source. Where a tree has copies of staging in
// vendor/, and not links, Go reads the copies; so they get staging's changes.
func (b *Builder) Whole(ctx context.Context, r *Release, tree *patch.Tree) (*patch.Tree, error) {
	tree, err := b.Buildable(ctx, r, tree)
	if err != nil || !r.Source.Vendored {
		return tree, err
	}
	stock := r.Stock()
	for _, name := range tree.Touched() {
		copied, _, module, ok := source.Twin(name)
		if !ok || !strings.HasPrefix(name, source.StagingDir) {
			continue
		}
		if info, err := r.Source.Lstat(module); err != nil || !info.IsDir() {
			continue
		}
		was, wasErr := stock.Read(name)
		now, nowErr := tree.Read(name)
		twin, twinErr := tree.Read(copied)
		if err := errors.Join(wasErr, nowErr, twinErr); err != nil {
			return nil, err
		}
		_, dirErr := r.Source.Stat(path.Dir(copied))
		_, oldDirErr := r.Source.Stat(path.Dir(name))
		switch isVendored := twin != nil || was == nil && (dirErr == nil || oldDirErr != nil); {
		case !isVendored || bytes.Equal(twin.Bytes(), now.Bytes()): // `go mod vendor` leaves out tests, and packages that nothing imports
		case bytes.Equal(twin.Bytes(), was.Bytes()):
			tree.Set(copied, now)
		default:
			return nil, fault.BadInput("branch %s: the series changes %s, but Go builds %s, which differs from it; patch that file instead", r.Name, name, copied)
		}
	}
	return tree, nil
}

// WholeCommand is the plain command that builds the kubelet in a Whole tree.
func (r *Release) WholeCommand() string {
	if origin := r.Source.Origin(); origin != nil && origin.Vendor {
		return "GOFLAGS=-mod=vendor " + r.GoCommand() // not the default up to 1.18
	}
	return r.GoCommand()
}

// wholeJob builds in a copy of the patched tree. An overlay would not do: it
// misses a file that Go reaches through a link, and the user's tree may change.
func (b *Builder) wholeJob(ctx context.Context, r *Release, tree *patch.Tree, j job) job {
	j.prepare = func(scratch string) (string, []string, error) {
		whole, err := b.Whole(ctx, r, tree)
		if err != nil {
			return "", nil, err
		}
		if list, err := whole.Read(vendorList); err != nil {
			return "", nil, err
		} else if list != nil {
			if err := r.checkVendorList(whole, list.Data); err != nil {
				return "", nil, err
			}
			whole.Set(vendorList, &patch.File{Data: replacementsLast(list.Data), Mode: list.Mode})
		}
		dir := filepath.Join(scratch, patchedDir)
		if err := os.Mkdir(dir, 0o755); err != nil {
			return "", nil, err
		}
		return dir, nil, whole.WriteDir(dir, ".")
	}
	if origin := r.Source.Origin(); origin != nil && origin.Vendor {
		j.env = vendorEnvironment
	}
	return j
}

// replacementsLast moves the lines "# MODULE => ..." of modules.txt to its end,
// where Go writes them. Upstream once sorted them in among the packages, which
// Go then takes to be of a module with no version, and refuses.
func replacementsLast(list []byte) []byte {
	var first, last []byte
	for line := range bytes.Lines(list) {
		to := &first
		if f := strings.Fields(string(line)); len(f) > 2 && f[0] == "#" && f[2] == "=>" {
			to = &last
		}
		*to = append(append(*to, bytes.TrimRight(line, "\r\n")...), '\n')
	}
	return append(first, last...)
}

// vendorEnvironment keeps Go to the vendor/ of the tree in dir, and off the network.
func vendorEnvironment(dir string) ([]string, error) {
	env := []string{"GOFLAGS=-mod=vendor", "GOPROXY=off", "GOTOOLCHAIN=local"}
	list, err := os.ReadFile(filepath.Join(dir, vendorList))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.BadInput("the series deletes %s, without which Go cannot build from vendor/", vendorList)
	}
	if bytes.HasPrefix(list, []byte("## workspace")) { // from 1.30
		env = append(env, "GOWORK="+filepath.Join(dir, "go.work"))
	}
	return env, err
}

// vendorFailure tells what is wrong with a tree's vendor/ from a mistake in its code.
func vendorFailure(err error) error {
	compile, ok := errors.AsType[*CompileError](err)
	if !ok {
		return err
	}
	switch output := compile.Failure.Output; {
	case strings.Contains(output, "inconsistent vendoring"):
		var reasons strings.Builder
		for line := range strings.Lines(output) {
			if strings.HasPrefix(line, "\t") && strings.Contains(line, ": ") {
				reasons.WriteString("  " + strings.TrimSpace(line) + "\n")
			}
		}
		return inconsistentVendor(reasons.String())
	case strings.Contains(output, "GOTOOLCHAIN=local)"):
		return fault.HostLacks("the source needs a newer Go, and a build from vendor/ downloads none: %s", strings.TrimSpace(output))
	}
	return err
}

func inconsistentVendor(reasons string) error {
	return fault.BadInput("go.mod and %s disagree in the patched source\n%s"+
		"A patch that changes a dependency must change vendor/ too: run `go mod vendor` (from 1.30, `go work vendor`), and add the result to it", vendorList, reasons)
}

// IsApplied reports whether the source holds the whole series already.
func (r *Release) IsApplied() bool {
	patches := make([]*patch.Patch, len(r.Entries))
	for i, e := range r.Entries {
		patches[i] = e.Patch
	}
	return len(patches) > 0 && r.Stock().Holds(patches)
}
