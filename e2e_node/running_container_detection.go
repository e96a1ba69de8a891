package e2e_node

import (
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a running device pod survives a kubelet restart", suite.Proof("running-container-detection"), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
	pod := n.RunPod("trainer", node.Devices(gpu, 1))
	keepsDeviceAcrossRestart(n, plugin, pod)
})

// The other half of the fix: it must not mistake a reboot for a restart.
var _ = ginkgo.It("after a reboot a device pod does not run without its plugin", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	pod := n.RunPod("trainer", node.Devices(gpu, 1))
	before := pod.Main().LastStart()
	staysDown := func() {
		suite.SymptomIf(pod.Main().LastStart().Instance != before.Instance, "the pod started with no device plugin")
	}

	plugin.HoldBack()
	n.Reboot()
	n.Settle()
	n.Until("the pod to fail or to wait", func() bool {
		staysDown()
		phase := pod.Status().Phase
		return phase == v1.PodFailed || phase == v1.PodPending
	})
	suite.Watch(2*time.Second, staysDown)
})

// keepsDeviceAcrossRestart restarts the kubelet under a pod that has one of the plugin's two devices.
func keepsDeviceAcrossRestart(n *node.Node, plugin *deviceplugin.Plugin, pod *node.Pod) {
	before := pod.Main().View()

	ginkgo.By("restarting the kubelet, which admits the pod again before the plugin is back")
	plugin.HoldBack()
	n.RestartKubelet()
	n.Settle()
	suite.Symptom(pod.Failure())
	suite.Symptom(pod.Main().Undisturbed(before))

	ginkgo.By("letting the plugin register: the pod's device is still its own")
	plugin.Release()
	n.AwaitPlugin(plugin)
	other := n.RunPod("other", node.Devices(gpu, 1)).Main().View().Devices[gpu]
	suite.SymptomIf(slices.Equal(other, before.Devices[gpu]), "two pods have device %v", other)
	suite.Symptom(pod.Main().Undisturbed(before))
}
