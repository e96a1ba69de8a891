package node

import (
	"encoding/json"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Advertise puts a resource that no plugin serves on the Node, as an operator
// does. It does not wait for the kubelet to see it.
func (n *Node) Advertise(resource string, count int) {
	amount := Devices(resource, count)
	patch, err := json.Marshal(map[string]any{"status": map[string]any{"capacity": amount, "allocatable": amount}})
	n.Must(err)
	n.Must(n.do(n.API.Patch(types.MergePatchType).Resource("nodes").Name(Name).SubResource("status").
		Param("fieldManager", "operator").Body(patch), nil))
}

// SetLabel gives the Node a label, or removes it if the value is empty. It does
// not wait for the kubelet to see that.
func (n *Node) SetLabel(key, value string) {
	labels := map[string]any{key: value}
	if value == "" {
		labels[key] = nil
	}
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"labels": labels}})
	n.Must(err)
	n.Must(n.do(n.API.Patch(types.MergePatchType).Resource("nodes").Name(Name).Body(patch), nil))
}

// Resize asks for an in-place change of the main container's requests and limits,
// which kubelets make from 1.33. It does not wait. The error is the API server's refusal.
func (p *Pod) Resize(resources Resources) error {
	list := v1.ResourceList(resources)
	patch, err := json.Marshal(map[string]any{"spec": map[string]any{"containers": []v1.Container{
		{Name: MainContainer, Resources: v1.ResourceRequirements{Requests: list, Limits: list}},
	}}})
	p.node.Must(err)
	return p.node.do(p.address(p.node.API.Patch(types.StrategicMergePatchType)).SubResource("resize").Body(patch), nil)
}
