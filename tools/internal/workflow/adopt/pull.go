package adopt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Pull updates one branch from kubequilt's series, and ports each patch from the first change on.
func Pull(ctx context.Context, w *operation.Workflow, branch string, from *series.Repo, options Options) (*operation.Report, error) {
	return w.Start(ctx, "update --port "+branch, operation.Verb{}, func(o *operation.Operation) error {
		old, err := o.Current(ctx, branch)
		if err != nil {
			return err
		}
		plan, offers, err := PlanPort(ctx, w.Repo, from, branch, options)
		if err != nil {
			return err
		}
		for _, c := range plan.Files {
			err = errors.Join(err, o.Stage(c.Path, c.Data()))
		}
		next, loadErr := o.Future().Branch(branch)
		if err := errors.Join(err, loadErr); err != nil {
			return err
		}
		o.Branches, o.Warnings = []string{branch}, plan.Warnings
		for _, f := range plan.Branches[0].Fixes {
			o.Warnings = append(o.Warnings, fmt.Sprintf("%s: %s", f.Fix, f.Status))
		}
		o.Renew(old, len(old.Entries))
		o.Input.Offers = map[string]operation.Offer{}
		for _, ours := range offers {
			o.Input.Offers[ours.Entry.Fix] = offerOf(ours)
		}
		for i, e := range next.Entries {
			if len(o.Steps) > 0 || i >= len(old.Entries) || !bytes.Equal(e.Raw, old.Entries[i].Raw) {
				o.Steps = append(o.Steps, &operation.Step{Branch: branch, Fix: e.Fix, InPlace: true})
			}
		}
		return nil
	})
}

func offerOf(ours Offer) operation.Offer {
	b, e := ours.From, ours.Entry
	under := b.Control(e)
	if !e.HasProof() { // it may lean on any that come before it
		under = b.Entries[:slices.Index(b.Entries, e)]
	}
	return operation.Offer{Patch: operation.Hold(e)[0], From: operation.Origin{Name: "kubequilt's " + b.Name, Minor: series.Minor(b.Name), Version: b.Base, Under: operation.Hold(under...)}}
}

// Stage has an operation write the record with its other files.
func (r *Record) Stage(o *operation.Operation) error {
	data, err := r.Bytes()
	if err != nil {
		return err
	}
	return o.Stage(RecordFile, data)
}
