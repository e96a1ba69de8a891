package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify/unit"
)

type testedBranch struct {
	Branch   string         `json:"branch"`
	Packages []unit.Package `json:"packages"`
	Source   *source.Origin `json:"source,omitempty"`
}

func (a *app) testCommand() *cobra.Command {
	var race bool
	var only string
	cmd := &cobra.Command{
		Use:   "test BRANCH",
		Short: "Run the unit tests of every package that a series touches",
		Long: `Run the unit tests, upstream's and the patches' own, of every package that the series touches.
A test that fails on stock too is reported separately, and does not fail the command.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(ctx context.Context, args []string) error {
			pattern, err := regexp.Compile(only)
			if err != nil {
				return fault.BadInput("--package: %w", err)
			}
			releases, err := a.releases(ctx, args)
			if err != nil {
				return err
			}
			var results []testedBranch
			failed := 0
			for _, r := range releases {
				packages, err := unit.Runner{Builder: a.builder, Release: r, Race: race}.Packages(ctx, pattern, filepath.Join(a.outputDir(r.Name), "test-logs"))
				if err != nil {
					return err
				}
				results = append(results, testedBranch{r.Name, packages, r.Source.Origin()})
				for _, p := range packages {
					failed += len(p.Failed)
				}
			}
			if err := a.print(oneOrAll(args, results), func(t *text) { describeTests(t, results) }); err != nil || failed == 0 {
				return err
			}
			return fmt.Errorf("%s with the series and not without it", count(failed, "test fails", "tests fail"))
		}),
	}
	cmd.Flags().BoolVar(&race, "race", false, "use the race detector, which needs a C compiler")
	cmd.Flags().StringVar(&only, "package", "", "test only the packages whose directory matches `RE`")
	a.sourceFlag(cmd)
	return cmd
}

func describeTests(t *text, results []testedBranch) {
	for _, result := range results {
		if len(result.Packages) == 0 {
			t.line("%s  the series touches no package that has tests", result.Branch)
		}
		for _, p := range result.Packages {
			t.line("%s  %s: %d passed, %d failed, %d skipped", result.Branch, p.Dir, p.Passed, len(p.Failed), p.Skipped)
			if len(p.Failed) > 0 {
				t.line("      FAILED: %s", strings.Join(p.Failed, ", "))
			}
			if len(p.FailedOnStock) > 0 {
				t.line("      failing on stock too: %s", strings.Join(p.FailedOnStock, ", "))
			}
			if len(p.Failed)+len(p.FailedOnStock) > 0 {
				t.line("      log: %s", p.Log)
			}
		}
	}
}
