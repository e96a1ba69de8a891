package e2e_node

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a pod that asks for 0 devices starts while none is healthy", suite.Proof("zero-device-request"), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	plugin.SetHealthy(false)
	n.AwaitPlugin(plugin)

	pod := n.CreatePod("web", node.Devices(gpu, 0))
	suite.Symptom(pod.Starts())
	suite.SymptomIf(len(eventsOf(pod, reasonWaiting)) > 0, "the pod waited for devices")
})
