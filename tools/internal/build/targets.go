package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Kubelet builds the kubelet of a tree and returns its path in the cache. The
// label, such as "stock", is for progress. An empty arch means this machine's.
func (b *Builder) Kubelet(ctx context.Context, r *repo.Release, tree *patch.Tree, label, arch string) (string, error) {
	return b.Component(ctx, r, tree, series.Kubelet, label, arch)
}

// UsesCgo reports whether a component is built with cgo. Upstream links all but the kubelet statically.
func UsesCgo(r *repo.Release, c series.Component) bool { return c == series.Kubelet && r.Build.Cgo }

// Component is like Kubelet, for any component.
func (b *Builder) Component(ctx context.Context, r *repo.Release, tree *patch.Tree, c series.Component, label, arch string) (string, error) {
	if arch != "" && arch != runtime.GOARCH && UsesCgo(r, c) && os.Getenv("CC") == "" {
		return "", fault.HostLacks("branch %s builds with cgo, so %s needs a C cross compiler; name one in CC", r.Name, arch)
	}
	if len(tree.Touched()) > 0 {
		b.warnOfOlderGo(ctx, r)
	}
	return b.command(ctx, r, tree, c, fmt.Sprintf("building the %s %s %s", label, r.Name, c), arch)
}

// APIServer builds a release's stock kube-apiserver.
func (b *Builder) APIServer(ctx context.Context, r *repo.Release) (string, error) {
	return b.command(ctx, r, r.Stock(), series.APIServer, "building kube-apiserver "+r.Base, "")
}

func (b *Builder) command(ctx context.Context, r *repo.Release, tree *patch.Tree, c series.Component, stage, arch string) (string, error) {
	flags, err := r.LinkerFlags(tree)
	if err != nil {
		return "", err
	}
	j := b.releaseJob(ctx, r, tree, job{
		stage: stage, kind: "binaries", output: string(c), arch: arch, pkg: c.Package(),
		args: []string{"build", "-v", "-ldflags=" + flags, "-tags=" + strings.Join(r.Build.Tags, ",")},
	})
	j.cgo = UsesCgo(r, c)
	if c != series.Kubelet && !r.Source.Vendored {
		j.prepare = b.withMissingHashes(ctx, r, j)
	}
	return b.compile(ctx, j)
}

// ErrNoTests means that a package has no test for this platform.
var ErrNoTests = errors.New("no test files")

// Tests builds the test binary of the package in dir.
func (b *Builder) Tests(ctx context.Context, r *repo.Release, tree *patch.Tree, label, dir string, race bool) (string, error) {
	// A current vet rejects older upstream code.
	j := b.releaseJob(ctx, r, tree, job{
		stage: fmt.Sprintf("building the tests of %s on %s %s", dir, label, r.Name), kind: "tests", output: path.Base(dir) + ".test", pkg: r.Package(dir),
		args: []string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-tags=" + strings.Join(r.Build.TagsForTests(dir), ",")},
	})
	if race {
		j.args, j.cgo = append(j.args, "-race"), true
	}
	binary, err := b.compile(ctx, j)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(binary); err != nil {
		return "", ErrNoTests
	}
	return binary, nil
}

// Program builds a static program from a module whose files are all changes in module.
func (b *Builder) Program(ctx context.Context, module *patch.Tree, pkg, stage string) (string, error) {
	return b.compile(ctx, job{
		stage: stage, kind: "binaries", output: path.Base(pkg), pkg: pkg, arch: runtime.GOARCH, inputs: module.Digest(),
		args:    []string{"build", "-v", "-ldflags=-s -w"},
		prepare: func(scratch string) (string, []string, error) { return scratch, nil, module.WriteDir(scratch, ".") },
	})
}
