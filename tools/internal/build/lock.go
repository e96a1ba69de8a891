package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// DraftLock is a base's go.mod and go.sum with the staging directories, which
// the module lacks, replaced by the published modules. It lacks their hashes.
func DraftLock(base *source.Base) (series.Lock, error) {
	mod, err := readModule(base)
	if err != nil {
		return series.Lock{}, err
	}
	for _, r := range slices.Clone(mod.Replace) {
		switch name := r.Old.Path; {
		case !strings.HasPrefix(r.New.Path, "./staging/"):
		case source.IsSample(name):
			err = errors.Join(err, mod.DropReplace(name, ""), mod.DropRequire(name))
		default:
			err = errors.Join(err, mod.AddReplace(name, "", name, "v0"+strings.TrimPrefix(base.Version, "v1")))
		}
	}
	if err != nil {
		return series.Lock{}, err
	}
	mod.Cleanup()
	sum, err := fs.ReadFile(base, "go.sum")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return series.Lock{}, err
	}
	return series.Lock{Mod: modfile.Format(mod.Syntax), Sum: sum}, nil
}

func readModule(base *source.Base) (*modfile.File, error) {
	data, err := fs.ReadFile(base, "go.mod")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", base.Version, err)
	}
	return modfile.Parse("go.mod", data, nil)
}

// NewLock locks the dependencies of a release that has its source and settings.
// The modules that previous, if not nil, raises above upstream's stay raised
// until the new base catches up.
func (b *Builder) NewLock(ctx context.Context, r, previous *Release) (series.Lock, error) {
	draft := *r
	var err error
	if draft.Lock, err = DraftLock(r.Source); err == nil && previous != nil {
		draft.Lock.Mod, err = keepRaised(draft.Lock.Mod, previous)
	}
	if err != nil {
		return series.Lock{}, err
	}
	err = b.Log.Stage("locking the dependencies of "+r.Source.Version, func() error {
		tree, err := draft.Buildable(draft.Stock())
		if err == nil {
			draft.Lock, err = b.complete(ctx, &draft, tree, false)
		}
		return err
	})
	return draft.Lock, err
}

// complete has Go add to a Buildable tree's lock what the kubelet, its tests and the API server need, and the tests of also.
// A patched kubelet may not import what no required module has, for which Go would take that day's latest.
func (b *Builder) complete(ctx context.Context, r *Release, tree *patch.Tree, patched bool, also ...string) (series.Lock, error) {
	dir, err := os.MkdirTemp("", "kubequilt-lock-")
	if err != nil {
		return series.Lock{}, err
	}
	defer os.RemoveAll(dir)
	if err := tree.WriteDir(dir, "."); err != nil {
		return series.Lock{}, err
	}
	var unprovided []string
	listener := &proc.LineWriter{Line: func(line string) {
		if pkg, ok := strings.CutPrefix(line, "go: finding module for package "); ok {
			unprovided = append(unprovided, pkg)
		}
	}}
	list := func(args ...string) error {
		return b.goCommand(ctx, proc.Cmd{
			Args: append([]string{"go", "list", "-mod=mod", "-deps", "-f={{/* nothing */}}", "-tags=" + strings.Join(r.Build.Tags, ",")}, args...),
			Dir:  dir, Env: goEnvironment(r.Build.Cgo, runtime.GOARCH), Stderr: listener,
		})
	}
	if err := list("./cmd/kubelet"); patched && len(unprovided) > 0 {
		return series.Lock{}, fault.BadInput("branch %s: the patched kubelet imports %s, which no module of the patched go.mod has\n"+
			"Require its module there; if a patch changes that module in vendor/, raise it to the version that has the package", r.Name, slices.Min(unprovided))
	} else if err != nil {
		return series.Lock{}, fault.HostLacks("the kubelet's dependencies at %s cannot be had: %w", r.Source.Version, err)
	}
	// With -e, a module that only some test needs may be missing.
	if err := list(append([]string{"-e", "-test", "./cmd/kubelet/...", "./pkg/kubelet/...", "./cmd/kube-apiserver"}, also...)...); err != nil {
		return series.Lock{}, err
	}
	mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return series.Lock{}, err
	}
	sum, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	return series.Lock{Mod: mod, Sum: sum}, err
}

func keepRaised(lock []byte, previous *Release) ([]byte, error) {
	upstream, err := readModule(previous.Source)
	if err != nil {
		return nil, err
	}
	old, oldErr := modfile.Parse("kubelet.mod", previous.Lock.Mod, nil)
	mod, newErr := modfile.Parse("go.mod", lock, nil)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	upstreams, pinned := pinnedVersions(upstream), pinnedVersions(mod)
	raised := pinnedVersions(old)
	for _, name := range slices.Sorted(maps.Keys(raised)) {
		version := raised[name]
		if upstreams[name] != "" && pinned[name] != "" && semver.Compare(version, upstreams[name]) > 0 && semver.Compare(version, pinned[name]) > 0 {
			err = errors.Join(err, mod.AddReplace(name, "", name, version))
		}
	}
	return modfile.Format(mod.Syntax), err
}

// pinnedVersions gives each module's version. One that a directory or another module replaces has "".
func pinnedVersions(mod *modfile.File) map[string]string {
	versions := requirements(mod)
	for _, r := range mod.Replace {
		if versions[r.Old.Path] = r.New.Version; r.New.Path != r.Old.Path {
			versions[r.Old.Path] = ""
		}
	}
	return versions
}
