package soak

import (
	"path"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// reasonWaiting is in the status of a pod that waits for devices.
const reasonWaiting = "WaitingForDevices"

// look brings the state up to date with what a user can see. Unless there is a
// static pod, it makes no request.
func (p *player) look() {
	p.state.now = time.Now()
	p.readWarnings()
	p.readStatuses()
	// Deleted pods come last: one that runs then also ran while the others were seen.
	for _, fate := range []fate{wanted, deleted, removed} {
		for _, pod := range p.state.pods {
			if pod.fate == fate {
				p.lookInside(pod)
			}
		}
	}
	p.readOffers()
	p.state.forgive()
}

// readWarnings finds rejections, which may reach a pod's status much later, or never.
func (p *player) readWarnings() {
	for _, event := range p.watch.TakeWarnings() {
		about := event.InvolvedObject
		pod := p.state.pod(string(about.UID)) // a static pod's is its name in the plan
		if pod == nil {
			pod = p.state.pod(about.Name)
		}
		switch {
		case about.Name == p.probe:
			p.probe = ""
		case pod != nil && pod.ending == "" && (node.IsRejection(*event) || event.Reason == "Preempting"):
			pod.ending = "rejected: " + event.Reason + " " + event.Message
		}
	}
}

func (p *player) readStatuses() {
	var static map[types.UID]*v1.Pod
	for _, pod := range p.state.pods {
		switch {
		case !pod.shape.Static:
			pod.readStatus(p.watch.Pod(pod.name))
		case p.state.model.KubeletDown || pod.gone:
		default:
			if static == nil {
				static = p.node.StaticPods()
			}
			pod.readStatus(static[types.UID(pod.name)])
		}
	}
}

func (p *pod) readStatus(object *v1.Pod) {
	var status v1.PodStatus
	if p.known = object != nil; p.known {
		status = object.Status
	}
	p.status = strings.Join(strings.Fields(string(status.Phase)+" "+status.Reason+" "+status.Message), " ")
	p.waiting = status.Phase == v1.PodPending && status.Reason == reasonWaiting
	p.hasWaited = p.hasWaited || p.waiting
	if p.failed = status.Phase == v1.PodFailed || status.Phase == v1.PodSucceeded; p.failed && p.alive() {
		p.ending = p.status
	}
	for _, c := range p.containers {
		c.reportedID, c.backingOff = "", false
		for _, reported := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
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
			if view = handle.LastStart(); pod.fate != wanted || !view.Started.After(pod.startsSince) {
				continue
			}
		}
		cpus, err := cpuset.Parse(view.CPUs)
		p.node.Must(err)
		c.now, c.terminating = holding{instance: view.Instance, devices: map[string][]string{}, cpus: cpus}, view.Terminating
		c.now.started, c.now.paths = view.Started, map[string]string{}
		for name, files := range view.Devices {
			resource := strings.TrimPrefix(name, resourcePrefix)
			for _, file := range files {
				dir, id := path.Split(file)
				c.now.paths[resource], c.now.devices[resource] = dir, append(c.now.devices[resource], id)
			}
		}
		pod.hasRun = true
		if c.protected == "" && c.running && !c.terminating && c.name != initContainer && c.reportedID != "" && handle.RunsAs(c.reportedID) {
			c.protected = view.Instance
		}
	}
}

func (p *player) readOffers() {
	allocatable := p.watch.Status().Allocatable
	p.state.unregistered = nil
	for _, resource := range plan.Resources {
		amount := allocatable[v1.ResourceName(resourcePrefix+resource)]
		if offered := int(amount.Value()); offered != p.state.offered[resource] {
			p.state.offered[resource], p.offerChanged = offered, time.Now()
		}
		if plugin := p.plugins[resource]; plugin != nil {
			if p.state.devices[resource] = plugin.Devices(); !plugin.Registered() {
				p.state.unregistered = append(p.state.unregistered, resource)
			}
		}
	}
	if len(p.state.unregistered) > 0 {
		p.offerChanged = time.Now() // an offer that looks unchanged may be an old one
	}
}

// readListing asks the pod-resources API, as a metrics exporter does.
func (p *player) readListing() {
	if p.state.model.APIUnseen { // a kubelet may hold back its answer until it has seen its pods
		return
	}
	listed := map[string]map[string]holding{}
	for _, pod := range p.node.PodResources() {
		listed[pod.Name] = map[string]holding{}
		for _, c := range pod.Containers {
			h := holding{devices: map[string][]string{}, memory: len(c.Memory) > 0}
			for _, devices := range c.Devices {
				resource := strings.TrimPrefix(devices.ResourceName, resourcePrefix)
				h.devices[resource] = slices.Sorted(slices.Values(slices.Concat(h.devices[resource], devices.DeviceIds)))
			}
			for _, id := range c.CpuIds {
				h.cpus = h.cpus.Union(cpuset.New(int(id)))
			}
			listed[pod.Name][c.Name] = h
		}
	}
	// The versions of a static pod have one name, which belongs to the newest.
	for _, pod := range slices.Backward(p.state.pods) {
		name := p.handles[pod.name].Name
		_, pod.listed = listed[name]
		for _, c := range pod.containers {
			c.listed = listed[name][c.name]
		}
		delete(listed, name)
	}
}
