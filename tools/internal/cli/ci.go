package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/ci/pipeline"
)

func (a *app) ciCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Write CI pipelines, and find the branches that a change touches",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.ciGenerateCommand(), a.ciAffectedCommand())
	return cmd
}

func (a *app) ciGenerateCommand() *cobra.Command {
	var names []string
	var force bool
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Write GitHub Actions and GitLab CI pipelines with one job per branch",
		Long: `Write the pipelines, and write the scripts that they run to ci/. Run this again when you
add or remove a branch, or change its needs or cgo setting. Until then, check fails.`,
		Args: cobra.NoArgs,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			var services []pipeline.Service
			for _, name := range names {
				services = append(services, pipeline.Service(name))
			}
			files, err := pipeline.Generate(ctx, a.repo, services, force)
			if err != nil {
				return err
			}
			return a.print(map[string]any{"files": files}, func(t *text) {
				for _, f := range files {
					t.line("%s\t%s", f.Action, f.Path)
				}
				if len(files) == 0 {
					t.line("the pipelines are up to date")
				}
			})
		}),
	}
	cmd.Flags().StringSliceVar(&names, "for", nil, "generate only for this `SERVICE`, github or gitlab; later runs remember the choice")
	cmd.Flags().BoolVar(&force, "force", false, "replace files that kubequilt did not write")
	return cmd
}

func (a *app) ciAffectedCommand() *cobra.Command {
	var since string
	cmd := &cobra.Command{
		Use:   "affected --since REV",
		Short: "List the branches that the changes since a commit touch",
		Long: `List the branches whose series, settings or patches have changed since REV, one per line.
Uncommitted changes count too. A change to the docs affects no branch. A change to the tool,
the specs or any other file affects every branch, and so does a REV that is empty or unknown,
as on a first push.`,
		Args: cobra.NoArgs,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			impact, err := pipeline.Affected(ctx, a.repo, since)
			if err != nil {
				return err
			}
			if impact.Unknown {
				a.log.Printf("%q is not a commit in this repository, so every branch counts as affected", since)
			}
			prefix := "warning: "
			if os.Getenv("GITHUB_ACTIONS") == "true" {
				prefix = "::warning::" // which the run's summary shows
			}
			for _, warning := range impact.Warnings() {
				a.log.Printf("%s%s", prefix, warning)
			}
			return a.print(impact, func(t *text) {
				for _, name := range impact.Branches {
					t.line("%s", name)
				}
			})
		}),
	}
	cmd.Flags().StringVar(&since, "since", "", "the git revision `REV` to compare with")
	cmd.MarkFlagsOneRequired("since")
	return cmd
}
