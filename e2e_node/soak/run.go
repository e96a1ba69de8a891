// Package soak plays a seeded random sequence of steps on the node, and checks
// invariants after each. docs/node.md describes both.
package soak

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// releasedKinds are the names that scripts know some kinds by, in JSON.
var releasedKinds = map[plan.Kind]string{plan.MarkUnhealthy: "sicken-devices", plan.MarkHealthy: "heal-devices"}

// soak is one run, with the trials that shrink its failure.
type soak struct {
	order  *contract.Soak
	target plan.Target
	node   *node.Node
	events *json.Encoder
}

// Run starts the node and plays order.Soak, in the sandbox. It writes the events
// that package contract describes. A broken invariant is a result, not an error.
func Run(order node.Order, stdout io.Writer) error {
	s := soak{order: order.Soak, target: plan.Target{Minor: order.Minor, HasStock: order.Stock[order.Minor] != ""}, events: json.NewEncoder(stdout)}
	steps, err := s.steps()
	if err != nil {
		return err
	}
	log.SetFlags(log.Ltime | log.Lmicroseconds) // to line up with the kubelet's log
	began := time.Now()
	result := &contract.SoakResult{Outcome: contract.Green, Played: []contract.SoakStep{}, Kinds: map[string]int{}}
	var broken *violation
	if s.node, err = node.Start(order, func(err error) { panic(abort{err}) }); err == nil {
		broken, err = s.playAndReport(steps, result)
	}
	switch {
	case broken != nil:
		result.Outcome, result.Invariant, result.Message = contract.Red, broken.invariant, broken.seen
	case err != nil:
		result.Outcome, result.Message = contract.Error, err.Error()
	}
	result.Seconds = time.Since(began).Seconds()
	if result.Outcome != contract.Green {
		log.Printf("%s: %s", result.Outcome, result.Message)
		title := fmt.Sprintf("seed %d", s.order.Seed)
		if len(s.order.List) > 0 {
			title = "replay"
		}
		if result.Logs, err = s.node.KeepLogs(title); err != nil {
			result.Message += fmt.Sprintf("\n(keeping the logs: %v)", err)
		}
	}
	if broken != nil && s.order.ShrinkSeconds > 0 {
		result.Shrunk = plan.Lines(s.shrink(steps[:len(result.Played)], broken))
	}
	return s.events.Encode(contract.SoakEvent{Result: result})
}

func (s *soak) steps() (steps []plan.Step, err error) {
	switch count := s.order.Steps; {
	case count < 1 || count > contract.MaxSoakSteps:
		return nil, fmt.Errorf("soak.steps is %d: want 1 to %d", count, contract.MaxSoakSteps)
	case len(s.order.List) == 0:
		steps = plan.Random(s.target, s.order.Seed, count)
	default:
		if steps, err = plan.Parse(s.target, s.order.List); err != nil {
			return nil, fmt.Errorf("soak.list: %w", err)
		}
	}
	return slices.Concat(steps, plan.Closing(s.target, steps)), nil
}

func (s *soak) playAndReport(steps []plan.Step, result *contract.SoakResult) (*violation, error) {
	p := newPlayer(s.node, s.target, s.order.PodsWait, s.order.Fixes)
	broken, err := p.playAll(steps, func(step plan.Step) error {
		played := contract.SoakStep{Number: len(result.Played) + 1, Kind: cmp.Or(releasedKinds[step.Kind], string(step.Kind)), Text: step.String()}
		result.Played = append(result.Played, played)
		result.Kinds[played.Kind]++
		return s.events.Encode(contract.SoakEvent{Begins: &played})
	})
	for _, pod := range p.state.pods {
		pod.count(&p.observed)
	}
	result.Observed, result.Excused = p.observed, p.state.excused
	return broken, err
}

// playAll plays steps on a fresh node, up to the first violation. It calls begins before each.
func (p *player) playAll(steps []plan.Step, begins func(plan.Step) error) (broken *violation, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer func() { err = errors.Join(err, p.tearDown()) }()
	// A kubelet that does not start in the first place is an error, not a violation.
	if err := attempt(func() { p.setUp(ctx, steps[0].Setup) }); err != nil {
		return nil, err
	}
	for i, step := range steps {
		log.Printf("step %d: %s", i+1, step)
		if err := begins(step); err != nil {
			return nil, err
		}
		if v, err := p.play(step); v != nil || err != nil {
			return v, err
		}
	}
	return p.crash(), nil
}

// shrink looks for fewer steps that break the same invariant, until its time is up.
// A step that has begun by then is played to its end.
func (s *soak) shrink(steps []plan.Step, broken *violation) []plan.Step {
	deadline := time.Now().Add(time.Duration(s.order.ShrinkSeconds) * time.Second)
	return plan.Shrink(s.target, steps, broken.pods, func(candidate []plan.Step) (failedAt int, stop bool) {
		if err := s.events.Encode(contract.SoakEvent{Tries: plan.Lines(candidate)}); err != nil {
			return 0, true
		}
		played := 0
		v, err := newPlayer(s.node, s.target, s.order.PodsWait, s.order.Fixes).playAll(candidate, func(plan.Step) error {
			if played++; time.Now().After(deadline) {
				return context.DeadlineExceeded
			}
			return nil
		})
		if v != nil && v.invariant == broken.invariant {
			failedAt = played
		}
		return failedAt, time.Now().After(deadline) || err != nil && played == 0
	})
}
