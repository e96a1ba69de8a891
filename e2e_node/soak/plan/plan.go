package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// maxOutage is the number of steps after which a fault is mended. A kubelet
	// rightly gives up on a plugin that stays away for minutes.
	maxOutage = 14
	// phaseLength is the number of steps for which one choice of faults and traits
	// lasts. With a few at a time, those few meet each other often.
	phaseLength = 30
)

// odds weigh the kinds against each other, among the steps that the model allows.
// A phase has each optional kind with a chance of one half.
var odds = []struct {
	kind     Kind
	weight   int
	optional bool
}{
	{CreatePod, 44, false}, {DeletePod, 13, false}, {ForceDeletePod, 10, true},
	{ReplacePod, 20, true}, {ResizePod, 24, true}, {CrashContainer, 8, true},

	{RestartKubelet, 7, false}, {StartKubelet, 40, false}, {KillKubelet, 5, true}, {DamageCheckpoint, 6, true},
	{Reboot, 4, true}, {RebootWithNewIDs, 2, true}, {RollToStock, 3, true}, {RollToTested, 14, false},
	{RebootWithNewPaths, 3, true}, {RebootWithNewMemory, 3, true}, {CutPower, 5, true},

	{StopRuntime, 6, true}, {StartRuntime, 20, false}, {StartEarly, 20, false},
	{FailStops, 6, true}, {MendStops, 5, false}, {CutAPI, 4, true}, {RestoreAPI, 8, false},
	{RemoveLabel, 16, true}, {RestoreLabel, 6, false},

	{KillPlugin, 8, true}, {StartPlugin, 7, false}, {DelayPlugin, 3, true}, {ReplacePlugin, 5, true}, {FailAllocate, 8, true},
	{MarkUnhealthy, 6, true}, {MarkHealthy, 8, false}, {Withdraw, 6, true}, {Advertise, 8, false},
	{AwaitTimeouts, 3, true},
}

// traits each change a pod's shape, with a chance of one in oneIn if the phase has them.
var traits = []struct {
	oneIn int
	apply func(*planner, *Shape)
}{
	{3, func(_ *planner, s *Shape) { s.Resource, s.Main = NIC, 1 }},
	{4, func(_ *planner, s *Shape) { s.Resource, s.Main = Licence, 1 }},
	{4, func(_ *planner, s *Shape) { s.Main *= 2 }},
	{10, func(_ *planner, s *Shape) { s.Main = 0 }},
	{5, func(p *planner, s *Shape) { s.Second = pick(p, Plugins) }},
	{3, func(p *planner, s *Shape) { s.Init = 1 + p.below(2) }},
	{4, func(_ *planner, s *Shape) { s.Sidecar = 1 }},
	{5, func(_ *planner, s *Shape) { s.Extra = 1 }},
	{3, func(_ *planner, s *Shape) { s.CPU = Exclusive }},
	{5, func(_ *planner, s *Shape) { s.CPU = Fraction }},
	{1, func(p *planner, s *Shape) { s.Memory = p.below(4) * memoryUnit }},
	{3, func(_ *planner, s *Shape) { s.Static = true }},
	{3, func(_ *planner, s *Shape) { s.Critical = true }},
	{3, func(_ *planner, s *Shape) { s.Selective = true }},
	{12, func(_ *planner, s *Shape) { s.Misplaced = true }},
	{12, func(_ *planner, s *Shape) { s.Main = Capacity[s.Resource] + 1 }},
}

var topologyPolicies = []string{"best-effort", "restricted", "single-numa-node"}

// planner makes steps from a seed and the model alone, so that every kubelet of a minor gets the same.
type planner struct {
	// The output of PCG is fixed, where the methods of rand.Rand may change with Go.
	random *rand.PCG
	model  *Model
	steps  []Step

	// The phase: the weight of each of odds, and whether it has each of traits.
	weights []int
	traits  []bool
	// brokeAt has, for each step that would mend something, the step since which it would.
	brokeAt map[Step]int
}

// Random returns count random steps, which are a prefix of those for any larger count.
func Random(target Target, seed uint64, count int) []Step {
	p := planner{random: rand.NewPCG(seed, 0), model: NewModel(target)}
	for len(p.steps) < count {
		if len(p.steps)%phaseLength == 0 {
			p.beginPhase()
		}
		s := p.draw()
		if s.Kind == CrashContainer || s.Kind != SetUp && s.Kind != AwaitTimeouts && p.below(5) < 2 {
			s.Pause = time.Duration(1+p.below(7)) * 50 * time.Millisecond
		}
		p.model.play(s)
		p.steps = append(p.steps, s)
	}
	return p.steps
}

func (p *planner) below(n int) int { return int(p.random.Uint64() % uint64(n)) }

func pick[T any](p *planner, from []T) T { return from[p.below(len(from))] }

func (p *planner) beginPhase() {
	p.weights, p.traits = make([]int, len(odds)), make([]bool, len(traits))
	for i, o := range odds {
		if !o.optional || p.below(2) == 0 {
			p.weights[i] = o.weight
		}
	}
	for i := range traits {
		p.traits[i] = p.below(2) == 0
	}
}

// draw returns a step that the model allows.
func (p *planner) draw() Step {
	if s, due := p.overdue(); due {
		return s
	}
	for s := p.sequel(); ; s = p.detail(p.kind()) {
		if p.model.Allows(s) {
			return s
		}
	}
}

// overdue returns the step that mends a fault of more than maxOutage steps.
func (p *planner) overdue() (Step, bool) {
	mends, brokeAt := p.model.mends(), map[Step]int{}
	for _, s := range mends {
		if brokeAt[s] = p.brokeAt[s]; brokeAt[s] == 0 {
			brokeAt[s] = len(p.steps)
		}
	}
	p.brokeAt = brokeAt
	for _, s := range mends {
		if len(p.steps)-brokeAt[s] >= maxOutage {
			return s, true
		}
	}
	return Step{}, false
}

// sequel returns what follows from the last step, or else a step that is never allowed.
func (p *planner) sequel() Step {
	if len(p.steps) == 0 {
		return p.setUp()
	}
	switch last := p.steps[len(p.steps)-1]; {
	// Only a new kubelet looks at the label again.
	case last.Kind == RemoveLabel && p.below(2) == 0:
		return p.detail(RestartKubelet)
	// As a controller does, replace a pod that is gone, so that the two compete.
	case last.Kind == ForceDeletePod && p.below(3) > 0:
		created := slices.IndexFunc(p.steps, func(s Step) bool { return s.Subject == last.Subject })
		return Step{Kind: CreatePod, Subject: podName(len(p.steps)), Shape: p.steps[created].Shape}
	}
	return Step{}
}

func (p *planner) setUp() Step {
	setup := Setup{
		MemoryPolicy:   pick(p, []string{"", "Static"}),
		TopologyPolicy: pick(p, append([]string{"", ""}, topologyPolicies...)),
		ShortWait:      p.below(3) == 0,
		RuntimeProxy:   p.below(3) > 0,
	}
	if p.model.Target.Minor < memoryPolicyMinor {
		setup.MemoryPolicy = ""
	}
	return Step{Kind: SetUp, Setup: setup}
}

func (p *planner) kind() Kind {
	total := 0
	for _, weight := range p.weights {
		total += weight
	}
	i := 0
	for roll := p.below(total); roll >= p.weights[i]; i++ {
		roll -= p.weights[i]
	}
	return odds[i].kind
}

// detail picks what a step of this kind acts on.
func (p *planner) detail(k Kind) Step {
	s := Step{Kind: k}
	switch k {
	case CreatePod:
		s.Subject, s.Shape = podName(len(p.steps)), p.shape()
	case ReplacePod:
		s.Subject, s.Shape, s.Replaces = podName(len(p.steps)), p.shape(), p.somePod()
		s.Shape.Static = true
	case ResizePod:
		s.Subject, s.Shape.Memory = p.somePod(), (1+p.below(4))*memoryUnit
	case DeletePod, ForceDeletePod, CrashContainer:
		s.Subject = p.somePod()
	case DamageCheckpoint:
		s.Subject = pick(p, []string{Stale, Stale, Empty, Missing})
	case CutPower:
		s.Subject, s.Lost = pick(p, []string{CPUState, MemoryState, AllocationState}), p.below(3) == 0
	case ReplacePlugin:
		s.Subject, s.NewEnds = p.somePlugin(), p.below(2) == 0
	case RebootWithNewIDs, RebootWithNewPaths, KillPlugin, StartPlugin, FailAllocate, MarkHealthy:
		s.Subject = p.somePlugin()
	case DelayPlugin:
		s.Subject, s.Delay = p.somePlugin(), time.Duration(p.below(4))*500*time.Millisecond
	case MarkUnhealthy:
		if s.Subject = p.somePlugin(); p.below(3) > 0 {
			s.Device = 1 + p.below(Capacity[s.Subject])
		}
	case Withdraw, Advertise:
		s.Subject = Licence
	default:
	}
	if k.StartsKubelet() && p.below(3) == 0 {
		s.HoldBack = pick(p, []string{GPU, NIC, All})
	}
	return s
}

func (p *planner) somePod() string {
	if len(p.model.pods) == 0 {
		return ""
	}
	return pick(p, p.model.pods).name
}

// somePlugin prefers the one that more pods use.
func (p *planner) somePlugin() string { return pick(p, []string{GPU, GPU, NIC}) }

func (p *planner) shape() Shape {
	var s Shape
	if p.below(3) > 0 {
		s.Resource, s.Main = GPU, 1
	}
	for i, trait := range traits {
		if p.traits[i] && p.below(trait.oneIn) == 0 {
			trait.apply(p, &s)
		}
	}
	return s
}

// podName names a pod after the step that creates it.
func podName(stepsBefore int) string { return fmt.Sprintf("pod-%d", stepsBefore+1) }

// Closing returns the steps that end a soak. They mend the node, let every pod
// run, drain it, and allocate everything.
func Closing(target Target, steps []Step) []Step {
	m := NewModel(target)
	for _, s := range steps {
		m.play(s)
	}
	var closing []Step
	add := func(s Step, waits bool) {
		if !waits {
			s.Pause = time.Millisecond
		}
		m.play(s)
		closing = append(closing, s)
	}
	for mends := m.mends(); len(mends) > 0; mends = m.mends() {
		add(mends[0], false)
	}
	if m.Supplies[Licence].Doubt && m.APIWasAway {
		add(Step{Kind: RestartKubelet}, false) // or the last pod could be excused
	}
	add(Step{Kind: Rest}, true)
	for len(m.pods) > 0 {
		add(Step{Kind: DeletePod, Subject: m.pods[0].name}, len(m.pods) == 1)
	}
	for i, shape := range Everything {
		add(Step{Kind: CreatePod, Subject: fmt.Sprintf("every-%s-%d", shape.Resource, len(steps)), Shape: shape}, i == len(Everything)-1)
	}
	return closing
}
