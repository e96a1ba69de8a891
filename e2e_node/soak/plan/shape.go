package plan

// The node's extended resources. Plugins serve two, and an operator advertises the third.
const (
	GPU     = "gpu"
	NIC     = "nic"
	Licence = "licence"
)

var (
	// Plugins are the resources that a plugin serves.
	Plugins = []string{GPU, NIC}
	// Resources are all extended resources.
	Resources = []string{GPU, NIC, Licence}
	// Capacity is how much the node has of each.
	Capacity = map[string]int{GPU: 6, NIC: 3, Licence: 4}
)

// The ways in which a pod asks for CPU. Both make it Guaranteed.
const (
	Exclusive = "exclusive" // the node's one CPU that is not reserved
	Fraction  = "fraction"  // FractionMilliCPU for each container
)

const (
	// FractionMilliCPU is large enough that throttling does not slow a container's start.
	FractionMilliCPU = 250
	// memoryRoom is the percentage of the node's memory that Shape.Memory can add up to.
	// The rest is for Guaranteed pods.
	memoryRoom = 90
	// memoryUnit is such that a sum of its multiples is either within memoryRoom or above 100.
	memoryUnit = 22
)

// Shape is what a pod asks for.
type Shape struct {
	// The main container asks for Main of Resource, which may be 0, and for one of Second.
	Resource, Second string
	Main             int
	// Each of these containers exists unless its number is zero. It asks for that
	// much of Resource, or for none if Main is 0.
	Init, Sidecar, Extra int

	CPU    string
	Memory int // of the main container, in percent of the node's

	Static, Critical bool
	// Misplaced gives the pod a node selector that the node does not match.
	Misplaced bool
	// Selective gives it one for the label that RemoveLabel takes away.
	Selective bool
}

// Everything takes all that the node has.
var Everything = []Shape{
	{Resource: GPU, Main: Capacity[GPU], CPU: Exclusive},
	{Resource: NIC, Main: Capacity[NIC], Memory: memoryRoom},
	{Resource: Licence, Main: Capacity[Licence]},
}

// Needs is how much of a resource the pod holds in all. The other containers reuse the init container's.
func (s Shape) Needs(resource string) int {
	switch {
	case resource == s.Second:
		return 1
	case resource != s.Resource || s.Main == 0:
		return 0
	}
	return max(s.Init, s.Sidecar+s.Main+s.Extra)
}

// Names reports whether the pod has a request for the resource, if only of 0.
func (s Shape) Names(resource string) bool { return resource == s.Resource || resource == s.Second }

// NeedsDevices reports whether the pod needs something of a plugin.
func (s Shape) NeedsDevices() bool { return s.Needs(GPU)+s.Needs(NIC) > 0 }

// Excessive reports whether the pod asks for more devices than the node has.
func (s Shape) Excessive() bool {
	return s.Resource != "" && s.Needs(s.Resource) > Capacity[s.Resource]
}

// Unfit reports whether the pod can never run here. No scheduler would send it,
// but a pod can name its node.
func (s Shape) Unfit() bool { return s.Misplaced || s.Excessive() }

// Preempts reports whether the kubelet makes room for the pod.
func (s Shape) Preempts() bool { return s.Static || s.Critical }

func (s Shape) milliCPU() int {
	switch s.CPU {
	case Exclusive:
		return 1000
	case Fraction:
		return FractionMilliCPU * (1 + min(s.Sidecar, 1) + min(s.Extra, 1))
	}
	return 0
}

// sound reports whether the soak can judge such a pod on a kubelet of this minor.
func (s Shape) sound(minor int) bool {
	switch {
	case s.Sidecar > 0 && minor < sidecarMinor,
		s.Resource == "" && s.Main > 0,
		s.Second != "" && s.Second == s.Resource,
		s.CPU == Exclusive && s.Sidecar+s.Extra > 0,
		s.CPU != "" && s.Memory > 0,
		s.Memory > memoryRoom,
		s.Excessive() && (s.CPU != "" || s.Memory > 0),
		// With no API server, a kubelet judges a static pod by a Node that has no such label.
		s.Selective && (s.Static || s.Misplaced),
		// It would preempt others whenever the kubelet's view of the Node is late.
		s.Preempts() && s.Names(Licence):
		return false
	case s.Unfit():
		return !s.Preempts() && !s.Names(Licence) && s.Second == "" && s.Init+s.Sidecar+s.Extra == 0
	}
	return true
}
