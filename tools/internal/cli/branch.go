package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/workflow/branch"
)

func (a *app) branchCommand() *cobra.Command {
	var f workflowFlags
	var base, from string
	create := &cobra.Command{
		Use:   "new MINOR --base VERSION [--from BRANCH]",
		Short: "Start a branch, empty or with a neighbour's series",
		Long: `Pin a release, lock its dependencies, and take the build settings from its own build
script and from the nearest branch. A release that a built-in branch pins gets that
branch's settings and lock. With --from, port a branch's series to the new one. A fix of
kubequilt's that you have not changed gets the built-in variant for the new minor, if there is one.`,
		Example: "  kubequilt branch new 1.36 --base v1.36.8 --from 1.37",
		Args:    oneBranch,
		RunE: a.action(func(ctx context.Context, args []string) error {
			return a.conclude(branch.New(ctx, a.workflow(f), args[0], base, from))
		}),
	}
	f.register(create)
	create.Flags().StringVar(&base, "base", "", "the release's `VERSION`")
	create.Flags().StringVar(&from, "from", "", "port the series of `BRANCH`")
	create.MarkFlagsOneRequired("base")
	cmd := &cobra.Command{
		Use: "branch", Short: "Start a branch", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("want `branch new`") },
	}
	cmd.AddCommand(create)
	return cmd
}
