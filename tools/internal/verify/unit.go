package verify

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
	"github.com/kubequilt/kubequilt/tools/internal/verify/unit"
)

// unitTest is a unit proof, and the trees that it runs on.
type unitTest struct {
	*report.Test
	proof series.UnitProof
	files unit.ProofFiles
	sides map[report.Side]*subject
}

// lacksFix reports whether the test faces s as a tree without its fix, to which its files must be added.
func (t *unitTest) lacksFix(s *subject) bool {
	return t.sides[report.Stock] == s || t.sides[report.Control] == s
}

func (v *verifier) unitProofs(ctx context.Context) error {
	tests, err := v.planUnitTests()
	if err != nil {
		return err
	}
	prover := &unitProver{verifier: v, tests: tests, failedTogether: map[string]bool{}}
	for _, t := range tests {
		results := map[*subject]contract.Result{}
		for _, side := range report.Sides {
			s := t.sides[side]
			if s == nil {
				continue
			}
			if _, ran := results[s]; !ran {
				if results[s], err = prover.prove(ctx, t, s); err != nil {
					return err
				}
				v.suite.Builder.Log.Printf("  %-5s on %s: %s", results[s].Outcome, s.Label, t.proof.Test)
			}
			t.Runs[side] = results[s]
		}
		v.report.Proofs = append(v.report.Proofs, t.Test)
	}
	return nil
}

func (v *verifier) planUnitTests() (tests []*unitTest, err error) {
	withFix := v.release.Stock()
	for _, e := range v.release.Entries {
		if err := v.release.Push(withFix, e); err != nil {
			return nil, err
		}
		if !slices.Contains(v.fixes, e) {
			continue
		}
		for _, proof := range e.UnitProofs() {
			t := &unitTest{proof: proof, Test: &report.Test{Fix: e.Fix, Kind: report.Unit, Name: proof.String(), Runs: map[report.Side]contract.Result{}}}
			if t.sides, err = v.sides(e); err != nil {
				return nil, err
			}
			if t.files, err = unit.ReadProofFiles(withFix, e, proof.Dir); err != nil {
				return nil, err
			}
			tests = append(tests, t)
		}
	}
	return tests, nil
}

// unitProver runs unit proofs with as few test binaries as it can, since linking one takes longer than running it.
type unitProver struct {
	*verifier
	tests []*unitTest
	// failedTogether has the digests of the trees whose proofs do not compile side by side.
	failedTogether map[string]bool
}

func (p *unitProver) prove(ctx context.Context, t *unitTest, s *subject) (contract.Result, error) {
	runner := unit.Runner{Builder: p.suite.Builder, Release: p.release}
	logFile := filepath.Join(p.logDir(), s.Label, t.Fix+"."+t.proof.Test+".log")
	if !t.lacksFix(s) {
		return runner.Prove(ctx, s.tree, s.Label, t.proof, logFile)
	}
	alone, together := t.files.AddTo(s.tree), p.withNeighbours(t, s)
	if digest := together.Digest(); digest != alone.Digest() && !p.failedTogether[digest] {
		_, err := runner.Builder.Tests(ctx, p.release, together, s.Label, t.proof.Dir, false)
		if _, failed := errors.AsType[*build.CompileError](err); failed {
			p.failedTogether[digest] = true
		} else if result, err := runner.Prove(ctx, together, s.Label, t.proof, logFile); err != nil || result.Outcome == contract.Red {
			return result, err
		}
	}
	// Any outcome but red fails the fix, so no other fix's files may have a part in it.
	return runner.Prove(ctx, alone, s.Label, t.proof, logFile)
}

// withNeighbours is s with the files of t, and of the other proofs of its package that face s and can share a binary.
func (p *unitProver) withNeighbours(t *unitTest, s *subject) *patch.Tree {
	neighbours := slices.DeleteFunc(slices.Clone(p.tests), func(other *unitTest) bool {
		return other.proof.Dir != t.proof.Dir || !other.lacksFix(s)
	})
	independent := func(a *unitTest) bool {
		return !a.files.AffectOtherTests() && !slices.ContainsFunc(neighbours, func(b *unitTest) bool {
			return b.Fix != a.Fix && a.files.Need(b.files, a.proof.Test)
		})
	}
	tree := t.files.AddTo(s.tree)
	if !independent(t) {
		return tree
	}
	for _, other := range neighbours {
		if independent(other) {
			tree = other.files.AddTo(tree)
		}
	}
	return tree
}
