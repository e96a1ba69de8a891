package cli

import (
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
)

func TestSoakReplay(t *testing.T) {
	soak := contract.Soak{Seed: 7, Steps: 50}
	for _, test := range []struct {
		flags  soakFlags
		played int
		want   string
	}{
		{soakFlags{Soak: soak, stock: true}, 12, "kubequilt soak 1.37 --stock --seed 7 --steps 12"},
		{soakFlags{Soak: soak}, 53, "kubequilt soak 1.37 --seed 7 --steps 50"}, // a closing step
		{soakFlags{Soak: soak, kubelet: "kubelet", sudo: true}, 0, "kubequilt soak 1.37 --kubelet '/my dir/kubelet' --sudo --seed 7 --steps 1"},
	} {
		if got := test.flags.replay("1.37", "/my dir/kubelet", test.played); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestSoakErrorIsNoVerdict(t *testing.T) {
	report := soakReport{SoakResult: contract.SoakResult{Outcome: contract.Error, Message: "etcd ended"}}
	var out text
	report.describe(&out)
	if report.failure() == nil || strings.Contains(out.String(), "invariant") || !strings.Contains(out.String(), "etcd ended") {
		t.Errorf("an error reads %v:\n%s", report.failure(), out.String())
	}
}
