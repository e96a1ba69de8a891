package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt/tools/internal/ci/pipeline"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/verify/check"
)

func (a *app) checkCommand() *cobra.Command {
	var strict, types bool
	cmd := &cobra.Command{
		Use:   "check [BRANCH]",
		Short: "Check that every series applies exactly and is well formed",
		Long: `Check that every series applies with exact context, that each fix applies with only its
Requires, that trailers are valid, that patched Go is gofmt-clean, that no patch file
is unused, that each fix's releases.yaml agrees with the branch, and that generated CI pipelines
are not stale. In a patch that names no proof, a gofmt fault is only a warning. Nothing is compiled.
With --types, also type-check the patched tree. That ends the mark on fixes that were ported with --no-typecheck.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(ctx context.Context, args []string) error {
			releases, err := a.releases(ctx, args)
			if err != nil {
				return err
			}
			results := make([]check.Result, len(releases))
			var group errgroup.Group
			for i, r := range releases {
				group.Go(func() (err error) {
					results[i], err = check.Branch(a.repo, r)
					return err
				})
			}
			if err := group.Wait(); err != nil {
				return err
			}
			for i := 0; types && i < len(releases); i++ { // one at a time: each holds a whole kubelet's types
				if err := check.Types(ctx, a.repo, a.builder, releases[i], &results[i]); err != nil {
					return err
				}
			}
			unused, err := a.repo.UnusedPatches()
			if err != nil {
				return err
			}
			stale, err := pipeline.Stale(a.repo)
			if err != nil {
				return err
			}
			var origin *source.Origin
			if a.source != "" {
				origin = releases[0].Source.Origin()
			}
			return a.reportCheck(results, origin, unused, stale, strict)
		}),
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on a patch that names no proof, and on warnings")
	cmd.Flags().BoolVar(&types, "types", false, "type-check the whole patched series, with its tests")
	a.sourceFlag(cmd)
	return cmd
}

func (a *app) reportCheck(results []check.Result, origin *source.Origin, unused, stale []string, strict bool) error {
	var problems []string
	for _, result := range results {
		problems = append(problems, result.Problems...)
		for _, warning := range result.Warnings {
			if strict {
				problems = append(problems, warning)
			} else {
				a.log.Printf("warning: %s", warning)
			}
		}
		if strict && len(result.Unproven) > 0 {
			problems = append(problems, "branch "+result.Branch+": no Proof-Unit or Proof-E2E trailer in "+strings.Join(result.Unproven, ", "))
		}
	}
	for _, name := range unused {
		problems = append(problems, name+" is in no series; list it in one, or delete it")
	}
	if len(stale) > 0 {
		problems = append(problems, "the CI pipelines are stale ("+strings.Join(stale, ", ")+"); run `kubequilt ci generate`")
	}
	err := a.print(withOrigin(origin, map[string]any{"ok": len(problems) == 0, "branches": results, "unused": append([]string{}, unused...), "stale": stale}), func(t *text) {
		for _, result := range results {
			verdict := "ok"
			if len(result.Problems) > 0 {
				verdict = count(len(result.Problems), "problem", "problems")
			}
			if len(result.Unproven) > 0 {
				verdict += "; unproven: " + strings.Join(result.Unproven, ", ")
			}
			if len(result.Unchecked) > 0 {
				verdict += "; unchecked until `check --types` passes: " + strings.Join(result.Unchecked, ", ")
			}
			t.line("%s\t%s\t%s\t%s", result.Branch, result.Base, count(result.Patches, "patch", "patches"), verdict)
		}
		t.origin(origin)
	})
	if err == nil && len(problems) > 0 {
		err = errors.New("check failed\n" + strings.Join(problems, "\n"))
	}
	return err
}
