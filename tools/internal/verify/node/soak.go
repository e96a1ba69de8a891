package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// waitingFix makes a pod wait for its devices, so a kubelet that has it may not reject a pod.
const waitingFix = "retryable-admission"

// maxStepsSize leaves room in RUN.json, which carries the steps to the node.
const maxStepsSize = 512 << 10

// SoakReport is a soak and how it ended.
type SoakReport struct {
	Branch  string `json:"branch"`
	Kubelet string `json:"kubelet"`
	contract.Soak
	contract.SoakResult
	Replay string `json:"replay"`
	// ReplayShrunk is the command that plays Shrunk.
	ReplayShrunk string `json:"replayShrunk,omitempty"`
}

// Title names what was played.
func (r SoakReport) Title() string {
	if len(r.List) > 0 {
		return "the list of steps"
	}
	return fmt.Sprintf("seed %d", r.Seed)
}

// Failure is nil only if the soak ran to its end and broke no invariant.
func (r SoakReport) Failure() error {
	switch r.Outcome {
	case contract.Green:
		return nil
	case contract.Red:
		return fmt.Errorf("%s broke an invariant at step %d", r.Title(), len(r.Played))
	default:
		return fmt.Errorf("%s ended in an error, with no verdict on the kubelet", r.Title())
	}
}

// ReadSteps reads a file of steps for contract.Soak's List, and checks that the branch can play them.
func ReadSteps(path string, branch *series.Branch) ([]string, error) {
	data, err := textfile.Read(os.DirFS(filepath.Dir(path)), filepath.Base(path), maxStepsSize)
	if err != nil {
		return nil, fault.BadInput("--replay: %w", err)
	}
	steps, err := plan.Parse(plan.Target{Minor: series.Minor(branch.Name), HasStock: true}, strings.Split(textfile.Clean(data), "\n"))
	if err != nil {
		return nil, fault.BadInput("%s: %w", path, err)
	}
	if len(steps) > contract.MaxSoakSteps {
		return nil, fault.BadInput("%s has %d steps: want at most %d", path, len(steps), contract.MaxSoakSteps)
	}
	return plan.Lines(steps), nil
}

// Soak plays a seeded random sequence, or the list of steps that was read from
// listFile, on one kubelet. An error means that there is no result.
func (s *Suite) Soak(ctx context.Context, target Target, soak contract.Soak, listFile string) (SoakReport, error) {
	kubelet, err := s.kubelet(ctx, target)
	if err != nil {
		return SoakReport{}, err
	}
	if target.Origin() == Patched {
		soak.PodsWait = target.Branch.Entry(waitingFix) != nil
		for _, entry := range target.Branch.Entries {
			soak.Fixes = append(soak.Fixes, entry.Fix)
		}
	}
	report := SoakReport{Branch: target.Branch.Name, Kubelet: kubelet, Soak: soak}
	if report.SoakResult, err = s.play(ctx, target, report); err != nil {
		return report, err
	}
	if report.Replay = s.replay(target, soak, len(report.Played)); listFile != "" {
		report.Replay = s.replayList(target, listFile)
	}
	if len(report.Shrunk) > 0 && report.Logs != "" {
		path := filepath.Join(report.Logs, "shrunk.txt")
		if err := safefile.Commit([]safefile.Change{{Path: path, Data: []byte(strings.Join(report.Shrunk, "\n") + "\n")}}); err != nil {
			s.Builder.Log.Printf("the shrunk steps were not saved: %v", err) // the report has them too
		} else {
			report.ReplayShrunk = s.replayList(target, path)
		}
	}
	return report, nil
}

// replay is the shortest command that plays the steps so far. The closing ones follow the last.
func (s *Suite) replay(target Target, soak contract.Soak, played int) string {
	return fmt.Sprintf("%s --seed %d --steps %d", s.soakCommand(target), soak.Seed, max(1, min(played, soak.Steps)))
}

func (s *Suite) replayList(target Target, path string) string {
	return s.soakCommand(target) + " --replay " + proc.Quote(path)
}

func (s *Suite) soakCommand(target Target) string {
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
	if s.Host.VM {
		command += " --node vm"
	}
	if s.Host.Sudo {
		command += " --sudo"
	}
	return command
}

func (s *Suite) play(ctx context.Context, target Target, report SoakReport) (contract.SoakResult, error) {
	kubelet, soak := report.Kubelet, report.Soak
	branch, origin, logDir := target.Branch, target.Origin(), filepath.Join(target.Out, "soak")
	var result contract.SoakResult
	binary, run, err := s.prepare(ctx, branch)
	if err != nil {
		return result, err
	}
	// The soak rolls to stock and back.
	if run.Stock, err = s.stockKubelets(ctx, branch, []*Batch{{Specs: []contract.Spec{{Name: "soak", WithStock: true}}}}); err != nil {
		return result, err
	}
	run.Kubelet, run.Soak, run.LogDir = kubelet, &soak, filepath.Join(logDir, string(origin))
	if err := safefile.MkdirAll(run.LogDir); err != nil {
		return result, err
	}
	defer s.reclaim(ctx, logDir)

	log := s.Builder.Log
	err = log.Stage(fmt.Sprintf("soaking the %s %s kubelet with %s", origin, branch.Name, report.Title()), func() error {
		return runSuite(ctx, s.Host, binary, run, func(event contract.SoakEvent) {
			switch step := event.Begins; {
			case event.Result != nil:
				result = *event.Result
			case event.Tries != nil:
				log.Printf("  shrinking: trying %d steps", len(event.Tries))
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
