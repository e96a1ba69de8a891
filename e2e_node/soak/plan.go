package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// maxOutage is the number of steps after which whatever is down or sick is
// mended. A kubelet rightly gives up on a plugin that stays away for minutes.
const maxOutage = 10

// odds weigh the kinds against each other, among the steps that the model allows.
var odds = []struct {
	kind   kind
	weight int
}{
	{createPod, 40}, {deletePod, 9}, {forceDeletePod, 9}, {crashContainer, 10},
	{killKubelet, 6}, {startKubelet, 14}, {restartKubelet, 4}, {reboot, 3},
	{stopRuntime, 7}, {startRuntime, 14}, {startEarly, 12},
	{killPlugin, 3}, {startPlugin, 14}, {delayPlugin, 3}, {sickenDevices, 4}, {healDevices, 14},
}

// planner makes steps from a seed and the model alone, so that every kubelet gets the same.
type planner struct {
	// The output of PCG is fixed, where the methods of rand.Rand may change with Go.
	random *rand.PCG
	model  model
	steps  []step
}

// plan returns count random steps, which are a prefix of those for any larger
// count, and then the steps that close the run.
func plan(seed uint64, count int) []step {
	p := planner{random: rand.NewPCG(seed, 0)}
	for outage := 0; len(p.steps) < count; {
		s := p.draw()
		if mend, needed := p.mend(); !needed {
			outage = 0
		} else if outage++; outage > maxOutage {
			s = mend
		}
		if p.model.allows(s) {
			p.add(s, p.below(3) > 0 && s.kind != crashContainer, time.Duration(p.below(8))*50*time.Millisecond)
		}
	}
	p.close()
	return p.steps
}

func (p *planner) below(n int) int { return int(p.random.Uint64() % uint64(n)) }

// draw returns a random step that the model allows.
func (p *planner) draw() step {
	// As a controller does, replace a pod that is gone, so that the two compete.
	if n := len(p.steps); n > 0 && p.steps[n-1].kind == forceDeletePod && p.below(3) > 0 {
		return p.creation(p.shapeOf(p.steps[n-1].pod))
	}
	total := 0
	for _, o := range odds {
		total += o.weight
	}
	for {
		i := 0
		for roll := p.below(total); roll >= odds[i].weight; i++ {
			roll -= odds[i].weight
		}
		if s := p.detail(odds[i].kind); p.model.allows(s) {
			return s
		}
	}
}

// detail picks what a step of this kind acts on.
func (p *planner) detail(k kind) step {
	s := step{kind: k}
	switch {
	case k == createPod:
		s = p.creation(shapes[p.below(len(shapes))])
	case k == deletePod || k == forceDeletePod || k == crashContainer:
		if pods := p.model.pods; len(pods) > 0 {
			s.pod = pods[p.below(len(pods))].name
		}
	case k == delayPlugin:
		s.delay = time.Duration(p.below(4)) * 500 * time.Millisecond
	case k == sickenDevices && p.below(3) > 0:
		s.device = fmt.Sprintf("dev-%d", p.below(deviceCount))
	case k.startsKubelet():
		s.holdBack = !p.model.pluginAway && p.below(3) == 0
	}
	return s
}

// creation names the pod after its shape and its step.
func (p *planner) creation(s shape) step {
	return step{kind: createPod, pod: fmt.Sprintf("%s-%d", s.name, len(p.steps)+1), shape: s}
}

func (p *planner) shapeOf(pod string) shape {
	return p.steps[slices.IndexFunc(p.steps, func(s step) bool { return s.pod == pod })].shape
}

// mend returns a step that brings back something that is down or sick.
func (p *planner) mend() (s step, needed bool) {
	for _, k := range []kind{startRuntime, startKubelet, startPlugin, healDevices} {
		if s = (step{kind: k}); p.model.allows(s) {
			return s, true
		}
	}
	return step{}, false
}

func (p *planner) add(s step, settle bool, pause time.Duration) {
	p.model.act(s)
	if s.settles = settle && p.model.up(); s.settles {
		p.model.settle()
	} else {
		s.pause = pause
	}
	p.steps = append(p.steps, s)
}

// close mends the node, lets every pod run, drains it, and allocates everything.
func (p *planner) close() {
	for s, needed := p.mend(); needed; s, needed = p.mend() {
		p.add(s, false, 0)
	}
	p.add(step{kind: rest}, true, 0)
	for _, pod := range slices.Clone(p.model.pods) {
		p.add(step{kind: deletePod, pod: pod.name}, len(p.model.pods) == 1, 0)
	}
	p.add(p.creation(everything), true, 0)
}
