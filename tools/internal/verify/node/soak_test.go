package node

import (
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
)

func TestSoakReplay(t *testing.T) {
	branch := &series.Branch{Name: "1.37"}
	for _, test := range []struct {
		target Target
		sudo   bool
		played int
		want   string
	}{
		{Target{Branch: branch, Stock: true}, false, 12, "kubequilt soak 1.37 --stock --seed 7 --steps 12"},
		{Target{Branch: branch}, false, 53, "kubequilt soak 1.37 --seed 7 --steps 50"}, // a closing step
		{Target{Branch: branch, Given: "/my dir/kubelet"}, true, 0, "kubequilt soak 1.37 --kubelet '/my dir/kubelet' --sudo --seed 7 --steps 1"},
	} {
		suite := &Suite{Host: host.Host{Sudo: test.sudo}}
		if got := suite.replay(test.target, contract.Soak{Seed: 7, Steps: 50}, test.played); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
