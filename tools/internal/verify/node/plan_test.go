package node

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

func TestRoles(t *testing.T) {
	b := &series.Branch{Name: "1.27", Entries: []*series.Entry{series.NewEntry("ours", &patch.Patch{Header: patch.Header{Body: "Proof-E2E: label"}})}}
	b.Omitted = map[string]series.Omission{"merged": {Status: series.Upstream}, "absent": {Status: series.NotAffected, Reason: "why"}}
	proof := contract.Spec{Kind: contract.Proof, Fix: "ours", Labels: []string{"label"}}
	for _, c := range []struct {
		spec   contract.Spec
		as     contract.Kind // empty if it is skipped
		proves int
		skip   string
	}{
		{proof, contract.Proof, 1, ""},
		{contract.Spec{Kind: contract.Proof, Fix: "ours"}, "", 0, "no Proof-E2E trailer"},
		{contract.Spec{Kind: contract.Proof, Fix: "merged"}, contract.Guard, 0, ""},
		{contract.Spec{Kind: contract.Proof, Fix: "absent"}, "", 0, "not affected: why"},
		{contract.Spec{Kind: contract.Feature, Fix: "ours"}, contract.Feature, 0, ""},
		{contract.Spec{Kind: contract.Feature, Fix: "merged"}, "", 0, "upstream already"},
		{contract.Spec{Kind: contract.Guard, Labels: proof.Labels, Since: 27, Until: 27}, contract.Guard, 0, ""},
		{contract.Spec{Kind: contract.Guard, Since: 28}, "", 0, "1.28 or later"},
		{contract.Spec{Kind: contract.Guard, Until: 26}, "", 0, "1.26 or earlier"},
		{contract.Spec{Kind: contract.Guard, Slow: true}, "", 0, "--skip-slow"},
	} {
		role := Roles([]contract.Spec{c.spec}, b, Filter{SkipSlow: true})[0]
		if role.Skip != "" {
			role.As = ""
		}
		if role.As != c.as || len(role.Proves) != c.proves || !strings.Contains(role.Skip, c.skip) {
			t.Errorf("got %+v, want %+v", role, c)
		}
	}
	if roles := Roles([]contract.Spec{proof, {Name: "a label"}, {Name: "other"}}, b, Filter{Focus: regexp.MustCompile("label")}); len(roles) != 2 {
		t.Errorf("in focus: %+v", roles)
	}
}

func TestAGuestServesWhatItHas(t *testing.T) {
	v1, v2 := &series.Branch{Name: "1.20"}, &series.Branch{Name: "1.20"}
	v1.Needs.Cgroup = series.CgroupV1
	for _, c := range []struct {
		spec   contract.Spec
		branch *series.Branch
		want   string
	}{
		{contract.Spec{NUMANodes: 2}, v2, ""},
		{contract.Spec{NUMANodes: 4}, v2, "it needs 4 NUMA nodes, and the node has 2"},
		{contract.Spec{From: 18}, v1, ""},
		{contract.Spec{From: 18}, v2, "it upgrades from 1.18, which needs cgroup v1"},
	} {
		if got := Unsuited(c.spec, c.branch, Filter{VM: true}); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.spec, got, c.want)
		}
	}
}

func TestEveryDefectOfTheBranchIsInTheTable(t *testing.T) {
	b := &series.Branch{}
	for fix, trailer := range map[string]string{
		"red": "Proof-E2E: red", "green": "Proof-E2E: green", "stuck": "Proof-E2E: stuck", "slow": "Proof-E2E: slow",
		"unit": "Proof-Unit: ./pkg TestX", "vendors": "",
	} {
		b.Entries = append(b.Entries, series.NewEntry(fix, &patch.Patch{Header: patch.Header{Body: trailer}}))
	}
	var s Survey
	s.note("red", contract.Result{Outcome: contract.Error})
	s.note("red", contract.Result{Outcome: contract.Red, Message: "seen"})
	s.note("red", contract.Result{Outcome: contract.Green})
	s.note("green", contract.Result{Outcome: contract.Green})
	s.note("stuck", contract.Result{Outcome: contract.Error})
	s.noteUntested(b)
	got := map[string]string{}
	for _, d := range s.Defects {
		got[d.Fix] = d.Finding + ": " + d.Symptom + d.Reason
	}
	want := map[string]string{
		"red": "present: seen", "green": "absent: ", "stuck": "unknown: its spec did not run to the end",
		"slow": "unknown: its specs were skipped", "unit": "unknown: it has only a unit proof, which needs the source",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestShardRunsEverySpecOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var batches []*Batch
		var want, got []string
		for i := range random.IntN(4) {
			b := &Batch{Label: fmt.Sprint(i)}
			for j := range random.IntN(9) {
				b.Specs = append(b.Specs, contract.Spec{Name: fmt.Sprint(j), Slow: random.IntN(4) == 0})
				want = append(want, fmt.Sprint(i, j))
			}
			batches = append(batches, b)
		}
		jobs := 1 + random.IntN(8)
		parts := shard(batches, jobs)
		for _, p := range parts {
			if len(p.names) == 0 {
				t.Fatal("a node has no spec")
			}
			for _, name := range p.names {
				got = append(got, p.batch.Label+" "+name)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) || len(batches) == 1 && len(parts) != min(jobs, len(want)) {
			t.Fatalf("%d jobs: %d parts run %q, want %q", jobs, len(parts), got, want)
		}
	}
}
