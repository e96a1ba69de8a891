package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
)

func (a *app) initCommand() *cobra.Command {
	var s adopt.Selection
	cmd := &cobra.Command{
		Use:   "init [DIR] [--empty] [--branch BRANCH]... [--fix FIX]...",
		Short: "Start a repository with the built-in series, some of them, or none",
		Long: `Write patches/ and series/ into DIR, which may hold other files; nothing is overwritten.
series/taken.yaml records what was taken, for "kubequilt update". No network is needed.`,
		Example: `  kubequilt init kubelet-patches
  kubequilt init --branch 1.36 --fix retryable-admission
  kubequilt init --empty`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.action(func(ctx context.Context, args []string) error {
			dir := a.dir
			if len(args) > 0 {
				dir = a.path(args[0])
			}
			r, err := adopt.Init(ctx, a.repo.Writer, dir, &series.Repo{FS: kubequilt.Files}, s)
			if err != nil {
				return err
			}
			return a.print(r, func(t *text) { describeInit(t, r) })
		}),
	}
	cmd.Flags().BoolVar(&s.Empty, "empty", false, "take no fixes, and only the branches that --branch names")
	cmd.Flags().StringSliceVar(&s.Branches, "branch", nil, "take only this `BRANCH`; may be repeated")
	cmd.Flags().StringSliceVar(&s.Fixes, "fix", nil, "take only this `FIX` and what it requires; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("empty", "fix")
	return cmd
}

func describeInit(t *text, r *adopt.Report) {
	for _, b := range r.Branches {
		left := ""
		if n := len(b.With(adopt.LeftOut)); n > 0 {
			left = "; " + count(n, "fix", "fixes") + " left out"
		}
		t.line("%s\t%s\t%s%s", b.Branch, b.Base, count(len(b.With(adopt.Added)), "patch", "patches"), left)
	}
	t.line("wrote %s in %s", count(len(r.Files), "file", "files"), r.Dir)
	if len(r.Branches) == 0 {
		t.line("start a branch with `kubequilt branch new MINOR --base VERSION`")
	}
}
