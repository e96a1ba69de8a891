package soak

import (
	"slices"

	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/node"
)

// state is all that the invariants judge: the last look at the node, and what
// has to be remembered from earlier ones.
type state struct {
	pods    []*pod // every pod so far
	allCPUs cpuset.CPUSet
	// devicesWell means that the plugin runs and reports every device healthy.
	devicesWell bool
	offered     int // devices, by the Node object, if the plugin is registered
	// patient waits for containers in back-off too.
	patient bool
}

// fate is what the steps have done to a pod.
type fate int

const (
	wanted fate = iota
	deleted
	forceDeleted
)

type pod struct {
	name  string
	shape shape
	fate  fate
	// excused means that it may have met no healthy device when it was admitted.
	excused    bool
	containers []*container // the main one first

	inAPI   bool
	listed  bool   // by the pod-resources API
	ending  string // why it has ended or was rejected
	waiting bool   // the kubelet holds it back, and gives a reason
	status  string // for messages
}

type container struct {
	name    string
	devices int // that it asks for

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
	// staleID was reported for an instance that a step has ended.
	staleID string
}

// holding is what one instance of a container has. It is empty before the first start.
type holding struct {
	instance string
	devices  []string
	cpus     cpuset.CPUSet
}

func newPod(name string, s shape) *pod {
	p := &pod{name: name, shape: s, containers: []*container{{name: node.MainContainer, devices: s.main}}}
	if s.extra > 0 {
		p.containers = append(p.containers, &container{name: extraContainer, devices: s.extra})
	}
	if s.init > 0 {
		p.containers = append(p.containers, &container{name: initContainer, devices: s.init})
	}
	return p
}

func (p *pod) main() *container { return p.containers[0] }

// alive reports whether the pod should run, now or later.
func (p *pod) alive() bool { return p.fate == wanted && p.ending == "" }

func (p *pod) ran() bool { return slices.ContainsFunc(p.containers, (*container).started) }

// holds reports whether what the container was given is still its own. A pod
// keeps that while its containers are down. A forced deletion gives it up at once.
func (p *pod) holds(c *container) bool {
	return c.started() && (p.alive() || p.fate == deleted && c.running)
}

func (c *container) started() bool { return c.now.instance != "" }

// remember takes from a look what later ones are compared with.
func (c *container) remember() {
	if c.first.instance == "" {
		c.first = c.now
	}
	if c.protected == "" && c.running && c.name != initContainer && c.reportedID != "" && c.reportedID != c.staleID {
		c.protected = c.now.instance
	}
}

// release records that a step has ended the container on purpose.
func (c *container) release() { c.protected, c.staleID = "", c.reportedID }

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
