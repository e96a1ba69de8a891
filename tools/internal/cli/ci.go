package cli

import (
	"context"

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
		Short: "Write GitHub Actions and GitLab CI pipelines with a job a branch",
		Long: `Write the pipelines, and in ci/ the scripts that are their steps. Run it again when a branch
comes or goes, or its needs or cgo setting change; until then, check fails.`,
		Args: cobra.NoArgs,
		RunE: a.action(func(context.Context, []string) error {
			var services []pipeline.Service
			for _, name := range names {
				services = append(services, pipeline.Service(name))
			}
			files, err := pipeline.Generate(a.repo, services, force)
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
	cmd.Flags().StringSliceVar(&names, "for", nil, "only this `SERVICE`, github or gitlab; later runs keep the choice")
	cmd.Flags().BoolVar(&force, "force", false, "replace files that kubequilt did not write")
	return cmd
}

func (a *app) ciAffectedCommand() *cobra.Command {
	var since string
	cmd := &cobra.Command{
		Use:   "affected --since REV",
		Short: "List the branches that the changes since a commit touch",
		Long: `List, one a line, the branches whose series, settings or patches differ from those of REV,
committed or not. Docs touch no branch, and the tool, the specs and any other file touch all.
A REV that is empty or unknown, as on a first push, lists all.`,
		Args: cobra.NoArgs,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			impact, err := pipeline.Affected(ctx, a.repo, since)
			if err != nil {
				return err
			}
			if impact.Unknown {
				a.log.Printf("%q is no commit of this repository, so every branch counts as affected", since)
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
