package node

import v1 "k8s.io/api/core/v1"

// Pods returns every pod that the API server has, by name.
func (n *Node) Pods() map[string]*v1.Pod {
	var list v1.PodList
	n.Must(n.do(n.API.Get().Namespace(Namespace).Resource("pods"), &list))
	pods := map[string]*v1.Pod{}
	for i := range list.Items {
		pods[list.Items[i].Name] = &list.Items[i]
	}
	return pods
}

// Warnings returns the warning events of all pods.
func (n *Node) Warnings() []v1.Event {
	var list v1.EventList
	n.Must(n.do(n.API.Get().Namespace(Namespace).Resource("events").
		Param("fieldSelector", "involvedObject.kind=Pod,type="+v1.EventTypeWarning), &list))
	return list.Items
}

// RuntimeCrash says why containerd ended, if it did so by itself.
func (n *Node) RuntimeCrash() error { return n.runtime.crash() }
