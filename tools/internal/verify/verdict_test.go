package verify

import (
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

// ran is a test with outcomes on stock, control, alone and patched; "-" is no run.
func ran(outcomes string) []*report.Test {
	test := &report.Test{Runs: map[report.Side]contract.Result{}}
	for i, outcome := range strings.Fields(outcomes) {
		if outcome != "-" {
			test.Runs[report.Sides[i]] = contract.Result{Outcome: contract.Outcome(outcome)}
		}
	}
	return []*report.Test{test}
}

func TestVerdicts(t *testing.T) {
	const proven = "red red - green"
	for _, c := range []struct {
		proof, guard string
		want         report.Verdict
	}{
		{proven, "green - - green", report.Proven},
		{"red red green green", "", report.Proven},
		{"green green - green", "", report.Unneeded},
		{"red green - green", "", report.Unneeded},
		{"red red - red", "", report.Broken},
		{"green green - red", "", report.Broken},
		{"red red red green", "", report.Broken},
		{"error red - green", "", report.Error},
		{"red error - red", "", report.Error},
		{"red red - skipped", "", report.Error},
		{proven, "green - - red", report.Broken},
		{proven, "red - - green", report.Error},
		{proven, "- - - error", report.Error},
	} {
		r := &report.Report{Proofs: ran(c.proof), Guards: ran(c.guard)}
		if conclude(r); r.Verdict != c.want || r.Fails(false) != (c.want != report.Proven) {
			t.Errorf("proof %q and guard %q: %s, want %s", c.proof, c.guard, r.Verdict, c.want)
		}
	}
}

func TestKnownDefectMustStayRed(t *testing.T) {
	for outcomes, want := range map[string]report.Verdict{
		"red - - red":     report.Open,
		"red - - green":   report.Unneeded,
		"green - - red":   report.Unneeded,
		"green - - error": report.Error,
	} {
		r := &report.Report{Known: ran(outcomes)}
		if conclude(r); r.Known[0].Verdict != want || r.Fails(true) != (want != report.Open) {
			t.Errorf("%q: %s, and the branch is %s; want %s", outcomes, r.Known[0].Verdict, r.Verdict, want)
		}
	}
}
