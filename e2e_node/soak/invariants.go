package soak

import (
	"fmt"
	"slices"
)

// The invariants, as they are reported.
const (
	oneHolder      = "no device or exclusive CPU has two holders"
	keepsResources = "a pod has what it asked for, and keeps it"
	keepsRunning   = "no running pod is killed"
	nothingLeaks   = "nothing leaks"
	podsRun        = "a pod that fits runs"
	noCrash        = "the kubelet never crashes"
)

// violation is a broken invariant.
type violation struct{ invariant, seen string }

func violated(invariant, format string, args ...any) *violation {
	return &violation{invariant, fmt.Sprintf(format, args...)}
}

// check finds a violation in a state, or returns nil.
type check func(*state) *violation

var (
	// always hold at every look.
	always = []check{noPodEnds, noContainerIsKilled, resourcesAreKept, holdersAreDistinct}
	// eventually hold once the kubelet and the runtime have caught up.
	eventually = []check{deletedPodsAreGone, devicesAreOffered, wantedPodsRun, listingIsTrue, sharedPoolIsRight}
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
		case p.fate != wanted || p.ending == "":
		case p.main().protected != "":
			return violated(keepsRunning, "pod %s was running, and is now %s", p.name, p.ending)
		case p.ran():
			return violated(keepsResources, "pod %s has run, and is now %s", p.name, p.ending)
		case !p.excused:
			return violated(podsRun, "pod %s fits, and is %s", p.name, p.ending)
		}
	}
	return nil
}

func noContainerIsKilled(s *state) *violation {
	for _, h := range s.holders() {
		switch {
		case h.pod.fate != wanted || h.protected == "":
		case h.now.instance != h.protected:
			return violated(keepsRunning, "%s was restarted", h)
		case !h.running:
			return violated(keepsRunning, "%s was stopped; its pod is %s", h, h.pod.status)
		case h.terminating:
			return violated(keepsRunning, "%s was told to stop", h)
		}
	}
	return nil
}

func resourcesAreKept(s *state) *violation {
	for _, h := range s.holders() {
		switch cpus := h.pod.shape.cpus; {
		case len(h.now.devices) != h.devices:
			return violated(keepsResources, "%s asks for %d of the devices, and has %v", h, h.devices, h.now.devices)
		case !slices.Equal(h.now.devices, h.first.devices):
			return violated(keepsResources, "%s had devices %v, and now has %v", h, h.first.devices, h.now.devices)
		case cpus == 0:
		case h.now.cpus.Size() != cpus:
			return violated(keepsResources, "%s asks for %d of the CPUs, and has cpuset %s", h, cpus, h.now.cpus)
		case !h.now.cpus.Equals(h.first.cpus):
			return violated(keepsResources, "%s had cpuset %s, and now has %s", h, h.first.cpus, h.now.cpus)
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
			for _, id := range a.now.devices {
				if slices.Contains(b.now.devices, id) {
					return violated(oneHolder, "%s and %s both have device %s", b, a, id)
				}
			}
			if both := a.now.cpus.Intersection(b.now.cpus); a.pod.shape.cpus > 0 && b.pod.shape.cpus > 0 && !both.IsEmpty() {
				return violated(oneHolder, "%s and %s both have exclusive CPU %s", b, a, both)
			}
		}
	}
	return nil
}

func deletedPodsAreGone(s *state) *violation {
	for _, p := range s.pods {
		switch {
		case p.fate == wanted:
		case slices.ContainsFunc(p.containers, func(c *container) bool { return c.running }):
			return violated(nothingLeaks, "deleted pod %s has a running container", p.name)
		case p.inAPI:
			return violated(nothingLeaks, "deleted pod %s is still in the API, %s", p.name, p.status)
		case p.listed:
			return violated(nothingLeaks, "pod-resources lists deleted pod %s", p.name)
		}
	}
	return nil
}

func devicesAreOffered(s *state) *violation {
	if s.devicesWell && s.offered != deviceCount {
		return violated(nothingLeaks, "the plugin has %d healthy devices, and the node offers %d", deviceCount, s.offered)
	}
	return nil
}

func wantedPodsRun(s *state) *violation {
	for _, p := range s.pods {
		if !p.alive() || p.waiting && p.shape.devices() > 0 && !s.devicesWell {
			continue
		}
		for _, c := range p.containers {
			if c.name != initContainer && c.protected == "" && (s.patient || !c.backingOff) {
				return violated(podsRun, "%s is not up; its pod is %s", held{p, c}, p.status)
			}
		}
	}
	return nil
}

func listingIsTrue(s *state) *violation {
	for _, h := range s.holders() {
		switch {
		case h.pod.fate != wanted || h.protected == "":
		case !slices.Equal(h.listed.devices, h.now.devices):
			return violated(keepsResources, "%s has devices %v, and pod-resources lists %v", h, h.now.devices, h.listed.devices)
		// Old kubelets list no CPUs, or the shared pool for a shared container.
		case h.pod.shape.cpus > 0 && !h.listed.cpus.IsEmpty() && !h.listed.cpus.Equals(h.now.cpus):
			return violated(keepsResources, "%s has cpuset %s, and pod-resources lists %s", h, h.now.cpus, h.listed.cpus)
		}
	}
	return nil
}

// sharedPoolIsRight is not among always, since only a reconcile moves a running container.
func sharedPoolIsRight(s *state) *violation {
	claimed := slices.ContainsFunc(s.pods, func(p *pod) bool { return p.alive() && p.shape.cpus > 0 })
	holders := s.holders()
	for _, shared := range holders {
		if shared.pod.shape.cpus > 0 || !shared.running || shared.name == initContainer {
			continue
		}
		if !claimed && !shared.now.cpus.Equals(s.allCPUs) {
			return violated(nothingLeaks, "no pod has an exclusive CPU, and %s has only cpuset %s of %s", shared, shared.now.cpus, s.allCPUs)
		}
		for _, owner := range holders {
			if owner.pod.shape.cpus > 0 && !owner.now.cpus.Intersection(shared.now.cpus).IsEmpty() {
				return violated(oneHolder, "%s has exclusive CPU %s, and %s has cpuset %s", owner, owner.now.cpus, shared, shared.now.cpus)
			}
		}
	}
	return nil
}
