package build

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Architectures are those for which upstream releases a Linux kubelet.
var Architectures = []string{"amd64", "arm64", "ppc64le", "s390x"}

// Output is a binary in a branch's output directory.
type Output struct {
	Branch     string           `json:"branch"`
	Component  series.Component `json:"component"`
	Path       string           `json:"path"`
	Version    string           `json:"version"`
	Arch       string           `json:"arch"`
	Deviations []string         `json:"deviations,omitempty"`
	Source     *source.Origin   `json:"source,omitempty"`
}

// WriteKubelet builds the patched or the stock kubelet, and copies it to the output directory dir.
func (b *Builder) WriteKubelet(ctx context.Context, r *repo.Release, stock bool, arch, dir string) (Output, error) {
	return b.WriteComponent(ctx, r, series.Kubelet, stock, arch, dir)
}

// WriteComponent is like WriteKubelet, for any component.
func (b *Builder) WriteComponent(ctx context.Context, r *repo.Release, c series.Component, stock bool, arch, dir string) (Output, error) {
	entries, label, name := r.Entries, "patched", string(c)
	if stock {
		entries, label, name = nil, "stock", name+".stock"
	}
	if arch != runtime.GOARCH {
		name = filepath.Join(arch, name)
	}
	tree, err := r.With(entries)
	if err != nil {
		return Output{}, err
	}
	binary, err := b.Component(ctx, r, tree, c, label, arch)
	if err != nil {
		return Output{}, err
	}
	out := Output{r.Name, c, filepath.Join(dir, name), r.Version(tree), arch, r.Build.Deviations, r.Source.Origin()}
	return out, safefile.Copy(binary, out.Path)
}

// Patched is the release's Whole tree, with the series applied.
func (b *Builder) Patched(ctx context.Context, r *repo.Release) (*patch.Tree, error) {
	tree, err := r.Patched()
	if err != nil {
		return nil, err
	}
	return b.Whole(ctx, r, tree)
}

// WriteTree writes the Patched tree to out, which must be new or empty.
func (b *Builder) WriteTree(ctx context.Context, r *repo.Release, out string) error {
	tree, err := b.Patched(ctx, r)
	if err != nil {
		return err
	}
	return safefile.NewDir(out, func(dir string) error { return errors.Join(tree.WriteDir(dir, "."), ctx.Err()) })
}
