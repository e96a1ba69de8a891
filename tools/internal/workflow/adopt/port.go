package adopt

import (
	"context"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Offer is a built-in patch, and the branch that it is written for.
type Offer struct {
	Entry *series.Entry
	From  *series.Branch
}

// PlanPort is a dry run of Update on one branch, whatever its base, for a caller
// that will port the series. It also returns the patches that come in.
func PlanPort(ctx context.Context, repo, from *series.Repo, branch string, o Options) (*Report, []Offer, error) {
	o.DryRun, o.Store = true, nil
	u, err := newUpdate(repo, from, o)
	if err != nil {
		return nil, nil, err
	}
	b, err := u.draft.Branch(branch)
	if err != nil {
		return nil, nil, err
	}
	u.porting = branch
	if err := u.plan(ctx); err != nil {
		return nil, nil, err
	}
	if err := u.report.Unsettled(); err != nil {
		return nil, nil, err
	}
	var offers []Offer
	incoming, m := u.report.Branches[0].With(Added, Updated), u.newMerge(b)
	for _, e := range b.Entries {
		if slices.Contains(incoming, e.Fix) {
			builtin, from := m.counterpart(e.Fix)
			offers = append(offers, Offer{builtin, from})
		}
	}
	r, err := u.finish()
	return r, offers, err
}
