package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/rebase"
)

func (a *app) rebaseCommand() *cobra.Command {
	var f workflowFlags
	var node nodeFlags
	var onto string
	var noProofs bool
	cmd := &cobra.Command{
		Use:   "rebase BRANCH --onto VERSION",
		Short: "Move a branch to another patch release",
		Long: `Update the base, hash and lock, and port the patches that no longer apply. A fix is dropped
if its releases.yaml says that the new base has no need of it, if that base contains its changes,
or if every one of its proofs is red on the old stock kubelet and green on the new one.
Node proofs need root or --node vm. A fix whose proofs cannot run is kept.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
		RunE: a.action(func(ctx context.Context, args []string) error {
			proofs := operation.Proofs{Skip: noProofs, Sudo: node.sudoForNode(), VM: node.vm(), Jobs: node.nodesAtOnce()}
			return a.conclude(rebase.Rebase(ctx, a.workflow(f), args[0], onto, proofs))
		}),
	}
	f.register(cmd)
	node.registerMachine(cmd)
	cmd.Flags().StringVar(&onto, "onto", "", "the new base's `VERSION`")
	cmd.Flags().BoolVar(&noProofs, "no-proofs", false, "run no proofs; drop a fix only by its releases.yaml, or if the new base contains its changes")
	cmd.MarkFlagsOneRequired("onto")
	return cmd
}
