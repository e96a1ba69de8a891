package node

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Resolve downloads the modules needed to run specs on these branches,
// besides those of the branches' own kubelets. It compiles nothing.
func (s *Suite) Resolve(ctx context.Context, specs []contract.Spec, branches []*series.Branch) error {
	module, err := s.module()
	if err != nil {
		return err
	}
	newest, err := s.newest(ctx)
	if err != nil {
		return err
	}
	err = s.Builder.Log.Stage("fetching the modules of the node suite and of kube-apiserver "+newest.Base, func() error {
		if err := s.Builder.ResolvePrograms(ctx, module, "./"+suiteDir+"/cmd/..."); err != nil {
			return err
		}
		return s.Builder.ResolveAPIServer(ctx, newest)
	})
	if err != nil {
		return err
	}

	resolved := map[int]bool{0: true} // zero is the tested branch
	for _, b := range branches {
		resolved[series.Minor(b.Name)] = true
	}
	for _, spec := range specs {
		// Not Unsuited, which asks this machine: the specs will run on another.
		drives := func(b *series.Branch) bool { return spec.OutOfRange(series.Minor(b.Name)) == "" }
		if resolved[spec.From] || !slices.ContainsFunc(branches, drives) {
			continue
		}
		resolved[spec.From] = true
		from, err := s.releaseOf(ctx, nil, spec.From)
		if err != nil {
			return fmt.Errorf("spec %q: %w", spec.Name, err)
		}
		err = s.Builder.Log.Stage("fetching the modules of the stock "+from.Name+" kubelet", func() error {
			return s.Builder.ResolveKubelet(ctx, from, from.Stock(), "")
		})
		if err != nil {
			return err
		}
	}
	return nil
}
