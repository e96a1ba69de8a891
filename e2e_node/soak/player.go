package soak

import (
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

const (
	lookPeriod = 150 * time.Millisecond
	// A pod's wait must end within promptness of the cause. On a slow machine it gets
	// longer: until the kubelet has then judged a new pod, and reportLag more.
	promptness = 20 * time.Second
	reportLag  = 10 * time.Second
	// longestStep bounds a step in which the node makes progress, but never catches up.
	longestStep = 3 * node.Timeout
)

// player takes steps on the node.
type player struct {
	node    *node.Node
	watch   *node.Watch
	relay   *node.APIRelay
	proxy   *node.RuntimeProxy // or nil
	plugins map[string]*deviceplugin.Plugin
	handles map[string]*node.Pod

	allocatableMemory int
	numaNode          int64 // of the exclusive CPU and the devices
	renumberings      int
	uncoverMemory     func() error // nil while the machine shows its real memory
	// runsStock differs from the model's RolledBack once stock has crashed with an excuse.
	runsStock    bool
	snapshot     snapshot
	offerChanged time.Time
	// probe is the pod whose rejection is awaited, and needsProbe says that the kubelet may be far behind.
	probe      string
	probes     int
	needsProbe bool

	state    state
	observed contract.SoakCounts
}

// play takes one step, and checks the invariants until the next is due.
func (p *player) play(s plan.Step) (*violation, error) {
	s = p.state.soften(s)
	protected := p.state.protectedInstances()
	p.state.step = s.Kind
	if v, err := p.guard(func() *violation { return p.act(s) }); v != nil || err != nil {
		return v, err
	}
	v, err := p.guard(func() *violation {
		if p.state.model.Waits(s) {
			return p.catchUp()
		}
		time.Sleep(s.Pause)
		v := p.inspect()
		if v == nil && p.state.model.Up() {
			p.readListing() // it makes the kubelet free devices, at an awkward moment
		}
		return v
	})
	if !s.Kind.StartsKubelet() {
		protected = nil
	}
	p.state.countHolders(&p.observed, protected)
	return v, err
}

// inspect looks at the node once, and checks what must always hold.
func (p *player) inspect() *violation {
	p.node.Must(p.node.KubeletCrash())
	p.look()
	p.node.Must(p.node.RuntimeCrash())
	return p.state.judge(always)
}

// catchUp waits until nothing is left for the node to do.
func (p *player) catchUp() *violation {
	if p.needsProbe && !p.state.model.APIAway {
		p.awaitProbe()
	}
	var last violation
	var since, progressed, probed time.Time
	for began := time.Now(); ; time.Sleep(min(max(time.Since(began)/8, lookPeriod), time.Second)) {
		if v := p.inspect(); v != nil {
			return v
		}
		v := p.pending()
		if v == nil {
			for _, pod := range p.state.settle() {
				pod.count(&p.observed)
				delete(p.handles, pod.name)
			}
			return nil
		}
		if v.rule != last.rule || !slices.Equal(v.pods, last.pods) {
			since, probed = time.Now(), time.Time{}
		}
		if v.seen != last.seen {
			progressed = time.Now()
			log.Printf("not caught up: %s", v.seen)
		}
		last = *v
		// Watches that back off can hide the Node from the kubelet for a minute.
		prompt := v.invariant == noVainWait && v.rule != pastDeadline && !p.state.model.APIWasAway
		switch waited := time.Since(since); {
		case time.Since(progressed) > node.Scaled(node.Timeout) || time.Since(began) > node.Scaled(longestStep), !probed.IsZero() && time.Since(probed) > node.Scaled(reportLag):
			v.seen = fmt.Sprintf("after %v, %s", waited.Round(time.Second), v.seen)
			return v
		case prompt && probed.IsZero() && waited > node.Scaled(promptness):
			p.awaitProbe()
			probed = time.Now()
		}
	}
}

// pending returns something that the node has yet to do.
func (p *player) pending() *violation {
	v := p.state.judge(eventually)
	if v != nil && v.invariant != noVainWait { // whether a wait has a cause depends on what is booked
		return v
	}
	p.readListing()
	for _, pod := range p.state.pods {
		// The watch may not have seen the pod at all yet.
		if pod.fate == deleted && !pod.gone && !p.state.model.APIAway {
			pod.readStatus(p.handles[pod.name].Object())
		}
	}
	return p.state.judge(slices.Concat(eventually, finally))
}

// awaitProbe waits until the kubelet has decided on the pods so far. It takes pods
// and sends events in order, and a pod that it must reject costs no container.
func (p *player) awaitProbe() {
	p.probes++
	p.probe = fmt.Sprintf("soak.probe-%d", p.probes) // no step can name a pod so
	probe := p.node.CreatePod(p.probe, misplaced)
	p.node.Until("the kubelet to reject pod "+probe.Name, func() bool {
		p.readWarnings()
		return p.probe == ""
	})
	probe.ForceDelete()
	p.needsProbe = false
}
