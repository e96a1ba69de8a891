package node

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// Pod is a handle on a pod.
type Pod struct {
	Name string // in the API; a static pod's ends in the node's name

	node     *Node
	spec     *v1.Pod
	manifest string // of a static pod
}

// CreatePod creates a pod on the node, and does not wait.
func (n *Node) CreatePod(name string, options ...PodOption) *Pod {
	pod := &Pod{Name: name, node: n, spec: newPod(name, options)}
	n.Must(n.do(n.API.Post().Namespace(Namespace).Resource("pods").Body(pod.spec), nil))
	return pod
}

// RunPod creates a pod and waits until it runs.
func (n *Node) RunPod(name string, options ...PodOption) *Pod {
	pod := n.CreatePod(name, options...)
	n.Must(pod.Starts())
	return pod
}

// CreateStaticPod writes a static pod's manifest, and does not wait. Its status
// is that of its mirror pod.
func (n *Node) CreateStaticPod(name string, options ...PodOption) *Pod {
	pod := &Pod{Name: name + "-" + Name, node: n, spec: newPod(name, options), manifest: filepath.Join(staticPodDir, name+".json")}
	data, err := json.Marshal(pod.spec)
	n.Must(err)
	n.Must(replaceFile(pod.manifest, data))
	return pod
}

func (p *Pod) address(request *rest.Request) *rest.Request {
	return request.Namespace(Namespace).Resource("pods").Name(p.Name)
}

// Object returns the pod as the API server has it, or nil if that has none.
func (p *Pod) Object() *v1.Pod {
	var object v1.Pod
	err := p.node.do(p.address(p.node.API.Get()), &object)
	if apierrors.IsNotFound(err) {
		return nil
	}
	p.node.Must(err)
	return &object
}

// Status returns the pod's status, which is empty if there is no such pod.
func (p *Pod) Status() v1.PodStatus {
	if object := p.Object(); object != nil {
		return object.Status
	}
	return v1.PodStatus{}
}

// Events returns the events of pods of this name, oldest first.
func (p *Pod) Events() []v1.Event {
	var list v1.EventList
	p.node.Must(p.node.do(p.node.API.Get().Namespace(Namespace).Resource("events").
		Param("fieldSelector", "involvedObject.kind=Pod,involvedObject.name="+p.Name), &list))
	return list.Items
}

// Annotate sets an annotation, which makes the kubelet sync the pod.
func (p *Pod) Annotate(key, value string) {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]string{key: value}}})
	p.node.Must(err)
	p.node.Must(p.node.do(p.address(p.node.API.Patch(types.MergePatchType)).Body(patch), nil))
}

// Delete asks for the pod's graceful end, and does not wait.
func (p *Pod) Delete() {
	if p.manifest != "" {
		p.node.Must(os.Remove(p.manifest))
		return
	}
	p.node.Must(p.node.do(p.address(p.node.API.Delete()), nil))
}

// ForceDelete removes the pod from the API server without asking the kubelet.
func (p *Pod) ForceDelete() {
	p.node.Must(p.node.do(p.address(p.node.API.Delete()).Body(metav1.NewDeleteOptions(0)), nil))
}

// Remove deletes the pod and waits until it is gone.
func (p *Pod) Remove() {
	p.Delete()
	p.node.Until("pod "+p.Name+" to be gone", func() bool { return p.Object() == nil })
}

// Starts waits until all of the pod's containers run, or returns why they never
// will: the pod has ended or the kubelet has crashed.
func (p *Pod) Starts() (failure error) {
	p.node.Await("pod "+p.Name+" to run", func() error {
		status := p.Status()
		if failure = p.node.KubeletCrash(); failure != nil {
			return nil
		}
		if failure = ended(status); failure != nil {
			return nil
		}
		if status.Phase != v1.PodRunning {
			return fmt.Errorf("it is %s", summarize(status))
		}
		// A rejected pod reads Running, with no containers, until its phase follows.
		if len(status.ContainerStatuses) == 0 {
			return fmt.Errorf("it lists no containers; it is %s", summarize(status))
		}
		for _, container := range status.ContainerStatuses {
			// The status may be from before a crash or a reboot.
			if container.State.Running == nil || !p.Container(container.Name).Running() {
				return fmt.Errorf("container %s does not run; the pod is %s", container.Name, summarize(status))
			}
		}
		return nil
	})
	return failure
}

// Failure says why the pod has ended, such as "pod Failed:
// UnexpectedAdmissionError", or is nil. After Node.Settle it misses no rejection.
func (p *Pod) Failure() error {
	events := p.Events()
	rejection := slices.IndexFunc(events, IsRejection)
	if rejection < 0 {
		return ended(p.Status())
	}
	// The event comes at once. The phase follows when the pod's containers have
	// been killed, and their exit may by then have replaced the reason.
	p.node.Until("rejected pod "+p.Name+" to end", func() bool { return ended(p.Status()) != nil })
	return ended(v1.PodStatus{Phase: p.Status().Phase, Reason: events[rejection].Reason})
}

// IsRejection reports whether the event says that a pod was refused the resources that it asks for.
func IsRejection(event v1.Event) bool {
	return slices.Contains([]string{"UnexpectedAdmissionError", "TopologyAffinityError", "SMTAlignmentError"}, event.Reason) ||
		strings.HasPrefix(event.Reason, "OutOf")
}

func ended(status v1.PodStatus) error {
	if status.Phase != v1.PodFailed && status.Phase != v1.PodSucceeded {
		return nil
	}
	return fmt.Errorf("pod %s", summarize(v1.PodStatus{Phase: status.Phase, Reason: status.Reason}))
}

func summarize(status v1.PodStatus) string {
	text := string(status.Phase)
	if text == "" {
		return "not in the API"
	}
	if status.Reason != "" {
		text += ": " + status.Reason
	}
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil {
			text += fmt.Sprintf(" (%s: %s)", container.Name, strings.TrimSpace(waiting.Reason+" "+waiting.Message))
		}
	}
	return text
}
