// Package fetch works out what building and verifying some branches downloads, and puts that in a bundle.
package fetch

import (
	"context"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/build/bundle"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

// Request says what to bundle.
type Request struct {
	Suite     *node.Suite
	Branches  []*series.Branch
	BuildOnly bool
}

// Write makes the bundle in out.
func (req Request) Write(ctx context.Context, out string) (bundle.Manifest, error) {
	if req.BuildOnly && hasVendor(req.Suite.Local) {
		return bundle.Manifest{}, fault.BadInput("the source has vendor/, so `kubequilt build --source` needs no bundle; for what `verify` needs, leave out --build-only")
	}
	return bundle.Write(out, func(b *bundle.Bundle) error { return req.fill(ctx, b) })
}

func (req Request) fill(ctx context.Context, b *bundle.Bundle) (err error) {
	b.BuildOnly = req.BuildOnly
	for _, branch := range req.Branches {
		b.Branches = append(b.Branches, bundle.Branch{Name: branch.Name, Base: branch.Base, Hash: branch.Hash, NeedsSource: req.Suite.Local != nil})
	}
	var specs []contract.Spec
	if !req.BuildOnly {
		if b.Platform, err = req.Suite.Host.SavePackages(ctx, b.Debs()); err != nil {
			return err
		}
		if specs, err = req.Suite.Specs(ctx); err != nil {
			return err
		}
	}
	return b.RecordModules(ctx, req.Suite.Builder, func(store *source.Store, builder *build.Builder) error {
		cold := *req.Suite
		cold.Store, cold.Builder = store, builder
		for _, branch := range req.Branches {
			if err := req.resolve(ctx, &cold, branch); err != nil {
				return err
			}
		}
		if req.BuildOnly {
			return nil
		}
		return cold.Resolve(ctx, specs, req.Branches)
	})
}
