package plan

import "slices"

const (
	maxPods = 7
	// maxCrashes of one pod keeps the kubelet's back-off short.
	maxCrashes = 2

	// The oldest minors that have a feature.
	memoryPolicyMinor = 22
	sidecarMinor      = 29
	resizeMinor       = 33
)

// Target is what the steps are for.
type Target struct {
	Minor int
	// HasStock says that there is a stock kubelet to roll to.
	HasStock bool
}

// Model is what the steps so far imply, whatever the node did.
type Model struct {
	Target Target
	Setup  Setup

	KubeletDown, RuntimeDown, StopsFail, RolledBack, APIAway bool
	// APIUnseen means that the running kubelet has never reached the API server.
	APIUnseen bool
	// APIWasAway means that the running kubelet's watches may be backing off.
	APIWasAway bool
	// Restarted means that a kubelet has ended since the node last caught up.
	Restarted bool
	// CheckpointLost lasts from an empty or missing checkpoint until every plugin has registered.
	CheckpointLost bool
	// Renumbered means that some devices have had other IDs.
	Renumbered bool
	// LabelGone means that the Node lacks the label that selective pods need, and LabelDoubt that the kubelet may think so.
	LabelGone, LabelDoubt bool
	Supplies              map[string]*Supply

	begun bool
	// busy means that the runtime may be starting or stopping a container.
	busy bool
	pods []modelPod
	// leaving have been deleted, and may still hold what they had.
	leaving []modelPod
}

// Supply is the state of one resource.
type Supply struct {
	// Away means that its plugin is down or held back, or that the operator offers none.
	Away      bool
	Unhealthy bool // some of its devices are
	// Doubt means that the kubelet may not know of all of it as there.
	Doubt bool
	// KnownAway means that the kubelet cannot have missed that it is Away.
	KnownAway bool
	// JustKilled means that an instance of its plugin was killed since the node last caught up.
	JustKilled bool
	// Flaky means that a call of the running kubelet to its plugin has failed, or that the next will.
	Flaky bool
}

// Well reports whether all of the resource is there.
func (s *Supply) Well() bool { return !s.Away && !s.Unhealthy }

type modelPod struct {
	name    string
	shape   Shape // with the largest Memory that it has asked for
	settled bool  // the kubelet has judged it
	forced  bool  // a scheduler no longer counts it
	crashes int
}

// NewModel returns a node with everything up and no pod.
func NewModel(target Target) *Model {
	m := &Model{Target: target, Supplies: map[string]*Supply{}}
	for _, resource := range Resources {
		m.Supplies[resource] = &Supply{}
	}
	return m
}

// Up reports whether the kubelet and the runtime run.
func (m *Model) Up() bool { return !m.KubeletDown && !m.RuntimeDown }

func (m *Model) find(name string) int {
	return slices.IndexFunc(m.pods, func(p modelPod) bool { return p.name == name })
}

// booked adds up what the pods ask for that a new one of this shape must fit beside.
// A static pod can reach the kubelet before a forced deletion does.
func (m *Model) booked(s Shape, amount func(Shape) int) (sum int) {
	for _, pod := range slices.Concat(m.pods, m.leaving) {
		if !pod.shape.Excessive() && (!pod.forced || s.Static) {
			sum += amount(pod.shape)
		}
	}
	return sum
}

// HasMemoryFor reports whether a new pod's memory is there without preemption.
func (m *Model) HasMemoryFor(s Shape) bool {
	return s.Memory == 0 || s.Memory+m.booked(s, func(other Shape) int { return other.Memory }) <= memoryRoom
}

// HasMemoryToResize reports whether a pod's new size is sure to fit.
func (m *Model) HasMemoryToResize(s Step) bool {
	return m.HasMemoryFor(Shape{Memory: max(s.Shape.Memory-m.pods[m.find(s.Subject)].shape.Memory, 0)})
}

// fits reports whether the healthy node has room for such a pod, or would make it.
func (m *Model) fits(s Shape) bool {
	for _, resource := range Resources {
		needs := func(s Shape) int { return s.Needs(resource) }
		if !s.Excessive() && needs(s)+m.booked(s, needs) > Capacity[resource] {
			return false
		}
	}
	unmovable := m.booked(s, func(other Shape) int {
		if other.Preempts() {
			return other.Memory
		}
		return 0
	})
	return s.milliCPU()+m.booked(s, Shape.milliCPU) <= 1000 && (m.HasMemoryFor(s) || s.Preempts() && s.Memory+unmovable <= memoryRoom)
}

// fitsInPlaceOf is fits for the next version of a static pod. One that is written
// while the kubelet is down may need what the previous version holds.
func (m *Model) fitsInPlaceOf(old int, s Shape) bool {
	after := *m
	if m.KubeletDown {
		after.pods = slices.Delete(slices.Clone(m.pods), old, old+1)
	}
	return after.fits(s)
}

// canLose reports whether the kubelet has this state, and every pod can come back without it.
func (m *Model) canLose(state string) bool {
	switch state {
	case MemoryState:
		return m.Setup.MemoryPolicy != ""
	case AllocationState: // a pod may then be admitted by its spec, even if that is a resize that does not fit
		return m.Target.Minor >= resizeMinor && m.booked(Shape{Static: true}, func(s Shape) int { return s.Memory }) <= memoryRoom
	}
	return state == CPUState
}

// Allows reports whether the step can be taken now. Stock is kept from the faults
// that would only end it, or its pods, in a known way.
func (m *Model) Allows(s Step) bool {
	switch s.Kind {
	case SetUp:
		return !m.begun && (s.Setup.MemoryPolicy == "" || m.Target.Minor >= memoryPolicyMinor)
	case CreatePod, ReplacePod, DeletePod, ForceDeletePod, ResizePod, CrashContainer:
		return m.allowsOnPod(s)
	case KillPlugin, StartPlugin, DelayPlugin, ReplacePlugin, FailAllocate, MarkUnhealthy, MarkHealthy, Withdraw, Advertise:
		return m.allowsOnResource(s)
	case KillKubelet:
		return !m.KubeletDown
	case DamageCheckpoint:
		return slices.Contains([]string{Stale, Empty, Missing}, s.Subject)
	case StartKubelet:
		return m.KubeletDown && !m.RuntimeDown
	case RestartKubelet, Rest:
		return m.Up()
	case RollToStock:
		return !m.RuntimeDown && !m.RolledBack && m.Target.HasStock && !m.LabelGone
	case RollToTested:
		return !m.RuntimeDown && m.RolledBack
	case Reboot:
		return true
	case RebootWithNewIDs:
		return slices.Contains(Plugins, s.Subject)
	case RebootWithNewPaths:
		return !m.RolledBack && slices.Contains(Plugins, s.Subject)
	case RebootWithNewMemory:
		return !m.RolledBack && m.Setup.MemoryPolicy != ""
	case CutPower:
		return !m.RolledBack && m.canLose(s.Subject)
	case RemoveLabel:
		return !m.RolledBack && !m.LabelGone && slices.ContainsFunc(m.pods, func(p modelPod) bool { return p.shape.Selective })
	case RestoreLabel:
		return m.LabelGone
	case StartEarly, StartRuntime:
		return m.RuntimeDown
	case StopRuntime:
		// containerd can lose a container that it is starting, which is no fault of the kubelet.
		return !m.RuntimeDown && !m.busy
	case FailStops:
		return m.Setup.RuntimeProxy && !m.StopsFail
	case MendStops:
		return m.StopsFail
	case CutAPI:
		return !m.APIAway
	case RestoreAPI:
		return m.APIAway
	case AwaitTimeouts:
		return m.Setup.ShortWait && m.Up() && !m.APIAway && !m.RolledBack
	}
	return false
}

func (m *Model) allowsOnPod(s Step) bool {
	i := m.find(s.Subject)
	switch old := m.find(s.Replaces); {
	case s.Kind == CreatePod:
		return i < 0 && len(m.pods) < maxPods && s.Shape.sound(m.Target.Minor) && m.fits(s.Shape) && (!s.Shape.Selective || !m.LabelGone)
	case s.Kind == ReplacePod:
		return i < 0 && old >= 0 && m.pods[old].shape.Static && s.Shape.Static && s.Shape.sound(m.Target.Minor) && m.fitsInPlaceOf(old, s.Shape)
	case i < 0:
		return false
	}
	switch pod := m.pods[i]; s.Kind {
	case ForceDeletePod:
		return !pod.shape.Static
	case CrashContainer:
		return pod.settled && pod.crashes < maxCrashes && !pod.shape.Unfit()
	case ResizePod:
		if m.Target.Minor < resizeMinor || !pod.settled || pod.shape.Static || pod.shape.Memory == 0 || s.Shape.Memory == 0 {
			return false
		}
		// No scheduler checks a resize. One that is too large must not race with a new pod for the room.
		return m.HasMemoryToResize(s) || !pod.shape.Critical && !slices.ContainsFunc(m.pods, func(p modelPod) bool { return !p.settled })
	}
	return true
}

func (m *Model) allowsOnResource(s Step) bool {
	supply := m.Supplies[s.Subject]
	if supply == nil || (s.Subject == Licence) != (s.Kind == Withdraw || s.Kind == Advertise) {
		return false
	}
	switch s.Kind {
	case KillPlugin:
		return !supply.Away
	case ReplacePlugin:
		return !supply.Away && !m.KubeletDown && !m.RolledBack
	case FailAllocate: // a pod that a new kubelet finds running cannot wait for another call
		return !m.Restarted && !m.RolledBack
	case Withdraw: // an operator takes away only what is not in use
		return !supply.Away && m.booked(Shape{Static: true}, func(s Shape) int { return s.Needs(Licence) }) == 0
	case StartPlugin, Advertise:
		return supply.Away
	case MarkUnhealthy:
		return !supply.Unhealthy && s.Device <= Capacity[s.Subject]
	case MarkHealthy:
		return supply.Unhealthy
	}
	return true
}

// Act takes a step that the model allows.
func (m *Model) Act(s Step) {
	m.begun = true
	switch i, supply := m.find(s.Subject), m.Supplies[s.Subject]; s.Kind {
	case SetUp:
		m.Setup = s.Setup
	case ReplacePod:
		m.remove(m.find(s.Replaces), false)
		fallthrough
	case CreatePod:
		m.pods = append(m.pods, modelPod{name: s.Subject, shape: s.Shape})
	case DeletePod, ForceDeletePod:
		m.remove(i, s.Kind == ForceDeletePod)
	case ResizePod:
		m.pods[i].shape.Memory = max(m.pods[i].shape.Memory, s.Shape.Memory)
	case CrashContainer:
		m.pods[i].crashes++
	case KillKubelet, DamageCheckpoint:
		m.endKubelet()
		m.CheckpointLost = m.CheckpointLost || s.Kind == DamageCheckpoint && s.Subject != Stale
	case RebootWithNewIDs:
		m.Renumbered = true
	case CutPower:
		for i := range m.pods { // no resize may come before the new record
			m.pods[i].settled = m.pods[i].settled && s.Subject != AllocationState
		}
	case RemoveLabel, RestoreLabel:
		m.LabelGone, m.LabelDoubt = s.Kind == RemoveLabel, true
	case ReplacePlugin:
		supply.Doubt, supply.JustKilled = true, true
	case FailAllocate:
		supply.Flaky = true
	case RollToStock, RollToTested:
		m.RolledBack = s.Kind == RollToStock
	case StopRuntime, StartRuntime:
		m.RuntimeDown = s.Kind == StopRuntime
	case FailStops, MendStops:
		m.StopsFail = s.Kind == FailStops
	case CutAPI:
		m.APIAway, m.APIWasAway = true, true
	case RestoreAPI:
		m.APIAway, m.APIUnseen = false, false
	case KillPlugin, StartPlugin, Withdraw, Advertise:
		supply.Away, supply.KnownAway, supply.Doubt = s.Kind == KillPlugin || s.Kind == Withdraw, false, true
		supply.JustKilled = supply.JustKilled || s.Kind == KillPlugin && !m.KubeletDown
	case MarkUnhealthy, MarkHealthy:
		supply.Unhealthy, supply.Doubt = s.Kind == MarkUnhealthy, true
	default:
	}
	if s.Kind.StartsKubelet() {
		m.endKubelet()
		m.KubeletDown, m.RuntimeDown, m.APIUnseen, m.APIWasAway = false, false, m.APIAway, m.APIAway
		for _, resource := range Plugins {
			supply := m.Supplies[resource]
			supply.Away = supply.Away || s.HoldsBack(resource)
			supply.KnownAway, supply.Flaky = supply.Away, false
		}
	}
	m.busy = m.busy || m.Up()
}

// HoldsBack reports whether the step keeps a plugin from registering.
func (s Step) HoldsBack(resource string) bool { return s.HoldBack == All || s.HoldBack == resource }

func (m *Model) endKubelet() {
	m.KubeletDown, m.Restarted = true, true
	for _, resource := range Plugins {
		m.Supplies[resource].Doubt = true
	}
}

func (m *Model) remove(i int, forced bool) {
	m.pods[i].forced = forced
	m.leaving = append(m.leaving, m.pods[i])
	m.pods = slices.Delete(m.pods, i, i+1)
}

// Waits reports whether the node catches up after the step, which has just been taken.
func (m *Model) Waits(s Step) bool { return s.Pause == 0 && m.Up() }

// Settle records that the node has caught up as far as it can, and reports whether that is in full.
func (m *Model) Settle() bool {
	if m.APIAway {
		return false
	}
	m.busy, m.Restarted = m.StopsFail, false
	if !m.StopsFail {
		m.leaving = nil
	}
	for i := range m.pods {
		m.pods[i].settled = true
	}
	for resource, supply := range m.Supplies {
		// Only the Node object tells the kubelet of the operator's resource.
		supply.Doubt = !supply.Well() || resource == Licence && supply.Doubt && m.APIWasAway
		supply.KnownAway, supply.JustKilled = supply.Away, false
	}
	m.LabelDoubt = m.LabelGone || m.LabelDoubt && m.APIWasAway
	m.CheckpointLost = m.CheckpointLost && (m.Supplies[GPU].Away || m.Supplies[NIC].Away)
	return true
}

// play is Act, and Settle if the step waits.
func (m *Model) play(s Step) {
	if m.Act(s); m.Waits(s) {
		m.Settle()
	}
}

// mends returns the steps that would each bring back something that is down, in an order that is allowed.
func (m *Model) mends() []Step {
	steps := []Step{{Kind: StartRuntime}, {Kind: StartKubelet}, {Kind: RestoreAPI}, {Kind: MendStops}, {Kind: RestoreLabel}, {Kind: Advertise, Subject: Licence}}
	for _, resource := range Plugins {
		steps = append(steps, Step{Kind: StartPlugin, Subject: resource}, Step{Kind: MarkHealthy, Subject: resource})
	}
	return slices.DeleteFunc(append(steps, Step{Kind: RollToTested}), func(s Step) bool { return !m.Allows(s) })
}
