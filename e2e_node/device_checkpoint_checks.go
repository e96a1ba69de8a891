package e2e_node

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// What the specs of the device checkpoint fixes share.

// heldBackWithoutPlugin checks that the kubelet rejects the pod or makes it wait,
// and does not start a container after the given instance, which is empty for a
// new pod. It reports whether the pod was rejected.
func heldBackWithoutPlugin(n *node.Node, pod *node.Pod, instance string) (rejected bool) {
	n.Until("pod "+pod.Name+" to be rejected or to wait", func() bool {
		events := pod.Events()
		start := pod.Main().LastStart()
		suite.SymptomIf(start.Instance != instance, "pod %s started before its plugin had registered, with devices %v", pod.Name, start.Devices[gpu])
		rejected = slices.ContainsFunc(events, func(event v1.Event) bool { return event.Reason == reasonRejected })
		// A container that cannot be configured is reported as Failed, and tried again.
		return rejected || slices.ContainsFunc(events, func(event v1.Event) bool {
			return event.Reason == reasonWaiting || event.Reason == "Failed"
		})
	})
	return rejected
}

// startsWithOneDevice checks that the pod starts with a GPU, and returns its ID.
func startsWithOneDevice(pod *node.Pod) string {
	suite.Symptom(pod.Starts())
	ids := pod.Main().View().Devices[gpu]
	suite.SymptomIf(len(ids) != 1, "pod %s asked for one device and has %v", pod.Name, ids)
	return ids[0]
}

// sparesPodsWithoutPlugin checks that pods with extended resources that no plugin
// serves run on a new node, and again after lose and a reboot, while a plugin is away.
func sparesPodsWithoutPlugin(n *node.Node, lose func()) {
	// An operator advertises the first. The Node does not list the second, as
	// with a resource that a scheduler extender hands out.
	const advertised, unlisted = "example.com/licence", "example.com/quota"
	needs := []node.PodOption{node.Devices(advertised, 1), node.Devices(unlisted, 1)}
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	n.Advertise(advertised, 4)
	pods := []*node.Pod{n.CreatePod("licensed", needs...), n.CreateStaticPod("static", needs...)}
	for _, pod := range pods {
		suite.Symptom(pod.Starts())
	}

	lose()
	rebootWithout(n, plugin)
	for _, pod := range pods {
		suite.Symptom(pod.Starts())
	}
	suite.Symptom(n.CreatePod("late", needs...).Starts())
}
