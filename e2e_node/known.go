package e2e_node

import (
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// kubernetes/kubernetes#129249, also #117435
var _ = ginkgo.It("a plugin that never answers Allocate holds up no other pod", suite.Known("allocate-hangs"), suite.Since(27), func() {
	const patience = 20 * time.Second
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	gate := plugin.Block(deviceplugin.Allocate)
	defer gate.Release()
	n.CreatePod("trainer", node.Devices(gpu, 1))
	n.Until("the call of Allocate", gate.Reached)

	plain := n.CreatePod("plain")
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(250 * time.Millisecond) {
		if plain.Main().Running() {
			return
		}
	}
	events := len(plain.Events())
	gate.Release()
	n.Must(plain.Starts()) // so the call was what held it
	suite.SymptomIf(true, "a pod with no devices had %d events and did not start for %v, until the plugin answered", events, patience)
})

// kubernetes/kubernetes#104824
var _ = ginkgo.It("a force-deleted pod that still runs shares neither device nor CPU with the next", suite.Known("force-deleted-pod"), suite.Since(27), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1})
	n.StartPlugin(gpu, deviceplugin.Devices(1))
	old := n.RunPod("old", node.Devices(gpu, 1), node.ExclusiveCPUs(1))
	old.Main().HoldExit()
	defer old.Main().ReleaseExit()
	old.Delete()
	n.Until("the old container to be told to stop", func() bool { return old.Main().View().Terminating })

	ginkgo.By("forcing the deletion of the pod that is slow to end")
	next := n.CreateUnboundPod("next", node.Devices(gpu, 1), node.ExclusiveCPUs(1))
	old.ForceDelete()
	next.Bind()
	failure := next.Starts()
	theirs, err := old.Main().Look()
	if failure != nil {
		suite.Figure("next_rejected", 1) // the node is still full, so this is right
		return
	}
	if err != nil {
		ginkgo.Skip("the old container was killed before the next one ran, so nothing was shown")
	}
	mine := next.Main().View()
	suite.SymptomIf(true, "both containers run: the old with %v on CPU %s, the next with %v on CPU %s", theirs.Devices[gpu], theirs.CPUs, mine.Devices[gpu], mine.CPUs)
})
