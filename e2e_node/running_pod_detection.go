package e2e_node

import (
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a pod survives a kubelet restart", suite.Proof("running-pod-detection"), func() {
	var n *node.Node
	var plugin *deviceplugin.Plugin
	ginkgo.BeforeEach(func() {
		n = suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin = n.StartPlugin(gpu, deviceplugin.Devices(2))
	})

	ginkgo.It("when a finished init container holds a device", func() {
		pod := n.RunPod("trainer", node.InitContainer("warm-up", node.Devices(gpu, 1)), node.Devices(gpu, 1))
		keepsDeviceAcrossRestart(n, plugin, pod)
	})

	ginkgo.It("when a crash-looping container holds a device", func() {
		pod := n.RunPod("trainer", node.Devices(gpu, 1))
		trainer := pod.Main()
		before := trainer.View().Devices[gpu]
		trainer.Crash()
		n.Until("the container to be in back-off", func() bool {
			// The first restart comes at once, and the second after ten seconds.
			status := trainer.Status()
			return status.RestartCount > 0 && status.State.Running == nil
		})

		ginkgo.By("restarting the kubelet between two of the container's attempts")
		plugin.HoldBack()
		n.KillKubelet()
		trainer.Mend()
		n.RestartKubelet()
		n.Settle()
		suite.Symptom(pod.Failure())

		ginkgo.By("letting the plugin register: the container runs again, on its device")
		plugin.Release()
		suite.Symptom(pod.Starts())
		after := trainer.View().Devices[gpu]
		suite.SymptomIf(!slices.Equal(after, before), "devices went from %v to %v", before, after)
	})
})
