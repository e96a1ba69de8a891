package node

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// waitingFix makes a pod wait for its devices, so a kubelet that has it may not reject a pod.
const waitingFix = "retryable-admission"

// SoakReport is a soak and how it ended.
type SoakReport struct {
	Branch  string `json:"branch"`
	Kubelet string `json:"kubelet"`
	contract.Soak
	contract.SoakResult
	Replay string `json:"replay"`
}

// Failure is nil only if the soak ran to its end and broke no invariant.
func (r SoakReport) Failure() error {
	switch r.Outcome {
	case contract.Green:
		return nil
	case contract.Red:
		return fmt.Errorf("seed %d broke an invariant at step %d", r.Seed, len(r.Played))
	default:
		return fmt.Errorf("seed %d ended in an error, with no verdict on the kubelet", r.Seed)
	}
}

// Soak plays a seeded random sequence on one kubelet. An error means that there is no result.
func (s *Suite) Soak(ctx context.Context, target Target, soak contract.Soak) (SoakReport, error) {
	kubelet, err := s.kubelet(ctx, target)
	if err != nil {
		return SoakReport{}, err
	}
	soak.PodsWait = target.Origin() == Patched && target.Branch.Entry(waitingFix) != nil
	result, err := s.play(ctx, target, kubelet, soak)
	return SoakReport{target.Branch.Name, kubelet, soak, result, s.replay(target, soak, len(result.Played))}, err
}

// replay is the shortest command that plays the steps so far. The closing ones follow the last.
func (s *Suite) replay(target Target, soak contract.Soak, played int) string {
	command := "kubequilt soak " + target.Branch.Name
	if target.Stock {
		command += " --stock"
	}
	if target.Given != "" {
		command += " --kubelet " + proc.Quote(target.Given)
	}
	if s.Local != nil {
		command += " --source " + proc.Quote(s.Local.Source.Origin().Path)
	}
	if s.Host.Sudo {
		command += " --sudo"
	}
	return fmt.Sprintf("%s --seed %d --steps %d", command, soak.Seed, max(1, min(played, soak.Steps)))
}

func (s *Suite) play(ctx context.Context, target Target, kubelet string, soak contract.Soak) (contract.SoakResult, error) {
	branch, origin, logDir := target.Branch, target.Origin(), filepath.Join(target.Out, "soak")
	var result contract.SoakResult
	binary, run, err := s.prepare(ctx, branch)
	if err != nil {
		return result, err
	}
	run.Kubelet, run.Soak, run.LogDir = kubelet, &soak, filepath.Join(logDir, string(origin))
	if err := safefile.MkdirAll(run.LogDir); err != nil {
		return result, err
	}
	defer s.reclaim(ctx, logDir)

	log := s.Builder.Log
	err = log.Stage(fmt.Sprintf("soaking the %s %s kubelet with seed %d", origin, branch.Name, soak.Seed), func() error {
		return runSuite(ctx, s.Host, binary, run, func(event contract.SoakEvent) {
			switch step := event.Begins; {
			case event.Result != nil:
				result = *event.Result
			case step == nil:
			case step.Number > soak.Steps:
				log.Printf("  closing: %s", step.Text)
			default:
				log.Printf("  %d of %d: %s", step.Number, soak.Steps, step.Text)
			}
		})
	})
	if err == nil && result.Outcome == "" {
		err = errors.New("the node suite gave no result; the e2e_node/ of this checkout may have no soak")
	}
	return result, err
}
