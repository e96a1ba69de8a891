package node

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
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
