package e2e_node

import (
	"fmt"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// What the specs of retryable-admission share.

const (
	retryableAdmission = "retryable-admission"

	reasonWaiting  = "WaitingForDevices"
	reasonReady    = "DevicesReady"
	reasonRejected = "UnexpectedAdmissionError"

	// noHealthyDevices is what a stock kubelet says while the plugin is away.
	noHealthyDevices = "no healthy devices present; cannot allocate unhealthy devices " + gpu

	timeoutVariable = "KUBELET_ADMISSION_RETRY_TIMEOUT"

	waitingPodsMetric = "kubelet_admission_waiting_pods"
	waitMetric        = "kubelet_admission_wait_duration_seconds"
)

var admissionFeature = slices.Concat(suite.Feature(retryableAdmission), suite.Since(27))

// withoutResync puts the kubelet's periodic sync of pods beyond node.Timeout, so
// that it cannot make up for a wake-up that was missed.
func withoutResync(kubelet node.Kubelet) node.Kubelet {
	kubelet.Config = map[string]any{"syncFrequency": "10m"}
	return kubelet
}

// rebootWithout reboots the node, and keeps the plugins away until Release.
func rebootWithout(n *node.Node, plugins ...*deviceplugin.Plugin) {
	for _, plugin := range plugins {
		plugin.HoldBack()
	}
	n.Reboot()
}

// killPlugin ends the plugin, and waits until the node offers none of its devices.
func killPlugin(n *node.Node, plugin *deviceplugin.Plugin) {
	plugin.Kill()
	n.Until("the devices of "+plugin.Resource()+" to be withdrawn", func() bool { return n.Allocatable(plugin.Resource()) == 0 })
}

// awaitWaiting waits until just these pods wait for devices. A status may be the
// last kubelet's, but the gauge is this one's.
func awaitWaiting(n *node.Node, pods ...*node.Pod) {
	n.Await("the pods to wait for devices", func() error {
		for _, pod := range pods {
			suite.Symptom(pod.Failure())
			suite.SymptomIf(pod.Main().Running(), "pod %s runs, and should wait for devices", pod.Name)
			if status := pod.Status(); status.Phase != v1.PodPending || status.Reason != reasonWaiting {
				return fmt.Errorf("pod %s is %q with reason %q", pod.Name, status.Phase, status.Reason)
			}
		}
		if count, ok := n.Metrics()[waitingPodsMetric]; !ok || count != float64(len(pods)) {
			return fmt.Errorf("%s is %v (served: %t), not %d", waitingPodsMetric, count, ok, len(pods))
		}
		return nil
	})
}

// keepWaiting is awaitWaiting, and then watches that none of the pods'
// containers starts and that none of the pods fails.
func keepWaiting(n *node.Node, duration time.Duration, pods ...*node.Pod) {
	starts := map[*node.Container]string{}
	for _, pod := range pods {
		n.Until("pod "+pod.Name+" to be in the API", func() bool {
			object := pod.Object()
			if object != nil {
				for _, spec := range slices.Concat(object.Spec.InitContainers, object.Spec.Containers) {
					container := pod.Container(spec.Name)
					starts[container] = container.LastStart().Instance
				}
			}
			return object != nil
		})
	}
	awaitWaiting(n, pods...)
	suite.Watch(duration, func() {
		for container, instance := range starts {
			suite.SymptomIf(container.LastStart().Instance != instance, "%s started while its pod waits for devices", container)
		}
		for _, pod := range pods {
			suite.Symptom(pod.Failure())
		}
	})
	awaitWaiting(n, pods...)
}

// startsWith checks that the pod starts, with just these GPUs.
func startsWith(pod *node.Pod, ids ...string) {
	suite.Symptom(pod.Starts())
	got := pod.Main().View().Devices[gpu]
	suite.SymptomIf(!slices.Equal(got, ids), "pod %s has devices %v, not %v", pod.Name, got, ids)
}

// failsWith checks that the pod fails for this reason, and returns its message.
func failsWith(n *node.Node, pod *node.Pod, reason string) string {
	var status v1.PodStatus
	n.Until("pod "+pod.Name+" to fail", func() bool {
		suite.SymptomIf(pod.Main().Running(), "pod %s runs, and should fail with %s", pod.Name, reason)
		status = pod.Status()
		return status.Phase == v1.PodFailed
	})
	suite.SymptomIf(status.Reason != reason, "pod %s failed with %q, not %s: %s", pod.Name, status.Reason, reason, status.Message)
	return status.Message
}

// rejectedAtOnce checks that the pod is rejected for one of these reasons, with
// no wait. It goes by the event: for a pod that comes just after the kubelet's
// start, even a stock kubelet reports the phase ten seconds late.
func rejectedAtOnce(n *node.Node, pod *node.Pod, reasons ...string) v1.Event {
	n.Until("an event of pod "+pod.Name, func() bool { return len(pod.Events()) > 0 })
	event := pod.Events()[0]
	suite.SymptomIf(!slices.Contains(reasons, event.Reason), "pod %s got %s, not %s: %s", pod.Name, event.Reason, reasons[0], event.Message)
	return event
}

func eventsOf(pod *node.Pod, reason string) []v1.Event {
	return slices.DeleteFunc(pod.Events(), func(event v1.Event) bool { return event.Reason != reason })
}

// awaitEvent returns the pod's first event of that reason.
func awaitEvent(n *node.Node, pod *node.Pod, reason string) v1.Event {
	n.Until("event "+reason+" of pod "+pod.Name, func() bool { return len(eventsOf(pod, reason)) > 0 })
	return eventsOf(pod, reason)[0]
}

// outcomes counts waits by how they ended.
type outcomes map[string]float64

// check compares the counts with those of the running kubelet, once no pod waits.
func (want outcomes) check(n *node.Node) {
	awaitWaiting(n)
	metrics := n.Metrics()
	for _, outcome := range []string{"admitted", "rejected", "timed_out", "abandoned"} {
		series := fmt.Sprintf("%s_count{outcome=%q}", waitMetric, outcome)
		suite.SymptomIf(metrics[series] != want[outcome], "%s is %v, not %v", series, metrics[series], want[outcome])
	}
}
