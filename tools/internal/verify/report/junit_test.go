package report

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
)

func TestJUnit(t *testing.T) {
	const markup = `<b a="1">&]]>`
	r := New("1.30", "v1.30.0")
	for _, verdict := range []Verdict{Proven, Broken, Unneeded, Error} {
		runs := map[Side]contract.Result{Stock: {Outcome: contract.Red, Message: markup + "\x1b[0m\x00"}}
		r.Proofs = append(r.Proofs, &Test{Fix: "fix", Name: markup, Verdict: verdict, Runs: runs})
	}
	r.Guards, r.Unproven, r.Skipped = []*Test{{Verdict: Passed}}, []string{"own"}, []Skip{{Name: "slow", Reason: "why"}}
	data, err := r.junit()
	if err != nil {
		t.Fatal(err)
	}
	var got junitSuites
	if err := xml.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	s := got.Suite
	if s.Tests != 7 || len(s.Cases) != 7 || s.Failures != 2 || s.Errors != 1 || s.Skipped != 2 {
		t.Fatalf("wrong counts in\n%s", data)
	}
	if c := s.Cases[0]; c.Failure != nil || c.Name != markup || !strings.Contains(c.Output, "stock: red "+markup) {
		t.Errorf("the proven case is %+v", c)
	}
	if s.Cases[2].Failure.Message != "unneeded" || s.Cases[3].Error == nil || s.Cases[6].Skipped.Message != "why" {
		t.Errorf("wrong cases in\n%s", data)
	}
}
