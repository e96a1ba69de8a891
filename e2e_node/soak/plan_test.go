package soak

import (
	"slices"
	"testing"
)

const testSeeds, testSteps = 50, 300

func TestPlanFollowsFromTheSeed(t *testing.T) {
	for seed := range uint64(testSeeds) {
		whole := plan(seed, testSteps)
		if !slices.Equal(whole, plan(seed, testSteps)) {
			t.Fatalf("seed %d gives two plans", seed)
		}
		if slices.Equal(whole, plan(seed+1, testSteps)) {
			t.Fatalf("seeds %d and %d give one plan", seed, seed+1)
		}
		for _, count := range []int{1, 17, testSteps - 1} {
			if !slices.Equal(plan(seed, count)[:count], whole[:count]) {
				t.Fatalf("seed %d: the plan of %d steps is no prefix", seed, count)
			}
		}
	}
}

// The test keeps its own books, so that a mistake in the model shows.
func TestEveryStepIsLegal(t *testing.T) {
	for seed := range uint64(testSeeds) {
		kubelet, runtime, plugin, healthy := true, true, true, true
		live, counted := map[string]bool{}, map[string]shape{}
		outage := 0
		steps := plan(seed, testSteps)
		for i, s := range steps {
			need := func(ok bool, what string) {
				if !ok {
					t.Fatalf("seed %d, step %d (%s): %s", seed, i+1, s, what)
				}
			}
			flip := func(flag *bool, to bool) {
				need(*flag != to, "it changes nothing")
				*flag = to
			}
			switch s.kind {
			case createPod:
				need(!live[s.pod], "the name is taken")
				live[s.pod], counted[s.pod] = true, s.shape
			case deletePod, forceDeletePod, crashContainer:
				need(live[s.pod], "no such pod")
				live[s.pod] = s.kind == crashContainer
				if s.kind == forceDeletePod {
					delete(counted, s.pod)
				}
			case killKubelet, startKubelet:
				need(runtime || s.kind == killKubelet, "no runtime")
				flip(&kubelet, s.kind == startKubelet)
			case restartKubelet, rest:
				need(kubelet && runtime, "the node is down")
			case startEarly:
				flip(&runtime, true)
				kubelet = true
			case reboot:
				kubelet, runtime = true, true
			case stopRuntime, startRuntime:
				flip(&runtime, s.kind == startRuntime)
			case killPlugin, startPlugin:
				flip(&plugin, s.kind == startPlugin)
			case sickenDevices, healDevices:
				flip(&healthy, s.kind == healDevices)
			case delayPlugin:
			}
			plugin = plugin && !s.holdBack
			devices, cpus := 0, 0
			for name, asked := range counted {
				devices, cpus = devices+asked.devices(), cpus+asked.cpus
				if s.settles && !live[name] {
					delete(counted, name)
				}
			}
			need(devices <= deviceCount && cpus <= exclusiveCPUs, "the node is overbooked")
			need(!s.settles || kubelet && runtime, "it waits for a node that is down")
			if outage++; kubelet && runtime && plugin && healthy {
				outage = 0
			}
			need(outage <= maxOutage+4, "the outage lasts too long")
		}
		if last := steps[len(steps)-1]; last.shape != everything || !last.settles || outage > 0 {
			t.Fatalf("seed %d ends with %s", seed, last)
		}
	}
}

func TestEverythingOccurs(t *testing.T) {
	for seed := range uint64(testSeeds) {
		seen := map[string]bool{}
		var m model
		for _, s := range plan(seed, 1000) {
			seen[string(s.kind)], seen[s.shape.name] = true, true
			for condition, holds := range map[string]bool{
				" with no kubelet": m.kubeletDown, " with no runtime": m.runtimeDown, " with no plugin": m.pluginAway || s.holdBack,
			} {
				seen[string(s.kind)+condition] = seen[string(s.kind)+condition] || holds
			}
			m.act(s)
		}
		want := []string{
			"create-pod with no kubelet", "create-pod with no runtime", "create-pod with no plugin",
			"delete-pod with no kubelet", "restart-kubelet with no plugin", "reboot with no plugin",
		}
		for _, o := range odds {
			want = append(want, string(o.kind))
		}
		for _, s := range shapes {
			want = append(want, s.name)
		}
		for _, name := range want {
			if !seen[name] {
				t.Errorf("seed %d has no %s", seed, name)
			}
		}
	}
}
