package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

func (a *app) verifyCommand() *cobra.Command {
	var node nodeFlags
	var options verify.Options
	var strict bool
	cmd := &cobra.Command{
		Use:   "verify BRANCH",
		Short: "Prove each fix: its tests fail on the stock kubelet and pass on the patched one",
		Long: `Apply the series, build the stock and the patched kubelet, and run every proof on both.
Writes report.html, report.json, junit.xml and the logs to _output/BRANCH/.
The node needs root, or --node vm.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(ctx context.Context, args []string) error {
			releases, err := a.releases(ctx, args)
			if err != nil {
				return err
			}
			if options.Fix != "" && args[0] == series.All {
				if releases = slices.DeleteFunc(releases, func(r *repo.Release) bool { return r.Entry(options.Fix) == nil }); len(releases) == 0 {
					return fault.BadInput("no branch carries %q; `kubequilt status` shows the fixes", options.Fix)
				}
			}
			var reports []*report.Report
			var failed, stopped []error // for the exit code, a failed proof takes precedence over a branch that could not run
			for _, r := range releases {
				options.Out, options.SkipSlow, options.Repo = a.outputDir(r.Name), node.skipSlow, a.repo
				var local *repo.Release
				if a.source != "" {
					local = r
				}
				result, err := verify.Branch(ctx, a.suite(node, local), r, options)
				switch {
				case ctx.Err() != nil:
					return ctx.Err()
				case err != nil:
					stopped = append(stopped, err)
				case result.Fails(strict):
					failed = append(failed, fmt.Errorf("branch %s: the verdict is %s", r.Name, result.Verdict))
				}
				if result != nil {
					reports = append(reports, result)
				}
			}
			if len(reports) > 0 {
				stopped = append(stopped, a.print(oneOrAll(args, reports), func(t *text) {
					for _, r := range reports {
						describeReport(t, r, a.outputDir(r.Branch))
					}
				}))
			}
			if len(failed) > 0 {
				return errors.New(errors.Join(append(failed, stopped...)...).Error())
			}
			return errors.Join(stopped...)
		}),
	}
	node.register(cmd)
	cmd.Flags().StringVar(&options.Fix, "fix", "", "run only the proofs and feature specs of `FIX`")
	cmd.Flags().BoolVar(&options.Each, "each", false, "also prove each fix alone, on top of only what it requires")
	cmd.Flags().BoolVar(&options.UnitOnly, "unit-only", false, "run only the unit proofs, which need no root")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on a patch that names no proof")
	a.sourceFlag(cmd)
	return cmd
}

func describeReport(t *text, r *report.Report, dir string) {
	t.line("%s (%s)", r.Branch, r.Base)
	t.origin(r.Source)
	for _, test := range r.Tests() {
		var outcomes []string
		for _, side := range report.Sides {
			if run, ran := test.Runs[side]; ran {
				outcomes = append(outcomes, fmt.Sprintf("%s %s", side, run.Outcome))
			}
		}
		if test.Verdict == report.Passed {
			t.line("  %-8s  %s", test.Verdict, test.Name)
			continue
		}
		t.line("  %-8s  %s (%s): %s", test.Verdict, test.Fix, test.Kind, test.Name)
		t.line("            %s", strings.Join(outcomes, ", "))
		if test.Verdict == report.Proven || test.Verdict == report.Open {
			t.indented("            ", "symptom: "+test.Symptom)
		}
		for _, side := range test.Faults() {
			t.line("            on %s, %s:", side, test.Runs[side].Outcome)
			describeRun(t, "              ", test.Runs[side])
		}
	}
	for _, fix := range r.Unproven {
		t.line("  %-8s  %s: the patch names no proof", report.Unproven, fix)
	}
	for _, skip := range r.Skipped {
		t.indented("  ", fmt.Sprintf("skipped   %s\n          %s", skip.Name, skip.Reason))
	}
	if r.Go != "" {
		t.line("  built with %s; upstream released with %s", r.Go, cmp.Or(r.UpstreamGo, "a Go that its source does not name"))
	}
	t.line("%s: %s; see %s and report.html", r.Branch, r.Verdict, filepath.Join(dir, "report.json"))
}
