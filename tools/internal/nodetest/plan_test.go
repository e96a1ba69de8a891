package nodetest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/series"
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
