package e2e_node

import (
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/kubequilt/kubequilt/e2e_node/checkpoint"
	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a kubelet that starts on a V1 device checkpoint", func() {
	// Not 0, which is what a reader that makes up a node would choose.
	const numaNode = 1

	var n *node.Node
	var plugin *deviceplugin.Plugin
	var trainer *node.Pod
	var planted []byte
	ginkgo.BeforeEach(func() {
		n = suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin = n.StartPlugin(gpu, deviceplugin.Devices(2, numaNode))
		// The old format differs only in its entries for pods.
		trainer = n.RunPod("trainer", node.Devices(gpu, 1))
	})
	restartOnV1 := func() {
		plugin.HoldBack()
		planted = n.RewriteDeviceCheckpoint(checkpoint.ToV1)
		n.RestartKubelet()
		n.Settle()
	}
	registerAgain := func() {
		plugin.Release()
		n.AwaitCheckpointed(plugin, planted)
	}

	knowsTheHolders := func() {
		before := trainer.Main().View()
		held := before.Devices[gpu]
		restartOnV1()

		ginkgo.By("creating a pod before the plugin is back")
		other := n.CreatePod("early", node.Devices(gpu, 1))
		rejected := heldBackWithoutPlugin(n, other, "")
		suite.Symptom(trainer.Failure())
		suite.Symptom(trainer.Main().Undisturbed(before))

		ginkgo.By("letting the plugin register: the running pod's device is still its own")
		registerAgain()
		listed := trainer.ListedDevices(gpu)
		suite.SymptomIf(!slices.Equal(listed, held), "the running pod has %v, but pod-resources lists %v", held, listed)
		if rejected {
			other = n.CreatePod("late", node.Devices(gpu, 1))
		}
		id := startsWithOneDevice(other)
		suite.SymptomIf(slices.Contains(held, id), "two pods have device %s", id)
		suite.Symptom(trainer.Main().Undisturbed(before))

		ginkgo.By("restarting the running pod's container")
		trainer.Main().Restart()
		startsWith(trainer, held...)
	}
	ginkgo.It("starts no pod without its device, and knows who holds which", suite.Proof("device-checkpoint-v1"), suite.Since(28), knowsTheHolders)
	ginkgo.It("starts no pod without its device, and knows who holds which, before 1.27", suite.Proof("device-checkpoint-v1"), suite.Since(20), suite.Until(26), knowsTheHolders)
	// The stock 1.27 kubelet reads V1, but fails a running device pod at every restart.
	ginkgo.It("starts no pod without its device, and knows who holds which, on 1.27", suite.Feature("running-container-detection"), suite.Since(27), suite.Until(27), knowsTheHolders)

	ginkgo.It("reports the same allocatable devices and NUMA nodes once the plugin is back", suite.Guard, suite.Since(21), func() {
		want := []string{"dev-0 on [1]", "dev-1 on [1]"}
		before := placements(n.AllocatableResources().GetDevices())
		suite.SymptomIf(!slices.Equal(before, want), "the allocatable devices are %q, not %q", before, want)
		restartOnV1()
		registerAgain()
		after := placements(n.AllocatableResources().GetDevices())
		suite.SymptomIf(!slices.Equal(after, before), "the allocatable devices went from %q to %q", before, after)
	})

	ginkgo.It("lists a held device with no NUMA node until the plugin names it", suite.Feature("device-checkpoint-v1"), suite.Since(20), func() {
		id := trainer.Main().View().Devices[gpu][0]
		isListedOn := func(numaNodes ...int64) {
			var got []string
			for _, pod := range n.PodResources() {
				for _, container := range pod.GetContainers() {
					got = append(got, placements(container.GetDevices())...)
				}
			}
			want := []string{placement(id, numaNodes)}
			suite.SymptomIf(!slices.Equal(got, want), "pod-resources lists %q, not %q", got, want)
		}
		restartOnV1()
		isListedOn()
		registerAgain()
		isListedOn(numaNode)
	})
})

// placements returns a sorted line for each device, such as "dev-0 on [1]".
func placements(groups []*podresources.ContainerDevices) (lines []string) {
	for _, group := range groups {
		var numaNodes []int64
		for _, numaNode := range group.GetTopology().GetNodes() {
			numaNodes = append(numaNodes, numaNode.GetID())
		}
		for _, id := range group.GetDeviceIds() {
			lines = append(lines, placement(id, numaNodes))
		}
	}
	slices.Sort(lines)
	return lines
}

func placement(id string, numaNodes []int64) string { return fmt.Sprintf("%s on %v", id, numaNodes) }
