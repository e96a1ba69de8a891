package build

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// NewLock locks the dependencies of a release that has its source and settings.
// If previous is not nil, the modules that it raises above upstream's versions stay raised until the new base catches up.
func (b *Builder) NewLock(ctx context.Context, r, previous *repo.Release) (series.Lock, error) {
	draft := *r
	var err error
	if draft.Lock, err = repo.DraftLock(r.Source); err == nil && previous != nil {
		draft.Lock.Mod, err = repo.KeepRaised(draft.Lock.Mod, previous)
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

// complete has Go add to a Buildable tree's lock the modules needed by every component, the kubelet's tests,
// and the tests of the packages in also.
// A patched kubelet may import only from required modules. For any other, Go would pick whichever version is the
// latest that day.
func (b *Builder) complete(ctx context.Context, r *repo.Release, tree *patch.Tree, patched bool, also ...string) (series.Lock, error) {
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
		return series.Lock{}, fault.HostLacks("cannot get the kubelet's dependencies at %s: %w", r.Source.Version, err)
	}
	// With -e, a module that only some test or another component needs may be missing.
	if err := list(append([]string{"-e", "-test", "./cmd/kubelet/...", "./pkg/kubelet/...", "./" + upstreamSuiteDir, "./" + samplePluginDir, "./cmd/kube-apiserver"}, also...)...); err != nil {
		return series.Lock{}, err
	}
	components := []string{"-e"}
	for _, c := range series.Components {
		components = append(components, c.Package())
	}
	if err := list(components...); err != nil {
		return series.Lock{}, err
	}
	mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return series.Lock{}, err
	}
	sum, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	return series.Lock{Mod: mod, Sum: sum}, err
}

// Buildable is like Release.Buildable, but also adds to the lock whatever else Go needs after the patches'
// changes to go.mod.
func (b *Builder) Buildable(ctx context.Context, r *repo.Release, tree *patch.Tree) (*patch.Tree, error) {
	buildable, err := r.Buildable(tree)
	if err != nil || r.Source.Vendored || !repo.ChangesDependencies(tree) {
		return buildable, err
	}
	dir, err := b.Cache.Get(ctx, "locks", r.BuildDigest(tree), func(dir string) error {
		return b.Log.Stage("locking the patched dependencies of "+r.Name, func() error {
			lock, err := b.complete(ctx, r, buildable, true, stagedPackages(r, tree)...)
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
	lock := series.Lock{Mod: mod, Sum: sum}
	if err := r.CheckRaised(tree, buildable, lock); err != nil {
		return nil, err
	}
	return repo.WithLock(buildable, lock)
}

// withMissingHashes extends a job's prepare for a lock that lacks hashes which the job's package needs, as one
// that was made for the kubelet alone does. Go adds them to a copy of the lock. No version may change.
func (b *Builder) withMissingHashes(ctx context.Context, r *repo.Release, j job) func(string) (string, []string, error) {
	return func(scratch string) (string, []string, error) {
		dir, flags, err := j.prepare(scratch)
		if err != nil {
			return "", nil, err
		}
		env, err := j.environment(dir)
		if err != nil {
			return "", nil, err
		}
		list := func(more ...string) error {
			args := slices.Concat([]string{"go", "list", "-deps", "-buildvcs=false", "-f={{/* nothing */}}", tagsFlag(r.Build.Tags)}, flags, more, []string{j.pkg})
			return b.goCommand(ctx, proc.Cmd{Args: args, Dir: dir, Env: env})
		}
		err = list()
		if failure, ok := errors.AsType[*CompileError](err); !ok || !strings.Contains(failure.Failure.Output, "missing go.sum entry") {
			return dir, flags, err
		}
		b.Log.Printf("warning: %s lacks hashes that %s needs; Go checks those modules against its checksum database instead", series.Path(r.Name, "kubelet.sum"), j.output)
		copied := filepath.Join(scratch, "completed.mod")
		if err := errors.Join(safefile.Copy(filepath.Join(dir, "go.mod"), copied), safefile.Copy(filepath.Join(dir, "go.sum"), filepath.Join(scratch, "completed.sum"))); err != nil {
			return "", nil, err
		}
		if err := list("-mod=mod", "-modfile="+copied); err != nil {
			return "", nil, err
		}
		// With the locked requirements back in place, the build refuses a module that Go picked by itself.
		return dir, append(flags, "-modfile="+copied), safefile.Copy(filepath.Join(dir, "go.mod"), copied)
	}
}

// stagedPackages lists the staging packages that tree changes and keeps.
func stagedPackages(r *repo.Release, tree *patch.Tree) (packages []string) {
	for _, name := range tree.Touched() {
		if f, _ := tree.Read(name); f != nil && strings.HasPrefix(name, source.StagingDir) && path.Ext(name) == ".go" { // a touched file is in memory
			packages = append(packages, r.Package(path.Dir(name)))
		}
	}
	return slices.Compact(packages)
}
