package e2e_node

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a kubelet that starts without its device checkpoint", suite.Proof("device-checkpoint-missing"), func() {
	ginkgo.It("keeps the running pods, and starts no new pod without its device", func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(4))
		trainer := n.RunPod("trainer", node.Devices(gpu, 1))
		before := trainer.Main().View()

		plugin.HoldBack()
		n.DeleteDeviceCheckpoint()
		n.RestartKubelet()
		n.Settle()
		heldBackWithoutPlugin(n, n.CreatePod("early", node.Devices(gpu, 1)), "")
		suite.Symptom(trainer.Failure())
		suite.Symptom(trainer.Main().Undisturbed(before))

		ginkgo.By("letting the plugin register")
		plugin.Release()
		n.AwaitCheckpointed(plugin, nil)
		startsWithOneDevice(n.CreatePod("late", node.Devices(gpu, 1)))
		suite.Symptom(trainer.Main().Undisturbed(before))
	})

	ginkgo.It("and with nothing but the Node to go by starts a pod only when it can have a device", func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		trainer := n.RunPod("trainer", node.Devices(gpu, 1))
		instance := trainer.Main().View().Instance

		n.DeleteDeviceState()
		rebootWithout(n, plugin)
		rejected := heldBackWithoutPlugin(n, trainer, instance)
		suite.SymptomIf(rejected, "a pod that was on the node before was rejected")

		ginkgo.By("letting the plugin register")
		plugin.Release()
		n.AwaitCheckpointed(plugin, nil)
		trainer.Annotate("example.com/sync", "now")
		startsWithOneDevice(trainer)
	})
})

var _ = ginkgo.It("a missing device checkpoint holds up no pod that needs no plugin", suite.Guard, func() {
	n := suite.Node()
	sparesPodsWithoutPlugin(n, n.DeleteDeviceCheckpoint)
})
