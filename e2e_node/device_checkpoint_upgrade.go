package e2e_node

import (
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a device pod keeps its device across an upgrade from the 1.18 kubelet",
	suite.Proof("device-checkpoint-v1"), suite.UpgradeFrom(18), suite.Since(20), suite.Until(20), func() {
		n := suite.Node()
		n.InstallStockOf(18)
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
		old := n.RunPod("old", node.Devices(gpu, 1))
		before := old.Main().View()

		ginkgo.By("upgrading, with the plugin late")
		plugin.HoldBack()
		n.InstallTested()
		n.RestartKubelet()
		n.Settle()
		suite.Symptom(keeps(old, before))

		ginkgo.By("giving out the other device")
		plugin.Release()
		n.AwaitPlugin(plugin)
		next := n.CreatePod("next", node.Devices(gpu, 1))
		suite.Symptom(next.Starts())
		got := next.Main().View().Devices[gpu]
		suite.SymptomIf(len(got) != 1 || slices.Equal(got, before.Devices[gpu]), "a new pod got %v, and the old one has %v", got, before.Devices[gpu])
		suite.Symptom(keeps(old, before))
	})
