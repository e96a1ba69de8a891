package backport

import (
	"context"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Verb ports each fix from the nearest branch that has it, after the fixes that it requires.
var Verb = operation.Verb{Do: func(ctx context.Context, o *operation.Operation, t *operation.Target) error { return run{o}.do(ctx, t) }}

func (o run) do(ctx context.Context, t *operation.Target) error {
	result := t.NewResult()
	standing, held := t.Series.Status(t.Fix), o.Input.Holds(t.Fix)
	// A patch from outside may have other lines than the one that was found in the base under its name.
	if standing.Status == series.Carried || standing.Status == series.Upstream && (!held || standing != t.Series.Present(true)) {
		result.Status, result.Remarks = operation.Present, []string{string(standing.Status) + ": " + standing.Reason}
		o.EndStep(result)
		return nil
	}
	if !held {
		if left, err := adopt.LeaveOutIfUnneeded(o.Operation, t, result); err != nil || left {
			return err
		}
	}
	v, err := o.variantFor(ctx, t.Step, t.Draft.Branches, result)
	if err != nil {
		return err
	}
	if brought, err := o.bringRequired(t, v); err != nil || brought {
		return err
	}
	if err := o.Attempt(ctx, t, v, result); err != nil {
		return err
	}
	if result.Status == operation.Conflict && held && o.Input.History != nil {
		if brought, err := o.bringEarlier(ctx, t, v, result); err != nil || brought {
			return err
		}
	}
	return o.Conclude(ctx, t, v, result)
}

// variantFor finds what a step ports from.
func (o run) variantFor(ctx context.Context, s *operation.Step, branches []*series.Branch, result *operation.Result) (*operation.Variant, error) {
	if o.Input.Holds(s.Fix) && o.Input.Index(s.Fix) < 0 {
		return o.InputVariant(ctx, s)
	}
	minor, held := series.Minor(s.Branch), o.Input.Index(s.Fix)
	carrier := operation.Nearest(branches, minor, func(b *series.Branch) bool {
		if b.Name == s.Branch || b.Entry(s.Fix) == nil || s.From != "" && b.Name != s.From {
			return false
		}
		return held < 0 || slices.ContainsFunc(o.Results, func(r *operation.Result) bool {
			return r.Branch == b.Name && r.Fix == s.Fix && r.Status == operation.Ported
		})
	})
	if held >= 0 {
		from := slices.MinFunc(o.Input.Origins, func(a, b operation.Origin) int {
			return operation.Distance(a.Minor, minor) - operation.Distance(b.Minor, minor)
		})
		if carrier == nil || operation.Distance(from.Minor, minor) < operation.Distance(series.Minor(carrier.Name), minor) {
			return o.HeldVariant(ctx, from, held)
		}
	}
	if held < 0 {
		var err error
		if carrier, err = o.orBuiltIn(s, carrier, branches, result); err != nil {
			return nil, err
		}
	}
	if carrier == nil {
		return nil, fault.BadInput("branch %s needs the fix %s, and no branch carries it; bring it with `kubequilt backport --patch FILE --as %s --to %s`", s.Branch, s.Fix, s.Fix, s.Branch)
	}
	release, err := repo.Open(ctx, o.Store, carrier)
	if err != nil {
		return nil, err
	}
	v := &operation.Variant{Entry: carrier.Entry(s.Fix), Name: carrier.Name, Version: carrier.Base}
	if !slices.Contains(branches, carrier) {
		v.Name = "kubequilt's " + v.Name
	}
	if v.Source, err = carrier.Apply(release.Source, carrier.Control(v.Entry)); err != nil || v.Source.Clone().Apply(v.Patch) != nil {
		// A user's own patch may lean on any that come before it.
		v.Source, err = o.With(release, carrier.Entries[:slices.Index(carrier.Entries, v.Entry)])
	}
	return v, err
}

// bringRequired puts steps for the missing fixes that v requires first, and reports whether there are any.
func (o run) bringRequired(t *operation.Target, v *operation.Variant) (bool, error) {
	if t.Blocked {
		return false, nil
	}
	t.Blocked = true
	var steps []*operation.Step
	for _, fix := range v.Requires() {
		status := t.Series.Status(fix).Status
		circular := slices.ContainsFunc(o.Steps, func(s *operation.Step) bool { return s.Branch == t.Branch && s.Fix == fix && s.Blocked })
		if status == series.Carried || status == series.Upstream || circular || o.tried(t.Branch, fix) {
			continue
		}
		builtin, err := o.BuiltInBranches()
		if err != nil {
			return false, err
		}
		// A fix that went upstream may have no patch left. The result says that its Requires is not met.
		merged := slices.ContainsFunc(t.Draft.Branches, func(b *series.Branch) bool { return b.Status(fix).Status == series.Upstream })
		if !merged || o.Input.Holds(fix) || len(carriers(slices.Concat(t.Draft.Branches, builtin), fix)) > 0 {
			steps = append(steps, &operation.Step{Branch: t.Branch, Fix: fix})
		}
	}
	o.Steps = append(steps, o.Steps...)
	return len(steps) > 0, nil
}

// tried reports whether a step for the fix on the branch has ended.
func (o run) tried(branch, fix string) bool {
	return slices.ContainsFunc(o.Results, func(r *operation.Result) bool { return r.Branch == branch && r.Fix == fix })
}
