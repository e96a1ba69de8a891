package node

import (
	"context"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// Watch follows the pods, their warnings and the Node. Reading it costs no
// request, which suits a caller that looks often. It lags a little behind the API server.
type Watch struct {
	pods, warnings, nodes cache.Store
}

// Watch follows the API server until ctx ends.
func (n *Node) Watch(ctx context.Context) *Watch {
	follow := func(resource, namespace string, kind runtime.Object, selector fields.Set) cache.Store {
		store := cache.NewStore(cache.MetaNamespaceKeyFunc)
		source := cache.NewListWatchFromClient(n.API, resource, namespace, selector.AsSelector())
		reflector := cache.NewReflector(listThenWatch{source}, kind, store, 0)
		go reflector.RunWithContext(ctx)
		n.Until("a list of "+resource, func() bool { return reflector.LastSyncResourceVersion() != "" })
		return store
	}
	return &Watch{
		pods:     follow("pods", Namespace, &v1.Pod{}, nil),
		warnings: follow("events", Namespace, &v1.Event{}, fields.Set{"involvedObject.kind": "Pod", "type": v1.EventTypeWarning}),
		nodes:    follow("nodes", "", &v1.Node{}, nil),
	}
}

// listThenWatch turns off streamed lists, which need the API server's watch cache.
type listThenWatch struct{ *cache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }

// Pod returns the pod of that name, or nil.
func (w *Watch) Pod(name string) *v1.Pod {
	item, _, _ := w.pods.GetByKey(Namespace + "/" + name) // a store's lookup never fails
	pod, _ := item.(*v1.Pod)
	return pod
}

// Status returns the status of the Node object.
func (w *Watch) Status() v1.NodeStatus {
	item, _, _ := w.nodes.GetByKey(Name)
	if object, ok := item.(*v1.Node); ok {
		return object.Status
	}
	return v1.NodeStatus{}
}

// TakeWarnings returns, in no order, the warnings that have come or recurred since the last call.
func (w *Watch) TakeWarnings() []*v1.Event {
	var events []*v1.Event
	for _, item := range w.warnings.List() {
		events = append(events, item.(*v1.Event))
		_ = w.warnings.Delete(item) // it fails only for an object with no name
	}
	return events
}
