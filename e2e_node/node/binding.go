package node

import (
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CreateUnboundPod creates a pod that the kubelet does not see until Bind. A
// kubelet admits a batch of pods oldest first, and this one is older than any
// that is created after the call.
func (n *Node) CreateUnboundPod(name string, options ...PodOption) *Pod {
	pod := n.CreatePod(name, append([]PodOption{Tweak(func(pod *v1.Pod) { pod.Spec.NodeName = "" })}, options...)...)
	// Creation times are whole seconds.
	younger := pod.Object().CreationTimestamp.Add(time.Second)
	n.Until("the next second", func() bool { return time.Now().After(younger) })
	return pod
}

// Bind assigns a pod from CreateUnboundPod to the node, as a scheduler would.
func (p *Pod) Bind() {
	p.node.Must(p.node.do(p.address(p.node.API.Post()).SubResource("binding").Body(&v1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: p.Name, Namespace: Namespace},
		Target:     v1.ObjectReference{Kind: "Node", Name: Name},
	}), nil))
}
