// Package drop takes a fix out of a branch.
package drop

import (
	"context"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Drop takes a fix out of a branch and records why. Later patches that no longer apply are ported.
func Drop(ctx context.Context, w *operation.Workflow, fix, branch string, why series.Omission) (*operation.Report, error) {
	if err := why.Validate(); err != nil {
		return nil, fault.BadInput("%w", err)
	}
	return w.Start(ctx, "drop "+fix+" --from "+branch, operation.Verb{}, func(o *operation.Operation) error {
		b, err := w.Repo.Branch(branch)
		if err != nil {
			return err
		}
		dropped, err := b.Carried(fix)
		if err != nil {
			return err
		}
		i := slices.Index(b.Entries, dropped)
		for _, e := range b.Entries {
			if why.Status != series.Upstream && slices.Contains(e.Requires(), fix) {
				return fault.BadInput("on %s, %s requires %s; drop that first, or give --status upstream if the base has the fix", branch, e.Fix, fix)
			}
		}
		release, err := repo.Open(ctx, w.Store, b)
		if err != nil {
			return err
		}
		if _, err := release.With(slices.Delete(slices.Clone(b.Entries), i, i+1)); err != nil {
			o.Renew(release, i+1)
		}
		o.Branches = []string{branch}
		o.Results = []*operation.Result{{Branch: branch, Fix: fix, Outcome: port.Outcome{Status: operation.Dropped}, Remarks: []string{string(why.Status) + ": " + why.Reason}}}
		return o.Omit(b, fix, why)
	})
}
