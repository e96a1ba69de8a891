package e2e_node

import (
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// kubernetes/kubernetes#121994
var _ = ginkgo.It("the end of a plugin's old instance leaves the new one's devices on offer", suite.Guard, suite.Since(37), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	old := n.StartPlugin(gpu, deviceplugin.Devices(1))
	successor := n.StartPlugin(gpu, deviceplugin.Devices(2))
	successor.HoldBack() // like a vendor's plugin, it registers again only with a new kubelet

	old.Kill()
	suite.Watch(5*time.Second, func() {
		offered := n.Allocatable(gpu)
		suite.SymptomIf(offered != 2, "the node offers %d of the new instance's 2 devices", offered)
	})
	suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 2)).Starts())
})
