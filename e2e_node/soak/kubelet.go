package soak

import (
	"errors"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

const (
	// headStart is how long a kubelet runs before its runtime, unless it gives up.
	headStart = time.Second
	// exitLag is how long after a failed call a dying kubelet may still seem alive.
	exitLag = 3 * time.Second
	// firstAnswer is how long a new kubelet gets to list its pods. It is short, so that the next step can still meet the start.
	firstAnswer = 100 * time.Millisecond
)

// abort is the panic with which the node ends what it cannot serve.
type abort struct{ error }

func (p *player) kubeletOptions() node.Kubelet {
	setup, minor := p.state.model.Setup, p.state.model.Target.Minor
	options := node.Kubelet{
		ExclusiveCPUs: 1, MemoryPolicy: setup.MemoryPolicy, TopologyPolicy: setup.TopologyPolicy,
		Flags: []string{p.relay.Flag()},
		// Slower than in specs, so that several soaks can share a CPU.
		Config: map[string]any{"nodeStatusUpdateFrequency": "1s", "syncFrequency": "5s", "cpuManagerReconcilePeriod": "1s"},
	}
	if minor >= 35 {
		options.Config["crashLoopBackOff"] = map[string]any{"maxContainerRestartPeriod": "1s"}
	}
	if p.proxy != nil && minor >= 27 {
		options.Config["containerRuntimeEndpoint"] = p.proxy.Endpoint()
	} else if p.proxy != nil {
		options.Flags = append(options.Flags, "--container-runtime-endpoint="+p.proxy.Endpoint())
	}
	if setup.ShortWait && p.state.podsWait && !p.runsStock {
		options.Flags = append(options.Flags, "--admission-retry-timeout="+plan.ShortWaitTimeout.String())
	}
	return options
}

// endKubelet kills the kubelet if it runs, after a last look at what it has done.
func (p *player) endKubelet() *violation {
	if p.state.model.KubeletDown {
		return nil
	}
	if v := p.inspect(); v != nil {
		return v
	}
	if v := p.crash(); v != nil {
		return v
	}
	p.node.KillKubelet()
	for _, pod := range p.state.pods {
		pod.interrupted = pod.interrupted || !pod.up()
		// The next kubelet may no longer find its previous version, and may find a sandbox that had no answer yet.
		pod.successor = false
		if pod.answer == answerDue && pod.admissible {
			pod.answer = answerMissed
		}
		// Stock may have rejected it and freed its devices, with no time to say so or to stop it.
		pod.forgotten = pod.forgotten || p.runsStock && p.needsProbe && pod.shape.NeedsDevices() && pod.started()
	}
	return nil
}

// startKubelet starts a kubelet, which the model has as running already.
func (p *player) startKubelet(beforeRuntime bool) {
	s := &p.state
	p.needsProbe = true
	s.stockRanLately = s.stockRanLately || p.runsStock
	s.stockMetLoss = s.stockMetLoss || p.runsStock && s.model.CheckpointLost
	// Each kubelet judges a static pod anew, and counts failed calls anew.
	p.readWarnings()
	s.forgive()
	for _, plugin := range p.plugins {
		plugin.FailOnce(deviceplugin.Allocate, nil)
	}
	for _, pod := range s.pods {
		pod.mishaps = 0
		if pod.shape.Static && pod.writtenOff {
			pod.forgotten = (pod.runs() || pod.sandboxLeft) && pod.shape.NeedsDevices()
			pod.ending, pod.writtenOff, pod.downSince = "", false, time.Now()
			pod.startAfresh(time.Now())
		}
	}
	s.grantExcuses()

	if p.node.InstallTested(); p.runsStock {
		p.node.InstallStock()
	}
	p.node.LaunchKubelet(p.kubeletOptions())
	if beforeRuntime {
		for began := time.Now(); p.node.KubeletAlive() && time.Since(began) < headStart; {
			time.Sleep(lookPeriod)
		}
		p.startRuntime()
	}
	p.awaitKubelet()
	// As under a service manager, a kubelet that finds no runtime may give up. It may not panic.
	if err := p.node.KubeletCrash(); beforeRuntime && err != nil && !strings.HasPrefix(err.Error(), "kubelet panicked") {
		log.Printf("with no runtime, the %v", err)
		p.node.LaunchKubelet(p.kubeletOptions())
		p.awaitKubelet()
	}
}

// awaitKubelet waits until the kubelet serves or has ended. The API server may be away.
func (p *player) awaitKubelet() {
	p.node.Await("the kubelet to serve", func() error {
		for _, socket := range []string{node.DevicePluginDir + "/kubelet.sock", node.KubeletDir + "/pod-resources/kubelet.sock"} {
			conn, err := net.Dial("unix", socket)
			if !p.node.KubeletAlive() {
				return nil
			} else if err != nil {
				return err
			}
			p.node.Must(conn.Close())
		}
		return nil
	})
}

// crash reads the kubelet's log, which is too slow for every look.
func (p *player) crash() *violation {
	if err := p.node.KubeletPanic(); err != nil {
		return violated(noCrash, "%v", err)
	}
	return nil
}

// guard runs do, and tells a crash of the kubelet from an error of the harness.
// After a crash that has an excuse, it runs do again.
func (p *player) guard(do func() *violation) (*violation, error) {
	var used []string
	for {
		var v *violation
		err := attempt(func() { v = do() })
		if err != nil {
			v, err = p.blame(err)
		}
		if v == nil || v.invariant != noCrash {
			return v, err
		}
		i := slices.IndexFunc(crashExcuses, func(e crashExcuse) bool {
			return !slices.Contains(used, e.name) && e.message.MatchString(v.seen) && e.covers(&p.state)
		})
		if i < 0 {
			return v, nil
		}
		used = append(used, crashExcuses[i].name)
		if err := attempt(func() { p.mendCrash(crashExcuses[i]) }); err != nil {
			return nil, err
		}
	}
}

func attempt(do func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	do()
	return nil
}

// blame tells a call that failed because the kubelet crashed from an error of the harness.
func (p *player) blame(err error) (*violation, error) {
	for began := time.Now(); p.node.KubeletAlive() && time.Since(began) < exitLag; {
		time.Sleep(lookPeriod)
	}
	runtimeCrash := p.node.RuntimeCrash()
	if v := p.crash(); v != nil && runtimeCrash == nil {
		return v, nil
	}
	if runtimeCrash != nil && !strings.Contains(err.Error(), runtimeCrash.Error()) {
		err = errors.Join(err, runtimeCrash)
	}
	return nil, err
}

func (p *player) mendCrash(e crashExcuse) {
	log.Printf("the kubelet's end is excused: %s", e.name)
	p.state.excused[e.name]++
	if e.remove != "" {
		p.node.Must(os.Remove(e.remove))
	} else {
		p.runsStock = false
	}
	p.node.KillKubelet()
	p.state.model.Act(plan.Step{Kind: plan.RestartKubelet})
	p.startKubelet(false)
}
