package soak

import (
	"maps"
	"slices"
	"time"

	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// state is all that the invariants judge: the last look at the node, and what
// has to be remembered from earlier ones.
type state struct {
	model   *plan.Model
	step    plan.Kind // the one that is being played
	now     time.Time
	pods    []*pod // without those that are long gone
	allCPUs cpuset.CPUSet

	// By resource: what its plugin lists, and what the Node offers.
	devices map[string][]deviceplugin.Device
	offered map[string]int
	// paths has, by resource, the directory in which its plugin hands devices over since the last boot.
	paths map[string]string
	// unregistered are the plugins that no kubelet is connected to.
	unregistered []string

	// podsWait and fixes describe the tested kubelet, as in contract.Soak.
	podsWait bool
	fixes    []string
	// stockRanLately lasts from a roll to stock until the tested kubelet has caught up.
	stockRanLately bool
	// stockMetLoss means that stock has run since the device checkpoint was lost.
	stockMetLoss bool
	// excused counts the pods for which each excuse was needed.
	excused map[string]int
}

// fate is what the steps have done to a pod.
type fate int

const (
	wanted fate = iota
	deleted
	// removed is a forced deletion, or that of a static pod: the kubelet forgets the pod before it has stopped.
	removed
)

// answer is what has become of the plugins' answers to Allocate, which a kubelet must ask for again after a reboot.
type answer int

const (
	answerFresh answer = iota
	answerDue
	// answerMissed means that the one chance to ask may have been lost, or its result.
	answerMissed
	// answerUnasked means that stock may have started the pod.
	answerUnasked
)

type pod struct {
	name       string
	shape      plan.Shape
	manifest   string       // the name that a static pod shares with its other versions
	containers []*container // the main one first

	// What the steps imply.
	fate fate
	gone bool // it was deleted, and the node has caught up with that
	// downSince is its creation or the last reboot: when it last had to be admitted from nothing.
	downSince time.Time
	// startsSince hides the earlier starts of its containers, whose resources it need not keep.
	startsSince time.Time
	// admissible means that since downSince the kubelet may have found its devices there.
	admissible bool
	// overbooks means that it is critical, and may need memory that others have.
	overbooks bool
	// oversized means that it was resized to more memory than may be free.
	oversized bool
	// forgotten means that a damaged checkpoint may have lost the devices that it has.
	forgotten bool
	// sandboxLeft means that it was rejected while sandboxes could not be stopped. A kubelet takes it for running.
	sandboxLeft bool
	// exposed means that stock may have started it with no devices.
	exposed bool
	// interrupted means that it may have a dead sandbox, which must be stopped before it starts.
	interrupted bool
	crashed     bool
	// unpinned means that it may have lost its exclusive CPU while it was down, which is then shared until it is admitted again.
	unpinned bool
	// successor means that the first kubelet to see this static pod finds its previous version in the runtime.
	successor bool
	// mishaps counts the steps that may have failed a call of the running kubelet for its devices.
	mishaps int
	answer  answer

	// What was seen.
	known     bool // to the API server, or to the kubelet if it is static
	listed    bool // by the pod-resources API
	waiting   bool // for devices, by its status
	failed    bool // by its status
	hasRun    bool
	hasWaited bool
	ending    string // why it has ended or was rejected
	status    string // for messages

	excuses, usedExcuses []*excuse
	// writtenOff means that it has ended with an excuse.
	writtenOff bool
}

type container struct {
	name string
	asks map[string]int // devices, by resource

	running     bool
	terminating bool
	backingOff  bool
	// now is from the running instance, or else from the start of the last one.
	now, first holding
	listed     holding // by the pod-resources API
	// reportedID is the container ID that the pod's status says is running.
	reportedID string
	// protected is the instance that must keep running. An instance becomes so once
	// it is reported, since the runtime undoes a start whose caller dies.
	protected string
}

// holding is what one instance of a container has. It is empty before the first start.
type holding struct {
	instance string
	started  time.Time
	devices  map[string][]string // sorted IDs, by resource
	paths    map[string]string   // the directory of those devices, by resource
	cpus     cpuset.CPUSet
	memory   bool // the memory manager lists some
}

func (h holding) sameDevices(other holding) bool {
	return maps.EqualFunc(h.devices, other.devices, slices.Equal)
}

func newPod(name string, shape plan.Shape, now time.Time) *pod {
	p := &pod{name: name, shape: shape, downSince: now}
	for _, part := range partsOf(shape) {
		c := &container{name: part.name, asks: maps.Clone(part.asks)}
		delete(c.asks, plan.Licence) // a container cannot see it
		p.containers = append(p.containers, c)
	}
	return p
}

func (p *pod) main() *container { return p.containers[0] }

// alive reports whether the pod should run, now or later.
func (p *pod) alive() bool { return p.fate == wanted && p.ending == "" }

// up reports whether all of the pod runs, and its status says so.
func (p *pod) up() bool {
	return !slices.ContainsFunc(p.containers, func(c *container) bool { return c.name != initContainer && c.protected == "" })
}

func (p *pod) runs() bool {
	return slices.ContainsFunc(p.containers, func(c *container) bool { return c.running })
}

// started reports whether the pod has had resources that it is to keep.
func (p *pod) started() bool { return slices.ContainsFunc(p.containers, (*container).started) }

func (p *pod) pinned() bool { return p.shape.CPU == plan.Exclusive }

// holds reports whether what the container was given is still its own. A pod
// keeps that while its containers are down.
func (p *pod) holds(c *container) bool {
	return c.started() && (p.alive() || p.fate != wanted && p.ending == "" && c.running)
}

// startAfresh lets the pod have other resources than it had.
func (p *pod) startAfresh(now time.Time) {
	p.startsSince = now
	for _, c := range p.containers {
		c.now, c.first, c.protected = holding{}, holding{}, ""
	}
}

func (c *container) started() bool { return c.now.instance != "" }

// disturbance says what has happened to a container that had to keep running, or is empty.
func (c *container) disturbance() string {
	switch {
	case c.protected == "":
		return ""
	case c.running && c.now.instance != c.protected:
		return "restarted"
	case !c.running:
		return "stopped"
	case c.terminating:
		return "told to stop"
	}
	return ""
}

// held is a container with the pod that it belongs to.
type held struct {
	pod *pod
	*container
}

func (h held) String() string { return h.pod.name + "/" + h.name }

// holders returns the containers that hold what they were given.
func (s *state) holders() []held {
	var all []held
	for _, p := range s.pods {
		for _, c := range p.containers {
			if p.holds(c) {
				all = append(all, held{p, c})
			}
		}
	}
	return all
}

// claims reports whether the tested kubelet is known to carry a fix.
func (s *state) claims(fix string) bool { return slices.Contains(s.fixes, fix) }

// hasPrevious reports whether the pod has replaced a version that is not long gone.
func (s *state) hasPrevious(p *pod) bool {
	return p.shape.Static && slices.ContainsFunc(s.pods, func(old *pod) bool { return old != p && old.manifest == p.manifest })
}

func (s *state) pod(name string) *pod {
	if i := slices.IndexFunc(s.pods, func(p *pod) bool { return p.name == name }); i >= 0 {
		return s.pods[i]
	}
	return nil
}

// due returns the pods that the kubelet can be expected to start, or else to give a reason.
func (s *state) due() []*pod {
	return slices.DeleteFunc(slices.Clone(s.pods), func(p *pod) bool { return !p.alive() || s.model.APIAway && !p.shape.Static })
}

// lacks reports whether something that the pod needs is not there, but can come.
func (s *state) lacks(p *pod) bool {
	return slices.ContainsFunc(plan.Resources, func(resource string) bool {
		supply := s.model.Supplies[resource]
		return p.shape.Needs(resource) > 0 && (supply.Away || supply.Unhealthy && !s.hasHealthyFor(p, resource))
	})
}

// hasHealthyFor reports whether the pod's own devices are healthy, or else enough are whatever the others take.
func (s *state) hasHealthyFor(p *pod, resource string) bool {
	var own []string
	for _, c := range p.containers {
		own = slices.Concat(own, c.now.devices[resource], c.listed.devices[resource])
	}
	spare, ownHealthy := 0, 0
	for _, device := range s.devices[resource] {
		switch isOwn := slices.Contains(own, device.ID); {
		case device.Unhealthy && (isOwn || p.forgotten):
			return false
		case isOwn:
			ownHealthy++
			fallthrough
		case !device.Unhealthy:
			spare++
		}
	}
	for _, other := range s.pods {
		if other != p && !other.gone && !other.shape.Excessive() {
			spare -= other.shape.Needs(resource)
		}
	}
	return max(spare, ownHealthy) >= p.shape.Needs(resource)
}

// inDoubt reports whether the kubelet may not know of all the devices of a resource that the pod names.
func (s *state) inDoubt(p *pod) bool {
	return slices.ContainsFunc(plan.Plugins, func(resource string) bool { return p.shape.Names(resource) && s.model.Supplies[resource].Doubt })
}
