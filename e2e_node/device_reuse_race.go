package e2e_node

import (
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("the kubelet survives an admission while a pod worker allocates devices",
	suite.Proof("device-reuse-race"), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})

		// A pod worker allocates only for a container that has no devices on record.
		ginkgo.By("running a pod before the kubelet has heard of its resource")
		early := n.RunPod("early", node.Devices(gpu, 1))
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))

		ginkgo.By("blocking the restart of its container in the plugin")
		gate := plugin.Block(deviceplugin.Allocate)
		early.Main().Exit(1)
		n.Until("the kubelet to call Allocate", gate.Reached)

		ginkgo.By("admitting another pod, and letting the plugin answer")
		n.RunPod("bystander")
		gate.Release()
		n.Until("the container to start or the kubelet to panic", func() bool { return early.Main().Running() || n.KubeletPanic() != nil })
		suite.Symptom(n.KubeletPanic())
		suite.Symptom(early.Starts())
		seen := early.Main().View().Devices[gpu]
		suite.SymptomIf(!slices.Equal(seen, gate.Devices()), "the pod has devices %v, and the plugin allocated %v", seen, gate.Devices())
	})
