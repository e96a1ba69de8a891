package nodetest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/fault"
	"github.com/kubequilt/kubequilt/tools/internal/proc"
	"github.com/kubequilt/kubequilt/tools/internal/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/series"
)

// Soak plays a seeded random sequence on one kubelet. An error means that there is no result.
func (s *Suite) Soak(ctx context.Context, branch *series.Branch, kubelet string, origin Origin, soak contract.Soak, logDir string) (contract.SoakResult, error) {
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
		return s.runSoak(ctx, binary, run, func(event contract.SoakEvent) {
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

func (s *Suite) runSoak(ctx context.Context, binary string, run contract.Run, report func(contract.SoakEvent)) error {
	file, err := os.CreateTemp("", "kubequilt-run-*.json")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(run), file.Close()); err != nil {
		return err
	}
	_, err = proc.Cmd{
		Args: s.Host.AsRoot(binary, "run", file.Name()),
		Stdout: &proc.LineWriter{Line: func(line string) {
			var event contract.SoakEvent
			if json.Unmarshal([]byte(line), &event) == nil {
				report(event)
			}
		}},
	}.Run(ctx)
	if failure, ok := errors.AsType[*proc.Error](err); ok && proc.ExitCode(err) == contract.ExitHostLacks {
		return fault.HostLacks("this machine cannot run a node: %s", cmp.Or(proc.Tail(failure.Output, 10), failure.Err.Error()))
	}
	return err
}
