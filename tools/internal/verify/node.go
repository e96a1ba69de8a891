package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

// plan maps each node test to the subjects that it runs on.
type plan map[*report.Test]map[report.Side]*subject

func (p plan) add(to *[]*report.Test, fix string, spec contract.Spec, sides map[report.Side]*subject) {
	test := &report.Test{Fix: fix, Kind: report.E2E, Name: spec.Name, Runs: map[report.Side]contract.Result{}}
	*to, p[test] = append(*to, test), sides
	for _, s := range sides {
		if !slices.ContainsFunc(s.Specs, func(planned contract.Spec) bool { return planned.Name == spec.Name }) {
			s.Specs = append(s.Specs, spec)
		}
	}
}

func (v *verifier) nodeSpecs(ctx context.Context) error {
	if v.UnitOnly {
		v.report.Skipped = append(v.report.Skipped, report.Skip{Name: "every node spec", Reason: "--unit-only was given"})
		return nil
	}
	specs, err := v.suite.Specs(ctx)
	if err != nil {
		return err
	}
	tests, err := v.plan(specs)
	if err != nil {
		return err
	}
	var batches []*node.Batch
	for _, s := range v.subjects {
		if len(s.Specs) > 0 {
			if err := v.buildKubelet(ctx, s); err != nil {
				return err
			}
			batches = append(batches, &s.Batch)
		}
	}
	if err := v.suite.Run(ctx, v.release.Branch, v.logDir(), batches...); err != nil {
		return err
	}
	for _, batch := range batches {
		v.report.Node = cmp.Or(v.report.Node, batch.Node)
	}
	for test, sides := range tests {
		for side, s := range sides {
			test.Runs[side] = s.Results[test.Name]
		}
	}
	return nil
}

func (v *verifier) plan(specs []contract.Spec) (plan, error) {
	for _, e := range v.fixes {
		for _, label := range e.NodeProofs() {
			if !slices.ContainsFunc(specs, func(s contract.Spec) bool { return s.Kind == contract.Proof && slices.Contains(s.Labels, label) }) {
				v.missingProof(e, label, "no proof in e2e_node/ has this label")
			}
		}
	}
	tests := plan{}
	for _, role := range node.Roles(specs, v.release.Branch, node.Filter{SkipSlow: v.SkipSlow, VM: v.suite.Host.VM}) {
		proves := slices.DeleteFunc(role.Proves, func(e *series.Entry) bool { return !slices.Contains(v.fixes, e) })
		switch {
		case v.Fix != "" && role.Fix != v.Fix && len(proves) == 0:
		case role.Skip != "":
			v.report.Skipped = append(v.report.Skipped, report.Skip{Fix: role.Fix, Name: role.Name, Reason: role.Skip})
		case role.As == contract.Guard:
			tests.add(&v.report.Guards, role.Fix, role.Spec, map[report.Side]*subject{report.Stock: v.stock, report.Patched: v.patched})
		case role.As == contract.Known:
			tests.add(&v.report.Known, role.Fix, role.Spec, map[report.Side]*subject{report.Stock: v.stock, report.Patched: v.patched})
		case role.As == contract.Feature:
			tests.add(&v.report.Features, role.Fix, role.Spec, map[report.Side]*subject{report.Patched: v.patched})
		default:
			for _, e := range proves {
				sides, err := v.sides(e)
				if err != nil {
					return nil, err
				}
				tests.add(&v.report.Proofs, e.Fix, role.Spec, sides)
			}
		}
	}
	return tests, nil
}
