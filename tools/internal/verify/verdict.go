package verify

import (
	"math"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

// judge fills in a test's summary from its runs.
func judge(t *report.Test, isProof bool) {
	t.Stock, t.Control = t.Runs[report.Stock].Outcome, t.Runs[report.Control].Outcome
	t.Alone, t.Patched = t.Runs[report.Alone].Outcome, t.Runs[report.Patched].Outcome
	if t.Stock == contract.Red {
		t.Symptom = t.Runs[report.Stock].Message
	}
	t.Seconds = math.Round(10*(t.Runs[report.Stock].Seconds+t.Runs[report.Patched].Seconds)) / 10

	if t.Verdict = report.Passed; isProof {
		t.Verdict = report.Proven
	}
	for side, run := range t.Runs {
		hasFix := side == report.Patched || side == report.Alone
		switch {
		case run.Outcome != contract.Red && run.Outcome != contract.Green:
			t.Verdict = report.Error
			return // nothing can be concluded from the other sides
		case run.Outcome == contract.Red && hasFix:
			t.Verdict = report.Worse(t.Verdict, report.Broken)
		case run.Outcome == contract.Red && !isProof: // a guard that stock fails guards nothing
			t.Verdict = report.Worse(t.Verdict, report.Error)
		case run.Outcome == contract.Green && isProof && !hasFix:
			t.Verdict = report.Worse(t.Verdict, report.Unneeded)
		}
	}
}

// knownVerdict is open only while a known defect shows on every side, so that the list of them stays true.
func knownVerdict(t *report.Test) report.Verdict {
	verdict := report.Open
	for _, run := range t.Runs {
		switch run.Outcome {
		case contract.Red:
		case contract.Green:
			verdict = report.Worse(verdict, report.Unneeded)
		default:
			verdict = report.Error
		}
	}
	return verdict
}

// conclude judges every test, and the branch by its worst.
func conclude(r *report.Report) {
	r.Verdict = report.Proven
	if len(r.Unproven) > 0 {
		r.Verdict = report.Unproven
	}
	for i, t := range r.Tests() {
		if judge(t, i < len(r.Proofs)); slices.Contains(r.Known, t) {
			t.Verdict = knownVerdict(t)
		}
		r.Verdict = report.Worse(r.Verdict, t.Verdict)
	}
}
