package soak

import (
	"fmt"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// The invariants, as they are reported.
const (
	oneHolder      = "no device or exclusive CPU has two holders"
	keepsResources = "a pod has what it asked for, and keeps it"
	keepsRunning   = "no running pod is killed"
	nothingLeaks   = "nothing leaks"
	podsRun        = "a pod that fits runs"
	noVainWait     = "no pod waits for what is there or cannot come"
	notHeldUp      = "a pod that needs no device is never held up by one that does"
	noEmptyList    = "pod-resources never lists nothing while pods run"
	noCrash        = "the kubelet never crashes"
)

// violation is a broken invariant.
type violation struct {
	invariant, seen string
	// rule is the same for violations that differ only in their pods and details.
	rule string
	// pods are those that it is about.
	pods []string
}

func violated(invariant, format string, args ...any) *violation {
	v := &violation{invariant: invariant, rule: format}
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case held:
			v.pods = append(v.pods, arg.pod.name)
		case *pod:
			v.pods, args[i] = append(v.pods, arg.name), arg.name
		}
	}
	v.seen = fmt.Sprintf(format, args...)
	return v
}

// check finds a violation in a state, or returns nil.
type check func(*state) *violation

var (
	// always hold at every look.
	always = []check{noPodEnds, noContainerIsKilled, resourcesAreKept, answersAreFresh, holdersAreDistinct, waitsHaveANeed}
	// eventually hold once the kubelet and the runtime have caught up.
	eventually = []check{resourcesAreOffered, deletedPodsAreGone, waitsEnd, wantedPodsRun, sharedPoolIsRight}
	// finally are like eventually, but need the pod-resources API, which costs more to ask.
	finally = []check{listingIsTrue}
)

func (s *state) judge(checks []check) *violation {
	for _, check := range checks {
		if v := check(s); v != nil {
			return v
		}
	}
	return nil
}

func noPodEnds(s *state) *violation {
	for _, p := range s.pods {
		switch {
		case p.fate != wanted || p.ending == "" || p.writtenOff:
		case p.main().protected != "":
			return violated(keepsRunning, "%v was running, and is now %s", p, p.ending)
		case p.hasRun:
			return violated(keepsResources, "%v has run, and is now %s", p, p.ending)
		default:
			return violated(podsRun, "%v fits, and is %s", p, p.ending)
		}
	}
	return nil
}

func noContainerIsKilled(s *state) *violation {
	for _, p := range s.pods {
		for _, c := range p.containers {
			if p.alive() && c.disturbance() != "" {
				return violated(keepsRunning, "%s was %s; its pod is %s", held{p, c}, c.disturbance(), p.status)
			}
		}
	}
	return nil
}

func resourcesAreKept(s *state) *violation {
	for _, h := range s.holders() {
		for _, resource := range plan.Plugins {
			ids := h.now.devices[resource]
			if len(ids) != h.asks[resource] && (len(ids) > 0 || !s.excuse(h.pod, getsNoDevice)) {
				return violated(keepsResources, "%s asks for %d of %s, and has %v", h, h.asks[resource], resource, ids)
			}
			for _, id := range ids {
				exists := slices.ContainsFunc(s.devices[resource], func(d deviceplugin.Device) bool { return d.ID == id })
				if h.running && !exists && !s.excuse(h.pod, losesHold) {
					return violated(keepsResources, "%s runs with device %s, which no longer exists", h, id)
				}
			}
		}
		switch {
		case !h.now.sameDevices(h.first):
			return violated(keepsResources, "%s had devices %v, and now has %v", h, h.first.devices, h.now.devices)
		case !h.pod.pinned() || h.pod.fate != wanted:
		case h.now.cpus.Size() != 1:
			return violated(keepsResources, "%s asks for an exclusive CPU, and has cpuset %s", h, h.now.cpus)
		case !h.now.cpus.Equals(h.first.cpus):
			return violated(keepsResources, "%s had cpuset %s, and now has %s", h, h.first.cpus, h.now.cpus)
		}
	}
	return nil
}

func answersAreFresh(s *state) *violation {
	for _, h := range s.holders() {
		for resource, dir := range h.now.paths {
			due := h.pod.fate == wanted && h.now.started.After(h.pod.downSince)
			if due && dir != s.paths[resource] && !s.excuse(h.pod, keepsOldAnswer) {
				return violated(keepsResources, "%s has its %s in %q, and since the boot that is in %q", h, resource, dir, s.paths[resource])
			}
		}
	}
	return nil
}

func holdersAreDistinct(s *state) *violation {
	holders := s.holders()
	for i, a := range holders {
		for _, b := range holders[:i] {
			reuse := a.pod == b.pod && (a.name == initContainer || b.name == initContainer)
			// Of two deleted pods, one may have ended between the looks at them.
			if reuse || a.pod.fate != wanted && b.pod.fate != wanted {
				continue
			}
			if shared := sharedBy(a, b); shared != "" && !s.excuse(b.pod, losesHold) && !s.excuse(a.pod, losesHold) {
				return violated(oneHolder, "%s and %s both have %s", b, a, shared)
			}
		}
	}
	return nil
}

// sharedBy names something that only one of the two may have, or is empty.
func sharedBy(a, b held) string {
	for resource, ids := range a.now.devices {
		for _, id := range ids {
			if slices.Contains(b.now.devices[resource], id) {
				return "device " + id
			}
		}
	}
	if both := a.now.cpus.Intersection(b.now.cpus); a.pod.pinned() && b.pod.pinned() && !both.IsEmpty() {
		return "exclusive CPU " + both.String()
	}
	return ""
}

// waitsHaveANeed finds a wait that is wrong from its first moment.
func waitsHaveANeed(s *state) *violation {
	for _, p := range s.pods {
		runs := slices.ContainsFunc(p.containers, func(c *container) bool { return c.protected != "" })
		switch {
		case !p.alive() || !p.waiting:
		case !p.shape.NeedsDevices() && p.shape.Needs(plan.Licence) == 0 && !s.excuse(p, waitsForNoDevice):
			return violated(notHeldUp, "%v needs no device, and is %s", p, p.status)
		// Stock leaves the reason of an earlier wait in the status for a while.
		case runs && !s.stockRanLately:
			return violated(noVainWait, "%v runs, and is held as %s", p, p.status)
		}
	}
	return nil
}

func resourcesAreOffered(s *state) *violation {
	for _, resource := range plan.Resources {
		supply, want := s.model.Supplies[resource], plan.Capacity[resource]
		for _, device := range s.devices[resource] {
			if device.Unhealthy {
				want--
			}
		}
		if supply.Away {
			want = 0
		}
		switch {
		case !supply.Away && slices.Contains(s.unregistered, resource):
			return violated(nothingLeaks, "the plugin of %s cannot register", resource)
		// A kubelet with no checkpoint does not know which resources to take off the Node.
		case s.model.APIAway || supply.Away && s.model.CheckpointLost:
		case s.offered[resource] != want:
			return violated(nothingLeaks, "%d of %s are there and healthy, and the node offers %d", want, resource, s.offered[resource])
		}
	}
	return nil
}

func deletedPodsAreGone(s *state) *violation {
	for _, p := range s.pods {
		switch {
		case p.fate == wanted || s.model.APIAway || s.model.StopsFail:
		case p.runs():
			return violated(nothingLeaks, "deleted %v has a running container", p)
		case p.known:
			return violated(nothingLeaks, "deleted %v is still there, %s", p, p.status)
		}
	}
	return nil
}

// pastDeadline is the one rule of noVainWait that takes longer than a moment to come true.
const pastDeadline = "%v waits beyond its deadline: %s"

func waitsEnd(s *state) *violation {
	for _, p := range s.due() {
		switch {
		case !p.waiting:
		case p.shape.Misplaced || p.shape.Excessive() && !s.lacks(p):
			return violated(noVainWait, "%v can never fit, and is %s", p, p.status)
		case !s.lacks(p) && !s.excuse(p, waits):
			return violated(noVainWait, "all that %v needs is there, and it is %s", p, p.status)
		case s.step == plan.AwaitTimeouts:
			return violated(noVainWait, pastDeadline, p, p.status)
		}
	}
	return nil
}

func wantedPodsRun(s *state) *violation {
	for _, p := range s.due() {
		for _, c := range p.containers {
			down := c.name != initContainer && c.protected == "" && (s.step == plan.Rest || !c.backingOff)
			if !down || p.waiting || s.excuse(p, stalls) {
				continue
			}
			blocker := slices.IndexFunc(s.pods, func(other *pod) bool { return other.shape.NeedsDevices() && !other.gone && !other.up() })
			if !p.shape.NeedsDevices() && blocker >= 0 {
				return violated(notHeldUp, "%s is not up, beside %v; its pod is %s", held{p, c}, s.pods[blocker], p.status)
			}
			return violated(podsRun, "%s is not up; its pod is %s", held{p, c}, p.status)
		}
	}
	return nil
}

func listingIsTrue(s *state) *violation {
	if s.model.APIAway {
		return nil
	}
	for _, p := range s.pods {
		if p.fate != wanted && p.listed && !s.model.StopsFail {
			return violated(nothingLeaks, "pod-resources lists deleted %v", p)
		}
	}
	for _, h := range s.holders() {
		switch {
		case h.pod.fate != wanted || h.protected == "":
		case h.name == sidecarContainer && s.model.Target.Minor < listsSidecarsMinor:
		case !h.listed.sameDevices(h.now) && !s.excuse(h.pod, losesHold):
			return violated(keepsResources, "%s has devices %v, and pod-resources lists %v", h, h.now.devices, h.listed.devices)
		// Old kubelets list no CPUs, or the shared pool for a shared container.
		case h.pod.pinned() && !h.listed.cpus.IsEmpty() && !h.listed.cpus.Equals(h.now.cpus):
			return violated(keepsResources, "%s has cpuset %s, and pod-resources lists %s", h, h.now.cpus, h.listed.cpus)
		case s.model.Setup.MemoryPolicy != "" && h.pod.shape.CPU != "" && !h.listed.memory:
			return violated(keepsResources, "%s is Guaranteed, and pod-resources lists no memory for it", h)
		}
	}
	return nil
}

// judgeEmptyList is for a new kubelet that has just listed no pod.
func (s *state) judgeEmptyList() *violation {
	for _, p := range s.pods {
		mayEnd := slices.ContainsFunc(p.excuses, func(e *excuse) bool { return e.allows&ends != 0 })
		if p.alive() && p.up() && !mayEnd {
			return violated(noEmptyList, "%v runs, and a new kubelet lists no pod", p)
		}
	}
	return nil
}

// listsSidecarsMinor is the oldest minor whose pod-resources API lists sidecars.
const listsSidecarsMinor = 30

// sharedPoolIsRight is not among always, since only a reconcile moves a running container.
func sharedPoolIsRight(s *state) *violation {
	if s.model.APIAway { // until it has seen all pods, the kubelet moves none
		return nil
	}
	claimed := slices.ContainsFunc(s.pods, func(p *pod) bool { return p.pinned() && (s.model.StopsFail || p.fate == wanted && !p.failed) })
	holders := s.holders()
	for _, shared := range holders {
		if shared.pod.pinned() || shared.protected == "" || shared.pod.fate != wanted {
			continue
		}
		if !claimed && !shared.now.cpus.Equals(s.allCPUs) && !s.excuse(shared.pod, keepsOldPool) {
			return violated(nothingLeaks, "no pod has an exclusive CPU, and %s has only cpuset %s of %s", shared, shared.now.cpus, s.allCPUs)
		}
		for _, owner := range holders {
			pinned := owner.pod.pinned() && (owner.running || !owner.pod.unpinned)
			if pinned && owner.pod.alive() && !owner.now.cpus.Intersection(shared.now.cpus).IsEmpty() && !s.excuse(shared.pod, keepsOldPool) {
				return violated(oneHolder, "%s has exclusive CPU %s, and %s has cpuset %s", owner, owner.now.cpus, shared, shared.now.cpus)
			}
		}
	}
	return nil
}
