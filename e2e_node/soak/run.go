package soak

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
)

// exitLag is how long after a failed call a dying kubelet may still seem alive.
const exitLag = 3 * time.Second

// abort is the panic with which the node ends a soak that it cannot serve.
type abort struct{ error }

// Run starts the node and plays order.Soak, in the sandbox. It writes the events
// that package contract describes. A broken invariant is a result, not an error.
func Run(order node.Order, stdout io.Writer) error {
	if steps := order.Soak.Steps; steps < 1 || steps > contract.MaxSoakSteps {
		return fmt.Errorf("soak.steps is %d: want 1 to %d", steps, contract.MaxSoakSteps)
	}
	log.SetFlags(log.Ltime | log.Lmicroseconds) // to line up with the kubelet's log
	began, events := time.Now(), json.NewEncoder(stdout)
	p := &player{
		kubelet: kubeletFor(order.Minor), handles: map[string]*node.Pod{}, podsWait: order.Soak.PodsWait,
		result: contract.SoakResult{Outcome: contract.Green, Played: []contract.SoakStep{}, Kinds: map[string]int{}},
	}
	var broken *violation
	var err error
	if p.node, err = node.Start(order, func(err error) { panic(abort{err}) }); err == nil {
		broken, err = p.playAll(plan(order.Soak.Seed, order.Soak.Steps), events)
	}
	result := &p.result
	switch {
	case broken != nil:
		result.Outcome, result.Invariant, result.Message = contract.Red, broken.invariant, broken.seen
	case err != nil:
		result.Outcome, result.Message = contract.Error, err.Error()
	}
	p.state.countPods(&result.Observed)
	result.Seconds = time.Since(began).Seconds()
	if result.Outcome != contract.Green {
		log.Printf("%s: %s", result.Outcome, result.Message)
		if result.Logs, err = p.node.KeepLogs(fmt.Sprintf("seed %d", order.Soak.Seed)); err != nil {
			result.Message += fmt.Sprintf("\n(keeping the logs: %v)", err)
		}
	}
	return events.Encode(contract.SoakEvent{Result: result})
}

func kubeletFor(minor int) node.Kubelet {
	kubelet := node.Kubelet{ExclusiveCPUs: exclusiveCPUs}
	if minor >= 35 {
		kubelet.Config = map[string]any{"crashLoopBackOff": map[string]any{"maxContainerRestartPeriod": "1s"}}
	}
	return kubelet
}

func (p *player) playAll(steps []step, events *json.Encoder) (broken *violation, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abort:
			broken, err = p.blame(cause.error)
		default:
			panic(cause)
		}
	}()
	p.setUp()
	for i, s := range steps {
		played := contract.SoakStep{Number: i + 1, Kind: string(s.kind), Text: s.String()}
		p.result.Played = append(p.result.Played, played)
		p.result.Kinds[played.Kind]++
		log.Printf("step %d: %s", played.Number, played.Text)
		if err := events.Encode(contract.SoakEvent{Begins: &played}); err != nil {
			return nil, err
		}
		protected := p.state.protectedInstances()
		if v := p.play(s); v != nil {
			return v, nil
		}
		if !s.kind.startsKubelet() {
			protected = nil
		}
		p.state.countHolders(&p.result.Observed, protected)
	}
	return p.crash(), nil
}

func (p *player) setUp() {
	online, err := os.ReadFile("/sys/devices/system/cpu/online")
	p.node.Must(err)
	p.state.allCPUs, err = cpuset.Parse(strings.TrimSpace(string(online)))
	p.node.Must(err)
	p.node.Reset()
	p.node.StartKubelet(p.kubelet)
	p.plugin = p.node.StartPlugin(resource, deviceplugin.Devices(deviceCount))
	p.readOffer()
}

// blame tells a call that failed because the kubelet crashed from an error of the
// harness. A kubelet that does not start in the first place is an error too.
func (p *player) blame(err error) (*violation, error) {
	for began := time.Now(); p.node.KubeletAlive() && time.Since(began) < exitLag; {
		time.Sleep(lookPeriod)
	}
	runtimeCrash := p.node.RuntimeCrash()
	if v := p.crash(); v != nil && runtimeCrash == nil && len(p.result.Played) > 0 {
		return v, nil
	}
	if runtimeCrash != nil && !strings.Contains(err.Error(), runtimeCrash.Error()) {
		err = errors.Join(err, runtimeCrash)
	}
	return nil, err
}
