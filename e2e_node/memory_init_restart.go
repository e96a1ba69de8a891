package e2e_node

import (
	"strconv"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a finished init container takes no memory", suite.Proof("memory-init-restart"), suite.Since(22), func() {
	var n *node.Node
	ginkgo.BeforeEach(func() { n = suite.Node() })

	// share asks for a part of the node's memory. The containers never touch it.
	share := func(percent int) node.Resources {
		const mebibyte = 1 << 20
		return node.Guaranteed("100m", strconv.Itoa(n.Allocatable("memory")/mebibyte*percent/100)+"Mi")
	}

	ginkgo.It("so its pod survives a kubelet restart on a full node", func() {
		// With a topology policy, the hints are asked for as well.
		n.StartKubelet(node.Kubelet{MemoryPolicy: "Static", TopologyPolicy: "restricted"})
		pod := n.RunPod("database", node.InitContainer("restore", share(60)), share(60))
		before := pod.Main().View()

		n.RestartKubelet()
		n.Settle()
		suite.Symptom(pod.Failure())
		suite.Symptom(pod.Main().Undisturbed(before))
	})

	ginkgo.It("so the next pod fits after a kubelet restart", func() {
		n.StartKubelet(node.Kubelet{MemoryPolicy: "Static"})
		part := share(22) // four fit, and five do not
		n.RunPod("database", node.InitContainer("restore", part), part)

		n.RestartKubelet()
		n.Settle()
		next := n.CreatePod("next", part, node.ExtraContainer("second", part), node.ExtraContainer("third", part))
		suite.Symptom(next.Starts())
	})

	ginkgo.It("but runs again after a reboot, on its pod's", func() {
		n.StartKubelet(node.Kubelet{MemoryPolicy: "Static"})
		pod := n.RunPod("database", node.InitContainer("restore", share(60)), share(60))
		restore := pod.Container("restore")
		before := restore.LastStart()

		n.Reboot()
		suite.Symptom(pod.Starts())
		after, want := restore.LastStart(), pod.Main().View().MemoryNodes
		suite.SymptomIf(after.Instance == before.Instance, "the init container did not run again")
		suite.SymptomIf(after.MemoryNodes != want, "the init container ran on memory nodes %s, and its pod has %s", after.MemoryNodes, want)
	})
})
