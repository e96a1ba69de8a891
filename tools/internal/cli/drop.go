package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/drop"
)

func (a *app) dropCommand() *cobra.Command {
	var f workflowFlags
	var from string
	var why series.Omission
	cmd := &cobra.Command{
		Use:   "drop FIX --from BRANCH --reason TEXT",
		Short: "Take a fix out of a series, and record why",
		Long: `Take a fix out of a series and list it under "omitted" in branch.yaml. Its patch file
is deleted unless another branch shares it. Later patches that no longer apply are ported.`,
		Args: cobra.ExactArgs(1),
		RunE: a.action(func(ctx context.Context, args []string) error {
			return a.conclude(drop.Drop(ctx, a.workflow(f), args[0], from, why))
		}),
	}
	f.register(cmd)
	cmd.Flags().StringVar(&from, "from", "", "the `BRANCH` to take the fix out of")
	cmd.Flags().StringVar(&why.Reason, "reason", "", "the reason, as `TEXT` for \"kubequilt status\" to show")
	registerStatus(cmd, &why)
	cmd.MarkFlagsOneRequired("from")
	cmd.MarkFlagsOneRequired("reason")
	return cmd
}

func registerStatus(cmd *cobra.Command, why *series.Omission) {
	cmd.Flags().StringVar((*string)(&why.Status), "status", string(series.Affected), "the `STATUS` of the fix that is left out: affected, upstream, not-affected or not-reproduced")
}
