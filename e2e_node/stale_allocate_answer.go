package e2e_node

import (
	"errors"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("after a reboot a container gets the plugin's new answer for its device", suite.Proof("stale-allocate-answer"), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	pod := n.RunPod("router", node.Devices(gpu, 1))

	plugin.SetPathPrefix("second-boot/")
	rebootPluginFirst(n, plugin)
	startsWith(pod, "second-boot/dev-0")

	ginkgo.By("restarting the kubelet and the container, for which the plugin must not be asked")
	plugin.SetPathPrefix("asked-again/")
	n.RestartKubelet()
	n.AwaitPlugin(plugin)
	pod.Main().Restart()
	startsWith(pod, "second-boot/dev-0")
})

var _ = ginkgo.It("a pod starts after a reboot though its plugin refuses to allocate again", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	pod := n.RunPod("router", node.Devices(gpu, 1))

	plugin.Fail(deviceplugin.Allocate, errors.New("allocated already"))
	rebootPluginFirst(n, plugin)
	startsWith(pod, "dev-0")
})

var _ = ginkgo.It("after a reboot a plugin is not asked about two pods at once", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
	one, other := n.RunPod("one", node.Devices(gpu, 1)), n.RunPod("other", node.Devices(gpu, 1))

	first, second := plugin.Block(deviceplugin.Allocate), plugin.Block(deviceplugin.Allocate)
	rebootPluginFirst(n, plugin)
	n.Until("a call, or a start without one", func() bool { return first.Reached() || one.Main().Running() })
	suite.Watch(5*time.Second, func() { suite.SymptomIf(second.Reached(), "the plugin has two calls to Allocate at once") })
	second.Release()
	first.Release()
	suite.Symptom(one.Starts())
	suite.Symptom(other.Starts())
})

// rebootPluginFirst reboots the node, and keeps the API server from the kubelet until
// the plugin has registered. Even stock then admits the plugin's pods.
func rebootPluginFirst(n *node.Node, plugin *deviceplugin.Plugin) {
	n.PowerCycle()
	startPluginFirst(n, plugin, node.Kubelet{})
}

// startPluginFirst starts a stopped kubelet in the same way.
func startPluginFirst(n *node.Node, plugin *deviceplugin.Plugin, kubelet node.Kubelet) {
	n.Until("the plugin to lose the kubelet", func() bool { return !plugin.Registered() })
	relay := n.StartAPIRelay()
	ginkgo.DeferCleanup(relay.Cut)
	relay.Cut()
	kubelet.Flags = append(kubelet.Flags, relay.Flag())
	n.StartKubelet(kubelet)
	n.Until("the kubelet to have the devices", func() bool { return len(n.AllocatableResources().GetDevices()) > 0 })
	relay.Restore()
}
