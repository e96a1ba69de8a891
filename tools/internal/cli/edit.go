package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/edit"
)

func (a *app) editCommand() *cobra.Command {
	var discard bool
	cmd := &cobra.Command{
		Use:   "edit BRANCH",
		Short: "Open a series as a git repository with one commit per patch",
		Long: `Print the path of a git repository that has the base, tagged "base", and one commit per
patch. Change it with any git command, then run "kubequilt save". The trailer
"` + edit.FixTrailer + `: NAME" names a commit's fix. Without it, the fix is named after
the commit's subject.`,
		Example:           `  cd "$(kubequilt edit 1.37)"`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
		RunE: a.action(func(ctx context.Context, args []string) error {
			var r *repo.Release
			var tree git.Repo
			err := a.repo.Change(ctx, false, func(tx *txn.Tx) (err error) {
				if r, err = a.release(ctx, args[0]); err != nil {
					return err
				}
				return a.log.Stage("opening the work tree of "+r.Name, func() (err error) {
					tree, err = edit.Open(ctx, tx, a.repo, r, discard)
					return err
				})
			})
			if err != nil {
				return err
			}
			a.log.Printf("Commit your changes there, then run `kubequilt save %s`. To build there: %s", r.Name, r.GoCommand())
			return a.print(map[string]string{"branch": r.Name, "dir": tree.Dir}, func(t *text) { t.line("%s", tree.Dir) })
		}),
	}
	cmd.Flags().BoolVar(&discard, "discard", false, "start again, and discard unsaved changes")
	return cmd
}
