package e2e_node

import (
	"errors"
	"slices"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("with a damaged record of pod allocations", suite.Proof("allocation-state-damaged"), func() {
	ginkgo.It("running pods carry on, also one whose resize is pending", func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		n.RunPod("neighbour", memoryShare(n, 50))
		pod := n.RunPod("database", memoryShare(n, 10))
		before := pod.Main().View()
		n.Must(pod.Resize(memoryShare(n, 70)))
		n.Until("the resize to be pending", func() bool {
			return slices.ContainsFunc(pod.Status().Conditions, func(c v1.PodCondition) bool { return c.Type == v1.PodResizePending })
		})

		n.KillKubelet()
		kept := damage(n, "allocated_pods_state", firstHalf)
		n.LaunchKubelet(node.Kubelet{})
		suite.Symptom(n.KubeletStarts())
		n.Settle()
		suite.Symptom(pod.Failure())
		suite.Symptom(pod.Main().Undisturbed(before))
		suite.Symptom(kept())
	})

	ginkgo.It("pods come back after a power cut", func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		pod := n.RunPod("database", node.Guaranteed("100m", "128Mi"))

		n.PowerCycle()
		allocatedKept, actuatedKept := damage(n, "allocated_pods_state", zeroed), damage(n, "actuated_pods_state", firstHalf)
		n.LaunchKubelet(node.Kubelet{})
		suite.Symptom(n.KubeletStarts())
		suite.Symptom(pod.Starts())
		suite.Symptom(errors.Join(allocatedKept(), actuatedKept()))
	})
})
