package soak

import (
	"fmt"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/node"
)

// look brings the state up to date with what a user can see.
func (p *player) look() {
	// Statuses come first, so that no container is reported later than it was seen.
	objects := p.node.Pods()
	for _, pod := range p.state.pods {
		pod.readStatus(objects[pod.name])
	}
	// Deleted pods come last: one that runs then also ran while the others were seen.
	for _, fate := range []fate{wanted, deleted, forceDeleted} {
		for _, pod := range p.state.pods {
			if pod.fate == fate {
				p.lookInside(pod)
			}
		}
	}
	p.state.devicesWell = p.model.devicesWell()
	if p.model.up() {
		p.readListing()
		p.readOffer()
	}
}

func (p *pod) readStatus(object *v1.Pod) {
	var status v1.PodStatus
	if p.inAPI = object != nil; p.inAPI {
		status = object.Status
	}
	p.status = strings.Join(strings.Fields(string(status.Phase)+" "+status.Reason+" "+status.Message), " ")
	p.waiting = status.Phase == v1.PodPending && status.Reason != ""
	if p.fate == wanted && (status.Phase == v1.PodFailed || status.Phase == v1.PodSucceeded) {
		p.ending = p.status
	}
	for _, c := range p.containers {
		c.reportedID, c.backingOff = "", false
		for _, reported := range status.ContainerStatuses {
			switch state := reported.State; {
			case reported.Name != c.name:
			case state.Running != nil:
				c.reportedID = reported.ContainerID
			case state.Waiting != nil:
				c.backingOff = state.Waiting.Reason == "CrashLoopBackOff"
				p.status += " (" + strings.TrimSpace(c.name+": "+state.Waiting.Reason+" "+state.Waiting.Message) + ")"
			}
		}
	}
}

func (p *player) lookInside(pod *pod) {
	for _, c := range pod.containers {
		handle := p.handles[pod.name].Container(c.name)
		view, err := handle.Look()
		if c.running = err == nil; !c.running {
			if pod.fate != wanted {
				continue
			}
			view = handle.LastStart()
		}
		cpus, err := cpuset.Parse(view.CPUs)
		p.node.Must(err)
		c.now, c.terminating = holding{view.Instance, view.Devices[resource], cpus}, view.Terminating
		c.remember()
	}
}

func (p *player) readListing() {
	listed := map[string]map[string]holding{}
	for _, pod := range p.node.PodResources() {
		listed[pod.Name] = map[string]holding{}
		for _, c := range pod.Containers {
			var h holding
			for _, devices := range c.Devices {
				h.devices = append(h.devices, devices.DeviceIds...)
			}
			slices.Sort(h.devices)
			for _, id := range c.CpuIds {
				h.cpus = h.cpus.Union(cpuset.New(int(id)))
			}
			listed[pod.Name][c.Name] = h
		}
	}
	for _, pod := range p.state.pods {
		_, pod.listed = listed[pod.name]
		for _, c := range pod.containers {
			c.listed = listed[pod.name][c.name]
		}
	}
}

func (p *player) readOffer() {
	before := p.state.offered
	if p.state.offered = 0; p.plugin.Registered() {
		p.state.offered = p.node.Allocatable(resource)
	}
	if p.state.offered != before {
		p.offerChanged = time.Now()
	}
}

// awaitAdmission waits until a kubelet that started after since has decided on the
// pods so far. It takes pods and sends events in order, and a pod that it must
// reject costs no container. A rejection may reach the status ten seconds later.
func (p *player) awaitAdmission(since time.Time) {
	probe := p.node.CreatePod(fmt.Sprintf("probe-%d", len(p.result.Played)), node.Tweak(func(pod *v1.Pod) {
		pod.Spec.NodeSelector = map[string]string{"kubequilt.invalid/no-such-label": "true"}
	}))
	var warnings []v1.Event
	p.node.Until("the kubelet to reject pod "+probe.Name, func() bool {
		warnings = p.node.Warnings()
		return slices.ContainsFunc(warnings, func(e v1.Event) bool { return e.InvolvedObject.Name == probe.Name })
	})
	probe.ForceDelete()
	for _, event := range warnings {
		if !node.IsRejection(event) || event.LastTimestamp.Time.Before(since.Truncate(time.Second)) {
			continue
		}
		for _, pod := range p.state.pods {
			// The next kubelet may yet admit a new pod whose status was never written.
			if pod.name == event.InvolvedObject.Name && pod.fate == wanted && pod.ran() {
				pod.ending = "rejected: " + event.Reason + " " + event.Message
			}
		}
	}
}
