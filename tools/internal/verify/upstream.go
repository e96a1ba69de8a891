package verify

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
	"github.com/kubequilt/kubequilt/tools/internal/verify/unit"
)

// Move describes one fix while its branch moves from one base to another.
type Move struct {
	Suite    *node.Suite
	Old, New *repo.Release
	Fix      *series.Entry
	// WithFix is the old base with the fix, which has the files of its unit proofs.
	WithFix *patch.Tree
	LogDir  string
}

// Upstream reports whether every proof of the fix is green on the new stock and
// red on the old. It stops at the first that is not. The error says why the
// proofs cannot tell.
func (m Move) Upstream(ctx context.Context) (bool, error) {
	if !m.Fix.HasProof() {
		return false, nil
	}
	for _, side := range []struct {
		release *repo.Release
		want    contract.Outcome
	}{{m.New, contract.Green}, {m.Old, contract.Red}} {
		for _, run := range []func(context.Context, *repo.Release, contract.Outcome) (*contract.Result, error){m.unitProofs, m.nodeProofs} {
			switch other, err := run(ctx, side.release, side.want); {
			case err != nil:
				return false, err
			case other == nil:
			case other.Outcome == contract.Red:
				return false, nil
			case other.Outcome == contract.Green:
				return false, fmt.Errorf("%q is green on the stock %s too", other.Name, side.release.Base)
			default:
				return false, fmt.Errorf("%q on the stock %s: %s", other.Name, side.release.Base, other.Message)
			}
		}
	}
	return true, nil
}

// unitProofs returns the first result that is not the wanted one, or nil.
func (m Move) unitProofs(ctx context.Context, r *repo.Release, want contract.Outcome) (*contract.Result, error) {
	for _, proof := range m.Fix.UnitProofs() {
		files, err := unit.ReadProofFiles(m.WithFix, m.Fix, proof.Dir)
		if err != nil {
			return nil, err
		}
		logFile := filepath.Join(m.LogDir, r.Base, m.Fix.Fix+"."+proof.Test+".log")
		result, err := unit.Runner{Builder: m.Suite.Builder, Release: r}.Prove(ctx, files.AddTo(r.Stock()), r.Base, proof, logFile)
		if err != nil {
			return nil, err
		}
		m.Suite.Builder.Log.Printf("  %-5s on %s: %s", result.Outcome, r.Base, proof.Test)
		if result.Outcome != want {
			return &result, nil
		}
	}
	return nil, nil
}

// nodeProofs is like unitProofs, for the node specs.
func (m Move) nodeProofs(ctx context.Context, r *repo.Release, want contract.Outcome) (*contract.Result, error) {
	if len(m.Fix.NodeProofs()) == 0 {
		return nil, nil
	}
	if err := m.Suite.Host.CanRunNode(r.Branch); err != nil {
		return nil, err
	}
	specs, err := m.specs(ctx)
	if err != nil {
		return nil, err
	}
	kubelet, err := m.Suite.Builder.Kubelet(ctx, r, r.Stock(), "stock "+r.Base, "")
	if err != nil {
		return nil, err
	}
	rounds := [][]contract.Spec{specs}
	if want == contract.Green { // most fixes are still needed, and one quick spec shows that
		rounds = [][]contract.Spec{specs[:1], specs[1:]}
	}
	for _, round := range rounds {
		batch := &node.Batch{Label: r.Base, Kubelet: kubelet, Specs: round}
		if err := m.Suite.Run(ctx, r.Branch, m.LogDir, batch); err != nil {
			return nil, err
		}
		for _, spec := range round {
			if result := batch.Results[spec.Name]; result.Outcome != want {
				return &result, nil
			}
		}
	}
	return nil, nil
}

// specs lists the fix's node proofs, the slow ones last. There is at least one.
func (m Move) specs(ctx context.Context) ([]contract.Spec, error) {
	all, err := m.Suite.Specs(ctx)
	if err != nil {
		return nil, err
	}
	var quick, slow []contract.Spec
	labels := m.Fix.NodeProofs()
	unmatched := slices.Clone(labels)
	for _, spec := range all {
		has := func(label string) bool { return slices.Contains(spec.Labels, label) }
		if spec.Kind != contract.Proof || !slices.ContainsFunc(labels, has) || node.Unsuited(spec, m.New.Branch, node.Filter{VM: m.Suite.Host.VM}) != "" {
			continue
		}
		if unmatched = slices.DeleteFunc(unmatched, has); spec.Slow {
			slow = append(slow, spec)
		} else {
			quick = append(quick, spec)
		}
	}
	if len(unmatched) > 0 {
		return nil, fmt.Errorf("no proof in e2e_node/ for %s has the label %s", m.New.Name, unmatched[0])
	}
	return append(quick, slow...), nil
}
