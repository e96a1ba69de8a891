package e2e_node

import (
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("the kubelet survives a pod-resources List during GetPreferredAllocation",
	suite.Proof("device-allocation-race"), suite.Since(20), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))

		ginkgo.By("deleting the resource's only holder, which is slow to exit")
		leaving := slowlyLeavingHolder(n)

		ginkgo.By("blocking the next pod's admission in the plugin")
		gate := plugin.Block(deviceplugin.GetPreferredAllocation)
		arriving := n.CreatePod("arriving", node.Devices(gpu, 1))
		n.Until("the kubelet to call GetPreferredAllocation", gate.Reached)

		ginkgo.By("letting the holder exit, and listing until the kubelet has collected its device")
		leaving.Main().ReleaseExit()
		n.Until("the holder's device to be collected", func() bool { return len(leaving.ListedDevices(gpu)) == 0 })

		ginkgo.By("letting the plugin answer")
		gate.Release()
		suite.Symptom(arriving.Starts())
		seen, listed := arriving.Main().View().Devices[gpu], arriving.ListedDevices(gpu)
		suite.SymptomIf(len(seen) != 1 || !slices.Equal(seen, listed), "the pod has devices %v, and pod-resources lists %v", seen, listed)
	})

// slowlyLeavingHolder runs a pod with one device and deletes it. The pod exits on ReleaseExit.
func slowlyLeavingHolder(n *node.Node) *node.Pod {
	leaving := n.RunPod("leaving", node.Devices(gpu, 1))
	leaving.Main().HoldExit()
	leaving.Delete()
	n.Until("the holder to get SIGTERM", func() bool { return leaving.Main().View().Terminating })
	// The sync loop is about to be blocked. An old kubelet records the exit
	// only if a sync of the pod is queued by then.
	leaving.Annotate("example.com/sync", "again")
	return leaving
}
