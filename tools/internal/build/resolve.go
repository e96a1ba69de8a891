package build

import (
	"context"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// ResolveKubelet downloads the modules that Kubelet would, and compiles nothing.
func (b *Builder) ResolveKubelet(ctx context.Context, r *repo.Release, tree *patch.Tree, arch string) error {
	return b.resolve(ctx, b.releaseJob(ctx, r, tree, job{arch: arch}), tagsFlag(r.Build.Tags), "./cmd/kubelet")
}

// ResolveAPIServer downloads the modules that APIServer needs.
func (b *Builder) ResolveAPIServer(ctx context.Context, r *repo.Release) error {
	return b.resolve(ctx, b.releaseJob(ctx, r, r.Stock(), job{}), tagsFlag(r.Build.Tags), "./cmd/kube-apiserver")
}

// ResolveTests downloads the modules that Tests needs for the packages in dirs.
func (b *Builder) ResolveTests(ctx context.Context, r *repo.Release, tree *patch.Tree, dirs []string) error {
	byTags := map[string][]string{}
	for _, dir := range dirs {
		tags := tagsFlag(r.Build.TagsForTests(dir))
		byTags[tags] = append(byTags[tags], r.Package(dir))
	}
	for tags, packages := range byTags {
		if err := b.resolve(ctx, b.releaseJob(ctx, r, tree, job{}), append([]string{"-test", tags}, packages...)...); err != nil {
			return err
		}
	}
	return nil
}

// ResolvePrograms downloads the modules that Program needs for the packages that match a pattern.
func (b *Builder) ResolvePrograms(ctx context.Context, module *patch.Tree, pattern string) error {
	return b.resolve(ctx, job{
		arch:    runtime.GOARCH,
		prepare: func(scratch string) (string, []string, error) { return scratch, nil, module.WriteDir(scratch, ".") },
	}, pattern)
}

func tagsFlag(tags []string) string { return "-tags=" + strings.Join(tags, ",") }

// resolve loads packages in the directory and the environment in which the job would compile them.
func (b *Builder) resolve(ctx context.Context, j job, args ...string) error {
	scratch, err := os.MkdirTemp("", "kubequilt-resolve-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	dir, flags, err := j.prepare(scratch)
	if err != nil {
		return err
	}
	env, err := j.environment(dir)
	if err != nil {
		return err
	}
	return b.goCommand(ctx, proc.Cmd{
		Args: slices.Concat([]string{"go", "list", "-deps", "-buildvcs=false", "-f={{/* nothing */}}"}, flags, args),
		Dir:  dir, Env: env,
	})
}
