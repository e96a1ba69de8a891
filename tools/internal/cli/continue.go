package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/resume"
)

func (a *app) continueCommand() *cobra.Command {
	var f workflowFlags
	var why series.Omission
	var asIs bool
	cmd := &cobra.Command{
		Use:   "continue",
		Short: "Resume after a conflict or an interruption",
		Long: `Take the resolved files from the conflict's work tree, committed or not, and check them.
Then go on with the remaining patches and branches.`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error {
		var skip *series.Omission
		if cmd.Flags().Changed("skip") {
			skip = &why
		} else if cmd.Flags().Changed("status") {
			return fault.BadInput("--status needs --skip REASON")
		}
		w := a.workflow(f)
		w.AsIs = asIs
		return a.conclude(resume.Continue(ctx, w, skip))
	})
	f.registerTypecheck(cmd)
	cmd.Flags().StringVar(&why.Reason, "skip", "", "leave the conflicting fix, or the change that amend brings, out of that branch, for `REASON`")
	cmd.Flags().BoolVar(&asIs, "as-is", false, "take a conflict without markers as resolved, though its file was not edited")
	cmd.MarkFlagsMutuallyExclusive("as-is", "skip")
	registerStatus(cmd, &why)
	return cmd
}

func (a *app) abortCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "abort",
		Short: "Cancel an unfinished backport, amend, rebase, new branch or drop",
		Long:  "Leave every series as it was before the command, and remove its work tree and its resolutions.",
		Args:  cobra.NoArgs,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			command, err := a.workflow(workflowFlags{}).Abort(ctx)
			if err != nil {
				return err
			}
			return a.print(map[string]string{"aborted": command}, func(t *text) { t.line("aborted: %s", command) })
		}),
	}
}
