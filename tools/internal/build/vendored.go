package build

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Whole is like Buildable, but for any source. If vendor/ has copies of the staging modules instead of links, Go
// reads the copies, so they get the changes made to staging.
func (b *Builder) Whole(ctx context.Context, r *repo.Release, tree *patch.Tree) (*patch.Tree, error) {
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

// wholeJob builds in a copy of the patched tree. An overlay would not do: it
// misses a file that Go reaches through a link, and the user's tree may change.
func (b *Builder) wholeJob(ctx context.Context, r *repo.Release, tree *patch.Tree, j job) job {
	j.prepare = func(scratch string) (string, []string, error) {
		whole, err := b.Whole(ctx, r, tree)
		if err != nil {
			return "", nil, err
		}
		if list, err := whole.Read(repo.VendorList); err != nil {
			return "", nil, err
		} else if list != nil {
			if err := r.CheckVendorList(whole, list.Data); err != nil {
				return "", nil, err
			}
			whole.Set(repo.VendorList, &patch.File{Data: replacementsLast(list.Data), Mode: list.Mode})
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

// vendorEnvironment makes Go use only the vendor/ of the tree in dir, and not the network.
func vendorEnvironment(dir string) ([]string, error) {
	env := []string{"GOFLAGS=-mod=vendor", "GOPROXY=off", "GOTOOLCHAIN=local"}
	list, err := os.ReadFile(filepath.Join(dir, repo.VendorList))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.BadInput("the series deletes %s, without which Go cannot build from vendor/", repo.VendorList)
	}
	if bytes.HasPrefix(list, []byte("## workspace")) { // from 1.30
		env = append(env, "GOWORK="+filepath.Join(dir, "go.work"))
	}
	return env, err
}

// vendorFailure distinguishes a problem in a tree's vendor/ from a mistake in its code.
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
		return repo.InconsistentVendor(reasons.String())
	case strings.Contains(output, "GOTOOLCHAIN=local)"):
		return fault.HostLacks("the source needs a newer Go, and a build from vendor/ downloads none: %s", strings.TrimSpace(output))
	}
	return err
}
