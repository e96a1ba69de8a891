package backport

import (
	"context"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Verb ports each fix from the nearest branch that has it, after the fixes that it requires.
var Verb = operation.Verb{Do: func(ctx context.Context, o *operation.Operation, t *operation.Target) error { return run{o}.do(ctx, t) }}

func (o run) do(ctx context.Context, t *operation.Target) error {
	result := t.NewResult()
	if standing := t.Series.Status(t.Fix); standing.Status == series.Carried || standing.Status == series.Upstream {
		result.Status, result.Remarks = operation.Present, []string{string(standing.Status) + ": " + standing.Reason}
		o.EndStep(result)
		return nil
	}
	v, err := o.variantFor(ctx, t.Step, t.Draft.Branches)
	if err != nil || o.bringRequired(t, v) {
		return err
	}
	return o.Port(ctx, t, v, result)
}

// variantFor finds what a step ports from.
func (o run) variantFor(ctx context.Context, s *operation.Step, branches []*series.Branch) (*operation.Variant, error) {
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
	if held < 0 && s.From == "" {
		var err error
		if carrier, err = o.orBuiltIn(s, carrier, branches); err != nil {
			return nil, err
		}
	}
	if carrier == nil {
		return nil, fault.BadInput("branch %s needs the fix %s, and no branch carries it; bring it with `kubequilt backport --patch FILE --as %s --to %s`", s.Branch, s.Fix, s.Fix, s.Branch)
	}
	base, err := o.Store.Pinned(ctx, carrier.Base, carrier.Hash)
	if err != nil {
		return nil, err
	}
	v := &operation.Variant{Entry: carrier.Entry(s.Fix), Name: carrier.Name, Version: carrier.Base}
	if !slices.Contains(branches, carrier) {
		v.Name = "kubequilt's " + v.Name
	}
	if v.Source, err = carrier.Apply(base, carrier.Control(v.Entry)); err != nil || v.Source.Clone().Apply(v.Patch) != nil {
		// A user's own patch may lean on any that come before it.
		v.Source, err = carrier.Apply(base, carrier.Entries[:slices.Index(carrier.Entries, v.Entry)])
	}
	return v, err
}

// bringRequired puts steps for the missing fixes that v requires first, and reports whether there are any.
func (o run) bringRequired(t *operation.Target, v *operation.Variant) bool {
	if t.Blocked {
		return false
	}
	t.Blocked = true
	var steps []*operation.Step
	for _, fix := range v.Requires() {
		status := t.Series.Status(fix).Status
		circular := slices.ContainsFunc(o.Steps, func(s *operation.Step) bool { return s.Branch == t.Branch && s.Fix == fix && s.Blocked })
		tried := slices.ContainsFunc(o.Results, func(r *operation.Result) bool { return r.Branch == t.Branch && r.Fix == fix })
		if status != series.Carried && status != series.Upstream && !circular && !tried {
			steps = append(steps, &operation.Step{Branch: t.Branch, Fix: fix})
		}
	}
	o.Steps = append(steps, o.Steps...)
	return len(steps) > 0
}
