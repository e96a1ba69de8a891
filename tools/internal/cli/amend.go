package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/amend"
)

func (a *app) amendCommand() *cobra.Command {
	var f workflowFlags
	var fix, from, since string
	var to []string
	cmd := &cobra.Command{
		Use:   "amend FIX --from BRANCH [--since REV] --to BRANCH...",
		Short: "Carry a change of a fix to the other branches that have the fix",
		Long: `Port the difference between a fix's patch at the git revision REV and its patch now, message
included. Each branch keeps its own adaptations and the fix's place in its series, and later
patches that no longer apply are ported. A conflict exits 1 and leaves a git work tree.`,
		Example: `  kubequilt save 1.37 && kubequilt amend retryable-admission --from 1.37 --to all
  kubequilt amend retryable-admission --from 1.37 --since HEAD~1 --to 1.35 1.36`,
		Args: func(_ *cobra.Command, args []string) error {
			for _, arg := range args { // the branches that follow --to are arguments too
				switch {
				case arg == series.All || series.Minor(arg) >= 0:
					to = append(to, arg)
				case fix != "":
					return fmt.Errorf("unknown branch %q", arg)
				default:
					fix = arg
				}
			}
			if fix == "" {
				return errors.New("name the FIX that has changed")
			}
			return nil
		},
		RunE: a.action(func(ctx context.Context, _ []string) error {
			return a.conclude(amend.Amend(ctx, a.workflow(f), fix, from, since, to))
		}),
	}
	f.register(cmd)
	cmd.Flags().StringVar(&from, "from", "", "the `BRANCH` on which the fix has changed")
	cmd.Flags().StringVar(&since, "since", "HEAD", "the git revision `REV` that has the fix before the change")
	cmd.Flags().StringSliceVar(&to, "to", nil, "the `BRANCH`es to carry the change to, or all that have the fix")
	cmd.MarkFlagsOneRequired("from")
	cmd.MarkFlagsOneRequired("to")
	return cmd
}
