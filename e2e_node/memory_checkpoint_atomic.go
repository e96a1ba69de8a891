package e2e_node

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a kubelet killed after the first write of a memory allocation starts again", suite.Proof("memory-checkpoint-atomic"), func() {
	n := suite.Node()
	options := node.Kubelet{MemoryPolicy: "Static"}
	n.StartKubelet(options)
	n.RunPod("warm")
	pod := n.KillAfterOneWrite("memory_manager_state", func() *node.Pod { return n.CreatePod("pinned", node.Guaranteed("100m", "128Mi")) })
	n.LaunchKubelet(options)
	suite.Symptom(n.KubeletStarts())
	suite.Symptom(pod.Starts())
})
