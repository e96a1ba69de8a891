package backport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
)

// offer is a newer patch of kubequilt's, and the tree that it applies to.
type offer struct {
	Patch heldPatch
	From  origin
}

// Pull updates one branch from kubequilt's series, and ports each patch from the first change on.
func (w *Workflow) Pull(ctx context.Context, branch string, from *series.Repo, options adopt.Options) (*Report, error) {
	return w.start(ctx, "update --port "+branch, func(o *operation) error {
		old, err := o.current(ctx, branch)
		if err != nil {
			return err
		}
		plan, offers, err := adopt.PlanPort(ctx, w.Repo, from, branch, options)
		if err != nil {
			return err
		}
		for _, c := range plan.Files {
			err = errors.Join(err, o.stage(c.Path, c.Data()))
		}
		next, loadErr := o.future().Branch(branch)
		if err := errors.Join(err, loadErr); err != nil {
			return err
		}
		o.Branches, o.Warnings = []string{branch}, plan.Warnings
		for _, f := range plan.Branches[0].Fixes {
			o.Warnings = append(o.Warnings, fmt.Sprintf("%s: %s", f.Fix, f.Status))
		}
		o.renew(old, len(old.Entries))
		o.Input.Offers = map[string]offer{}
		for _, ours := range offers {
			o.Input.Offers[ours.Entry.Fix] = offerOf(ours)
		}
		for i, e := range next.Entries {
			if len(o.Steps) > 0 || i >= len(old.Entries) || !bytes.Equal(e.Raw, old.Entries[i].Raw) {
				o.Steps = append(o.Steps, &step{Branch: branch, Fix: e.Fix, InPlace: true})
			}
		}
		return nil
	})
}

func offerOf(ours adopt.Offer) offer {
	b, e := ours.From, ours.Entry
	under := b.Control(e)
	if !e.HasProof() { // it may lean on any that come before it
		under = b.Entries[:slices.Index(b.Entries, e)]
	}
	return offer{hold(e)[0], origin{Name: "kubequilt's " + b.Name, Minor: series.Minor(b.Name), Version: b.Base, Under: hold(under...)}}
}

func (o *operation) offeredVariant(ctx context.Context, from offer) (v *variant, err error) {
	v = &variant{name: from.From.Name, version: from.From.Version}
	if v.source, err = o.originTree(ctx, from.From, nil); err != nil {
		return nil, err
	}
	v.Entry, err = from.Patch.entry()
	return v, err
}
