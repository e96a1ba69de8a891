package soak

import (
	"log"
	"slices"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
)

const (
	lookPeriod = 100 * time.Millisecond
	// offerLag is the time that the kubelet gets to see its own Node's new status,
	// by which it admits pods. Nothing shows when it has.
	offerLag = 750 * time.Millisecond
	// headStart is how long a kubelet runs before its runtime, unless it gives up.
	headStart = time.Second
)

// player takes steps on the node.
type player struct {
	node    *node.Node
	kubelet node.Kubelet
	plugin  *deviceplugin.Plugin
	handles map[string]*node.Pod
	// podsWait leaves no excuse for a rejection.
	podsWait bool

	model        model
	state        state
	offerChanged time.Time
	result       contract.SoakResult
}

// play takes one step, and checks the invariants until the next is due.
func (p *player) play(s step) *violation {
	if v := p.crash(); v != nil { // killing the kubelet would hide it
		return v
	}
	began := time.Now()
	p.act(s)
	p.model.act(s)
	for _, pod := range p.state.pods {
		pod.excused = pod.excused || !p.podsWait && p.model.doubt && pod.shape.devices() > 0
	}
	if !s.settles {
		time.Sleep(s.pause)
		return p.inspect()
	}
	if s.kind.startsKubelet() {
		p.awaitAdmission(began)
	}
	p.state.patient = s.kind == rest
	defer p.model.settle()
	for began = time.Now(); ; time.Sleep(lookPeriod) {
		if v := p.inspect(); v != nil {
			return v
		}
		v := p.state.judge(eventually)
		if v == nil {
			return nil
		}
		if time.Since(began) > node.Timeout {
			return violated(v.invariant, "after %v, %s", node.Timeout, v.seen)
		}
	}
}

// inspect looks at the node once, and checks what must always hold.
func (p *player) inspect() *violation {
	if err := p.node.KubeletCrash(); err != nil {
		return violated(noCrash, "%v", err)
	}
	p.look()
	p.node.Must(p.node.RuntimeCrash())
	return p.state.judge(always)
}

// crash reads the kubelet's log, which is too slow for every look.
func (p *player) crash() *violation {
	if err := p.node.KubeletPanic(); err != nil {
		return violated(noCrash, "%v", err)
	}
	return nil
}

func (p *player) act(s step) {
	if s.holdBack {
		p.plugin.HoldBack()
	}
	switch s.kind {
	case createPod:
		if !p.model.doubt && s.shape.devices() > 0 {
			time.Sleep(time.Until(p.offerChanged.Add(offerLag)))
		}
		p.handles[s.pod] = p.node.CreatePod(s.pod, s.shape.options()...)
		p.state.pods = append(p.state.pods, newPod(s.pod, s.shape))
	case deletePod:
		p.handles[s.pod].Delete()
		p.pod(s.pod).fate = deleted
	case forceDeletePod:
		p.handles[s.pod].ForceDelete()
		p.pod(s.pod).fate = forceDeleted
	case crashContainer:
		p.crashMain(s.pod)
	case killKubelet:
		p.node.KillKubelet()
	case startKubelet, restartKubelet:
		p.node.RestartKubelet()
	case startEarly:
		p.startKubeletBeforeRuntime()
	case stopRuntime:
		p.node.StopRuntime()
	case startRuntime:
		p.node.StartRuntime()
	case reboot:
		p.reboot()
	case killPlugin:
		p.plugin.Kill()
	case startPlugin:
		p.plugin.Release()
		p.plugin.Start()
	case delayPlugin:
		p.plugin.Delay(s.delay)
	case sickenDevices:
		p.plugin.SetHealthy(false, strings.Fields(s.device)...)
	case healDevices:
		p.plugin.SetHealthy(true)
	case rest:
	}
	if s.kind.startsKubelet() || s.kind == startPlugin || s.kind == healDevices {
		p.state.offered = 0 // an offer that looks unchanged may be an old one
	}
}

func (p *player) pod(name string) *pod {
	return p.state.pods[slices.IndexFunc(p.state.pods, func(pod *pod) bool { return pod.name == name })]
}

func (p *player) crashMain(name string) {
	main := p.pod(name).main()
	// One that has stopped since the last look stays protected, for the next look to find.
	if handle := p.handles[name].Main(); main.protected != "" && handle.Running() {
		handle.Exit(1)
		main.release()
		return
	}
	log.Printf("pod %s has no running container to crash", name)
	p.result.Observed.IdleCrashes++
}

func (p *player) reboot() {
	p.node.KillKubelet()
	objects := p.node.Pods() // the last statuses before the reboot
	for _, pod := range p.state.pods {
		pod.readStatus(objects[pod.name])
		for _, c := range pod.containers {
			c.release()
		}
	}
	p.node.Reboot()
}

// startKubeletBeforeRuntime does as a service manager does: a kubelet that finds
// no runtime may give up, and is started again. It may not panic.
func (p *player) startKubeletBeforeRuntime() {
	p.node.KillKubelet()
	p.node.LaunchKubelet(p.kubelet)
	for began := time.Now(); p.node.KubeletAlive() && time.Since(began) < headStart; {
		time.Sleep(lookPeriod)
	}
	p.node.StartRuntime()
	if err := p.node.KubeletStarts(); err != nil {
		if strings.HasPrefix(err.Error(), "kubelet panicked") {
			p.node.Must(err)
		}
		log.Printf("with no runtime, the %v", err)
		p.node.RestartKubelet()
	}
}
