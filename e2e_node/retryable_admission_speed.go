package e2e_node

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// These specs only measure. "make bench" holds their figures against the targets.
var _ = ginkgo.Describe("admission is measured", admissionFeature, func() {
	var n *node.Node
	ginkgo.BeforeEach(func() {
		n = suite.Node()
		// The kubelet's own default, since waiting pods are synced too.
		n.StartKubelet(node.Kubelet{Config: map[string]any{"syncFrequency": "1m"}})
	})

	ginkgo.It("from the devices' arrival", suite.Bench, func() {
		const rounds = 5
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(rounds))
		var admissions, starts []float64
		for round := range rounds {
			killPlugin(n, plugin)
			pod := n.CreatePod(fmt.Sprintf("trainer-%d", round), node.Devices(gpu, 1))
			awaitWaiting(n, pod)

			arrived := time.Now()
			plugin.Start()
			startsWith(pod, fmt.Sprintf("dev-%d", round))
			// The kubelet calls Allocate as it admits the pod.
			admissions = append(admissions, plugin.LastCall(deviceplugin.Allocate).Sub(arrived).Seconds())
			starts = append(starts, pod.Main().View().Started.Sub(arrived).Seconds())
		}
		suite.Figure("arrival_to_admission_max_seconds", slices.Max(admissions))
		suite.Figure("arrival_to_start_max_seconds", slices.Max(starts))
	})

	ginkgo.It("for a plain pod, with none and with 20 waiting", suite.Bench, func() {
		const waiterCount, samplesPerBlock = 20, 8
		killPlugin(n, n.StartPlugin(gpu, deviceplugin.Devices(waiterCount)))
		random := rand.New(rand.NewPCG(1, 2))
		seconds := map[int][]float64{}
		// In this order, a drift in the machine's speed affects both sides equally.
		for block, waiting := range []int{0, waiterCount, waiterCount, 0} {
			var waiters, plain []*node.Pod
			for i := range waiting {
				waiters = append(waiters, n.CreatePod(fmt.Sprintf("waiter-%d-%d", block, i), node.Devices(gpu, 1)))
			}
			awaitWaiting(n, waiters...)
			for i := range 1 + samplesPerBlock {
				// The pause keeps the samples out of step with the kubelet's loops.
				time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
				created := time.Now()
				pod := n.CreatePod(fmt.Sprintf("plain-%d-%d", block, i))
				plain = append(plain, pod)
				// The container's own clock: its status follows only at the next relist.
				n.Until("pod "+pod.Name+" to start", pod.Main().Running)
				if i > 0 { // the first shares the machine with the block's set-up
					seconds[waiting] = append(seconds[waiting], pod.Main().View().Started.Sub(created).Seconds())
				}
			}
			awaitWaiting(n, waiters...)
			removeAll(n, slices.Concat(waiters, plain))
		}
		suite.Figure("plain_start_samples", float64(len(seconds[0])))
		suite.Figure("plain_start_none_waiting_mean_seconds", mean(seconds[0]))
		suite.Figure("plain_start_20_waiting_mean_seconds", mean(seconds[waiterCount]))
	})
})

func removeAll(n *node.Node, pods []*node.Pod) {
	for _, pod := range pods {
		pod.Delete()
	}
	for _, pod := range pods {
		n.Until("pod "+pod.Name+" to be gone", func() bool { return pod.Object() == nil })
	}
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
