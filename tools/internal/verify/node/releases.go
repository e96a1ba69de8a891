package node

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/build/packaging"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// apiServer builds the one API server that serves every branch: the newest
// that the repository or this binary pins.
func (s *Suite) apiServer(ctx context.Context) (string, error) {
	release, err := s.newest(ctx)
	if err != nil {
		return "", err
	}
	return s.Builder.APIServer(ctx, release)
}

func (s *Suite) newest(ctx context.Context) (*repo.Release, error) {
	pinned, err := s.pinned()
	if err != nil {
		return nil, err
	}
	return s.open(ctx, slices.MaxFunc(pinned, func(a, b pin) int { return series.Minor(a.name) - series.Minor(b.name) }))
}

// stockKubelets builds, by minor, the kubelets that specs start besides the tested one.
func (s *Suite) stockKubelets(ctx context.Context, branch *series.Branch, batches []*Batch) (map[int]string, error) {
	kubelets := map[int]string{}
	for _, batch := range batches {
		for _, spec := range batch.Specs {
			if !spec.WithStock {
				continue
			}
			release, err := s.releaseOf(ctx, branch, spec.From)
			if err != nil {
				return nil, fmt.Errorf("spec %q: %w", spec.Name, err)
			}
			if kubelets[series.Minor(release.Name)], err = s.Builder.Kubelet(ctx, release, release.Stock(), "stock", ""); err != nil {
				return nil, err
			}
		}
	}
	return kubelets, nil
}

// deb packages the patched kubelet beside the logs, if a spec installs it.
func (s *Suite) deb(ctx context.Context, branch *series.Branch, logDir string, batches []*Batch) (string, error) {
	installs := func(b *Batch) bool {
		return slices.ContainsFunc(b.Specs, func(spec contract.Spec) bool { return spec.WithPackage })
	}
	if !slices.ContainsFunc(batches, installs) {
		return "", nil
	}
	release, err := s.Release(ctx, branch)
	if err != nil {
		return "", err
	}
	options := packaging.Options{Component: series.Kubelet, Arch: runtime.GOARCH, Maintainer: "kubequilt"}
	result, err := packaging.Write(ctx, s.Builder, release, options, []packaging.Format{packaging.Deb}, filepath.Join(logDir, "package"))
	if err != nil {
		return "", err
	}
	return result.Packages[0].Path, nil
}

// releaseOf opens the branch of a minor. Zero stands for the tested branch.
func (s *Suite) releaseOf(ctx context.Context, tested *series.Branch, minor int) (*repo.Release, error) {
	if minor == 0 {
		return s.Release(ctx, tested)
	}
	pinned, err := s.pinned()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(pinned, func(p pin) bool { return series.Minor(p.name) == minor })
	if i < 0 {
		return nil, fault.BadInput("there is no branch 1.%d to upgrade from; `kubequilt branch new` starts one", minor)
	}
	return s.open(ctx, pinned[i])
}

// pin is a branch, and the repository that has it.
type pin struct {
	repo *series.Repo
	name string
}

// pinned lists the repository's branches, then this binary's.
func (s *Suite) pinned() ([]pin, error) {
	var pinned []pin
	for _, repo := range []*series.Repo{s.Repo, {FS: kubequilt.Files}} {
		names, err := repo.Names()
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			pinned = append(pinned, pin{repo, name})
		}
	}
	return pinned, nil
}

func (s *Suite) open(ctx context.Context, p pin) (*repo.Release, error) {
	branch, err := p.repo.Branch(p.name)
	if err != nil {
		return nil, err
	}
	return s.Release(ctx, branch)
}

// Release opens a branch on its module, or on the source that stands in for that.
func (s *Suite) Release(ctx context.Context, branch *series.Branch) (*repo.Release, error) {
	if s.Local != nil && s.Local.Base == branch.Base {
		return s.Local, nil
	}
	return repo.Open(ctx, s.Store, branch)
}
