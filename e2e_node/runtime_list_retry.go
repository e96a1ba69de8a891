package e2e_node

import (
	"net"
	"slices"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a device pod survives a kubelet restart while the runtime fails its lists", suite.Proof("runtime-list-retry"), suite.Since(27), func() {
	n := suite.Node()
	proxy := n.StartRuntimeProxy()
	ginkgo.DeferCleanup(proxy.Stop)
	kubelet := node.Kubelet{Config: map[string]any{"containerRuntimeEndpoint": proxy.Endpoint()}}
	n.StartKubelet(kubelet)
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	pod := n.RunPod("trainer", node.Devices(gpu, 1))
	before := pod.Main().View()

	ginkgo.By("restarting the kubelet on a runtime that is ready, but fails its lists")
	plugin.HoldBack()
	n.KillKubelet()
	proxy.FailLists()
	n.LaunchKubelet(kubelet)
	n.Until("the kubelet to go on without the lists, to insist or to give up", func() bool {
		// One that does not retry asks up to three times, once for each manager.
		return deviceManagerServes() || proxy.RefusedStartupLists() > 3 || !n.KubeletAlive()
	})

	ginkgo.By("letting the runtime recover")
	proxy.MendLists()
	if n.KubeletStarts() != nil {
		n.RestartKubelet() // as its service manager would
	}
	n.Settle()
	suite.Symptom(pod.Failure())
	suite.Symptom(pod.Main().Undisturbed(before))

	// A kubelet that lets pods wait for their plugin must not mistake this one for a new pod.
	suite.SymptomIf(pod.Status().Reason != "", "the running pod is held back: %s", pod.Status().Reason)
})

// The 1.27 kubelet needs no such care: it posts NotReady while it waits for the lists.
var _ = ginkgo.It("the node's lease is not renewed until the runtime answers its lists", suite.Feature("runtime-list-retry"), suite.Since(32), func() {
	n := suite.Node()
	proxy := n.StartRuntimeProxy()
	ginkgo.DeferCleanup(proxy.Stop)
	kubelet := node.Kubelet{Config: map[string]any{"containerRuntimeEndpoint": proxy.Endpoint()}}

	// An earlier spec may have left a Lease. A kubelet renews it, or makes one, as it starts.
	before := n.LeaseRenewal()
	proxy.FailLists()
	n.LaunchKubelet(kubelet)
	n.Until("the kubelet to insist on the lists", func() bool { return proxy.RefusedStartupLists() > 3 })
	suite.SymptomIf(n.LeaseRenewal() != before, "a kubelet that cannot start renewed the node's lease")

	ginkgo.By("letting the runtime recover")
	proxy.MendLists()
	n.Until("the lease to be renewed", func() bool { return n.LeaseRenewal() != before })
})

var _ = ginkgo.It("the node is not ready while the runtime fails its lists", suite.Feature("runtime-list-retry"), suite.Since(27), suite.Until(27), func() {
	n := suite.Node()
	proxy := n.StartRuntimeProxy()
	ginkgo.DeferCleanup(proxy.Stop)
	kubelet := node.Kubelet{Config: map[string]any{"containerRuntimeEndpoint": proxy.Endpoint()}}
	n.StartKubelet(kubelet)

	n.KillKubelet()
	proxy.FailLists()
	n.LaunchKubelet(kubelet)
	n.Until("the kubelet to insist on the lists, and to report the node not ready", func() bool {
		return proxy.RefusedStartupLists() > 3 && slices.ContainsFunc(n.Status().Conditions, func(c v1.NodeCondition) bool {
			return c.Type == v1.NodeReady && c.Status == v1.ConditionFalse
		})
	})
})

// Stock 1.27.3 kills a device pod at every restart.
var _ = ginkgo.It("a device pod survives a kubelet restart while the runtime is down", suite.Guard, suite.Since(28), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	pod := n.RunPod("trainer", node.Devices(gpu, 1))
	before := pod.Main().View()

	plugin.HoldBack()
	n.KillKubelet()
	n.StopRuntime()
	n.LaunchKubelet(node.Kubelet{})
	n.Until("the kubelet to give up on the runtime", func() bool { return !n.KubeletAlive() })

	ginkgo.By("bringing the runtime back, and then the kubelet, as its service manager would")
	n.StartRuntime()
	n.RestartKubelet()
	n.Settle()
	suite.Symptom(pod.Failure())
	suite.Symptom(pod.Main().Undisturbed(before))
})

// deviceManagerServes reports whether the last of the resource managers has started.
func deviceManagerServes() bool {
	conn, err := net.Dial("unix", node.DevicePluginDir+"/kubelet.sock")
	if err == nil {
		_ = conn.Close() // nothing was written
	}
	return err == nil
}
