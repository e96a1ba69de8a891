package e2e_node

import (
	"context"
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// costKubelet has the kubelet's own timers, so that little of its CPU time
// depends on how long a busy machine takes.
var costKubelet = node.Kubelet{
	Flags: []string{"--v=2"},
	Config: map[string]any{
		"maxPods": 120, "syncFrequency": "1m", "nodeStatusUpdateFrequency": "10s", "fileCheckFrequency": "20s",
	},
}

// costs are samples of the kubelet's usage, by the prefix of their figures.
type costs map[string][]node.Usage

// inTurn runs measure for stock and the tested kubelet, rounds times each. Who goes first
// alternates, so that a drift of the machine weighs on both alike.
func inTurn(n *node.Node, rounds int, prepare func(), measure func(side string)) {
	for i := range 2 * rounds {
		prepare()
		if (i+1)/2%2 == 0 {
			n.InstallStock()
			measure("stock")
		} else {
			n.InstallTested()
			measure("tested")
		}
	}
}

// add records the CPU time that the kubelet has used since before, and its peak memory.
func (c costs) add(n *node.Node, name string, before node.Usage) {
	now := n.KubeletUsage()
	c[name] = append(c[name], node.Usage{CPU: now.CPU - before.CPU, PeakBytes: now.PeakBytes})
}

func (c costs) publish() {
	for name, samples := range c {
		var seconds, bytes []float64
		for _, sample := range samples {
			seconds, bytes = append(seconds, sample.CPU.Seconds()), append(bytes, float64(sample.PeakBytes))
		}
		suite.Figure(name+"_cpu_seconds", median(seconds))
		suite.Figure(name+"_peak_bytes", median(bytes))
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// These specs only measure. "make bench" holds their figures against the targets.
var _ = ginkgo.Describe("the kubelet's cost is measured", suite.Guard, suite.Bench, suite.WithStock, suite.Since(34), func() {
	// start gives a fresh kubelet a plugin. The Node's status is too slow to wait for.
	start := func(n *node.Node, devices int) {
		n.StartKubelet(costKubelet)
		n.NewPlugin(gpu, deviceplugin.Devices(devices)).Start()
		n.Until("the kubelet to have the devices", func() bool { return len(n.AllocatableResources().Devices) > 0 })
		n.Settle()
	}

	ginkgo.It("with 110 pods", suite.Slow, func() {
		const podCount, admissions, restarts = 110, 2, 7
		n, measured := suite.Node(), costs{}
		var pods []*node.Pod
		inTurn(n, admissions, n.Reset, func(side string) {
			start(n, podCount)
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			watch, before := n.Watch(ctx), n.KubeletUsage()
			pods = nil
			for i := range podCount {
				pods = append(pods, n.CreatePod(fmt.Sprintf("pod-%d", i), node.Devices(gpu, 1)))
			}
			for _, pod := range pods {
				n.Until("pod "+pod.Name+" to run", func() bool {
					object := watch.Pod(pod.Name)
					return object != nil && object.Status.Phase == v1.PodRunning
				})
			}
			measured.add(n, "admit_110_pods_"+side, before)
		})
		inTurn(n, restarts, n.KillKubelet, func(side string) {
			n.StartKubelet(costKubelet)
			n.Settle()
			measured.add(n, "restart_110_pods_"+side, node.Usage{})
		})
		for _, pod := range pods { // a kubelet that has killed them has had less to do
			pod.Main().View()
		}
		measured.publish()
	})

	for _, count := range []int{1200, 12000} {
		ginkgo.It(fmt.Sprintf("with %d devices", count), func() {
			const rounds, podsPerRound = 2, 5
			n, measured := suite.Node(), costs{}
			inTurn(n, rounds, n.Reset, func(side string) {
				start(n, count)
				for i := range podsPerRound {
					before := n.KubeletUsage()
					// The init container hands its devices on, which is the most work.
					pod := n.CreatePod(fmt.Sprintf("pod-%d", i), node.InitContainer("load", node.Devices(gpu, count)), node.Devices(gpu, count))
					n.Until("pod "+pod.Name+" to start", pod.Main().Running)
					measured.add(n, fmt.Sprintf("admit_%d_devices_%s", count, side), before)
					pod.Remove()
				}
			})
			measured.publish()
		})
	}
})
