package e2e_node

import (
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("the kubelet survives a device that leaves the plugin's list during Allocate",
	suite.Proof("device-vanished-panic"), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))

		ginkgo.By("blocking a pod's admission in the plugin")
		gate := plugin.Block(deviceplugin.Allocate)
		pod := n.CreatePod("trainer", node.Devices(gpu, 1))
		n.Until("the kubelet to call Allocate", gate.Reached)

		ginkgo.By("taking the chosen device off the list")
		plugin.SetDevices(slices.DeleteFunc(deviceplugin.Devices(2), func(device deviceplugin.Device) bool {
			return slices.Contains(gate.Devices(), device.ID)
		}))
		n.Until("the node to have one device", func() bool { return n.Allocatable(gpu) == 1 })

		ginkgo.By("letting the plugin answer")
		gate.Release()
		suite.Symptom(pod.Starts())
		seen := pod.Main().View().Devices[gpu]
		suite.SymptomIf(!slices.Equal(seen, gate.Devices()), "the pod has devices %v, and the plugin allocated %v", seen, gate.Devices())
	})
