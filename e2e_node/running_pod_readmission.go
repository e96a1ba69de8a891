package e2e_node

import (
	"context"
	"slices"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a running pod is not judged again at a restart:", suite.Proof("running-pod-readmission"), func() {
	ginkgo.It("its node has lost a label", func() {
		n := suite.Node()
		selector, unlabel := labelNode(n)
		n.StartKubelet(node.Kubelet{})
		pod := n.RunPod("trainer", selector)
		before := pod.Main().View()

		unlabel()
		n.RestartKubelet()
		n.Settle()
		suite.SymptomIf(len(eventsOf(pod, "NodeAffinity")) > 0, "the running pod was rejected: NodeAffinity")
		suite.Symptom(pod.Main().Undisturbed(before))
		suite.SymptomIf(n.CreatePod("late", selector).Starts() == nil, "a new pod ran without the label")

		ginkgo.By("tainting the node, which must still end the pod")
		patchNode(n, `{"spec": {"taints": [{"key": "example.com/gone", "effect": "NoExecute"}]}}`)
		ginkgo.DeferCleanup(func() { patchNode(n, `{"spec": {"taints": null}}`) })
		n.RestartKubelet()
		awaitEvent(n, pod, "TaintToleration")
	})

	// From 1.35 the rejection names the devices, not the label.
	ginkgo.It("its node has lost a label, and its plugin is away", suite.Since(35), func() {
		n := suite.Node()
		selector, unlabel := labelNode(n)
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		pod := n.RunPod("trainer", selector, node.Devices(gpu, 1))
		before := pod.Main().View()

		plugin.Kill()
		n.Until("the node to offer no device", func() bool { return n.Allocatable(gpu) == 0 })
		unlabel()
		n.RestartKubelet()
		n.Settle()
		suite.Symptom(pod.Rejection())
		suite.Symptom(pod.Main().Undisturbed(before))
	})

	ginkgo.It("its node is under pressure that evicts nothing", func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		first := n.CreateUnboundPod("first", node.Devices(gpu, 1), node.Critical())
		pod := n.RunPod("trainer")
		before := pod.Main().View()

		ginkgo.By("holding up the admission of an older pod until the kubelet has seen the pressure")
		n.StopKubelet()
		first.Bind()
		gate := plugin.Block(deviceplugin.Allocate)
		defer gate.Release()
		startPluginFirst(n, plugin, node.Kubelet{Config: map[string]any{
			"evictionSoft":            map[string]string{"memory.available": "99.99%"},
			"evictionSoftGracePeriod": map[string]string{"memory.available": "1h"},
		}})
		n.Until("memory pressure", func() bool {
			return slices.ContainsFunc(n.Status().Conditions, func(c v1.NodeCondition) bool {
				return c.Type == v1.NodeMemoryPressure && c.Status == v1.ConditionTrue
			})
		})
		gate.Release()

		// Events come in order, so this rejection follows any of the running pod.
		awaitEvent(n, n.CreatePod("late"), "Evicted")
		suite.SymptomIf(len(eventsOf(pod, "Evicted")) > 0, "the running pod was rejected: Evicted")
		suite.Symptom(pod.Main().Undisturbed(before))
	})
})

var _ = ginkgo.It("a critical pod whose node has lost its label preempts no running pod at a restart", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	selector, unlabel := labelNode(n)
	n.StartKubelet(node.Kubelet{})
	pod := n.RunPod("bystander", memoryShare(n, 60))
	n.RunPod("critical", selector, node.Critical(), memoryShare(n, 35))
	before, lost := pod.Main().View(), memoryShare(n, 15)[v1.ResourceMemory]

	unlabel()
	n.KillKubelet()
	n.StartKubelet(node.Kubelet{Config: map[string]any{"kubeReserved": map[string]string{"memory": lost.String()}}})
	n.Settle()
	suite.SymptomIf(len(eventsOf(pod, "Preempting")) > 0, "the running pod was preempted")
	suite.Symptom(pod.Main().Undisturbed(before))
})

// labelNode returns an option for pods that need the label, and a way to take it off the Node.
func labelNode(n *node.Node) (selector node.PodOption, unlabel func()) {
	const key, value = "example.com/pool", "training"
	n.SetLabel(key, value)
	return node.Tweak(func(pod *v1.Pod) { pod.Spec.NodeSelector = map[string]string{key: value} }), func() { n.SetLabel(key, "") }
}

func patchNode(n *node.Node, patch string) {
	n.Must(n.API.Patch(types.MergePatchType).Resource("nodes").Name(node.Name).Body([]byte(patch)).Do(context.Background()).Error())
}
