package e2e_node

import (
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// Before 1.20 a plugin cannot prefer devices, so the last pod's choice would be left to chance.
var _ = ginkgo.It("a device stays reserved through a pod-resources List during Allocate",
	suite.Proof("device-reservation-race"), suite.Since(20), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(3))

		ginkgo.By("deleting a holder that is slow to exit")
		leaving := slowlyLeavingHolder(n)

		ginkgo.By("blocking the next pod's admission in the plugin")
		gate := plugin.Block(deviceplugin.Allocate)
		first := n.CreatePod("first", node.Devices(gpu, 1))
		n.Until("the kubelet to call Allocate", gate.Reached)

		ginkgo.By("letting the holder exit, and listing until the kubelet has collected its device")
		leaving.Main().ReleaseExit()
		n.Until("the holder's device to be collected", func() bool { return len(leaving.ListedDevices(gpu)) == 0 })
		gate.Release()
		n.Must(first.Starts())

		ginkgo.By("asking for the two devices that are left")
		second := n.RunPod("second", node.Devices(gpu, 2))
		ofFirst, ofSecond := first.Main().View().Devices[gpu], second.Main().View().Devices[gpu]
		shared := slices.ContainsFunc(ofFirst, func(id string) bool { return slices.Contains(ofSecond, id) })
		suite.SymptomIf(shared, "two running pods share a device: one has %v, the other %v", ofFirst, ofSecond)
	})
