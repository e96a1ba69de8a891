package e2e_node

import (
	"slices"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("with a damaged record of pod allocations", suite.Proof("allocation-state-damaged"), suite.Since(33), func() {
	survivesDamagedAllocations(node.Kubelet{}, "allocated_pods_state", "actuated_pods_state")
})

var _ = ginkgo.Describe("with a damaged record of the alpha resize feature", suite.Proof("allocation-state-damaged"), suite.Since(27), suite.Until(32), func() {
	gate := map[string]any{"featureGates": map[string]bool{"InPlacePodVerticalScaling": true}}
	survivesDamagedAllocations(node.Kubelet{Config: gate}, "pod_status_manager_state")
})

// survivesDamagedAllocations takes the file that records what was granted, and the others that a power cut can damage.
func survivesDamagedAllocations(options node.Kubelet, granted string, others ...string) {
	ginkgo.It("running pods carry on, also one whose resize is pending", func() {
		n := suite.Node()
		n.StartKubelet(options)
		n.RunPod("neighbour", memoryShare(n, 50))
		pod := n.RunPod("database", memoryShare(n, 10))
		before := pod.Main().View()
		n.Must(pod.Resize(memoryShare(n, 70)))
		n.Until("the resize to be pending", func() bool {
			status := pod.Status()
			return status.Resize == "Deferred" || //nolint:staticcheck // up to 1.32 there is no condition
				slices.ContainsFunc(status.Conditions, func(c v1.PodCondition) bool { return c.Type == v1.PodResizePending })
		})

		n.KillKubelet()
		kept := damage(n, granted, firstHalf)
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		n.Settle()
		suite.Symptom(pod.Failure())
		suite.Symptom(pod.Main().Undisturbed(before))
		suite.Symptom(kept())
	})

	ginkgo.It("pods come back after a power cut", func() {
		n := suite.Node()
		n.StartKubelet(options)
		pod := n.RunPod("database", node.Guaranteed("100m", "128Mi"))

		n.PowerCycle()
		checks := []func() error{damage(n, granted, zeroed)}
		for _, name := range others {
			checks = append(checks, damage(n, name, firstHalf))
		}
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		suite.Symptom(pod.Starts())
		for _, kept := range checks {
			suite.Symptom(kept())
		}
	})
}
