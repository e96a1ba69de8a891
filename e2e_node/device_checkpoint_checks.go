package e2e_node

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// What the specs of the two device checkpoint fixes share.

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
