package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/edit"
)

func (a *app) saveCommand() *cobra.Command {
	var updateAll bool
	cmd := &cobra.Command{
		Use:   "save BRANCH",
		Short: "Write the commits of an edited branch back as patch files",
		Long: `Turn the commits in the work tree of "kubequilt edit" back into the series. A patch whose
effect and message are unchanged is not rewritten. If you changed a patch file that other
branches share, this branch gets its own copy, unless --all is given.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
		RunE: a.action(func(ctx context.Context, args []string) error {
			changes, err := edit.Save(ctx, a.repo, a.store, args[0], updateAll)
			if err != nil {
				return err
			}
			return a.print(map[string]any{"branch": args[0], "files": append([]series.FileChange{}, changes...)}, func(t *text) {
				describeChanges(t, changes)
			})
		}),
	}
	cmd.Flags().BoolVar(&updateAll, "all", false, "update a shared patch for every branch that lists it")
	return cmd
}

func describeChanges(t *text, changes []series.FileChange) {
	for _, c := range changes {
		t.line("%s\t%s", c.Action, c.Path)
	}
	if len(changes) == 0 {
		t.line("no change")
	}
}
