package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
)

func (a *app) updateCommand() *cobra.Command {
	var o adopt.Options
	var from, port string
	var f workflowFlags
	cmd := &cobra.Command{
		Use:   "update [--from DIR] [--fix FIX]... [--take FIX]... [--keep FIX]... [--port BRANCH]",
		Short: "Pull kubequilt's newer patches, and keep your own",
		Long: `Bring the patches of this binary, or of a checkout, into your repository.

A patch that you have not changed is replaced, or removed if kubequilt has withdrawn it.
A patch that you changed is kept; if kubequilt changed it too, that is a conflict (exit 1).
Your own patches, settings and locks are kept.

A branch is left as it was (exit 1) if it is on another base, or if its series would not apply.
Use --port to merge the changes into such a branch, as a backport does.`,
		Example: `  kubequilt update --dry-run
  kubequilt update --from ~/kubequilt --fix cpu-checkpoint-atomic
  kubequilt update --keep retryable-admission --take all`,
		Args: cobra.NoArgs,
		RunE: a.action(func(ctx context.Context, _ []string) error {
			builtin, err := a.updateSource(from)
			if err != nil {
				return err
			}
			if port != "" {
				return a.conclude(adopt.Pull(ctx, a.workflow(f), port, builtin, o))
			}
			o.Store, o.DryRun = a.store, f.dryRun
			r, err := adopt.Update(ctx, a.repo, builtin, o)
			if err != nil {
				return err
			}
			return errors.Join(a.print(r, func(t *text) { describeUpdate(t, r) }), r.Unsettled())
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "pull from the checkout in `DIR`, not from this binary")
	cmd.Flags().StringSliceVar(&o.Fixes, "fix", nil, "also take this `FIX`, which you left out or dropped earlier")
	cmd.Flags().StringSliceVar(&o.Take, "take", nil, "replace your version of `FIX` with kubequilt's; \"all\" does so in every conflict")
	cmd.Flags().StringSliceVar(&o.Keep, "keep", nil, "keep your version of `FIX`; \"all\" does so in every conflict")
	cmd.Flags().BoolVar(&o.AllowOlder, "allow-older", false, "use this binary's series even if you have already pulled newer ones")
	cmd.Flags().StringVar(&port, "port", "", "update only `BRANCH`, and port what does not apply to it")
	f.register(cmd)
	return cmd
}

func (a *app) updateSource(from string) (*series.Repo, error) {
	if from == "" {
		return &series.Repo{FS: kubequilt.Files}, nil
	}
	dir := a.path(from)
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return nil, fault.BadInput("--from %s: no such directory; name a checkout of kubequilt", dir)
	}
	if own, err := os.Stat(a.repo.Dir); err == nil && os.SameFile(info, own) {
		return nil, fault.BadInput("--from %s is the repository to update; name a checkout of kubequilt", dir)
	}
	return &series.Repo{FS: os.DirFS(dir), Dir: dir}, nil
}

func describeUpdate(t *text, r *adopt.Report) {
	would := ""
	if r.DryRun {
		would = "would be "
	}
	for _, b := range r.Branches {
		for _, f := range b.Fixes {
			outcome := string(f.Status)
			if slices.Contains(b.With(adopt.Added, adopt.Updated, adopt.Withdrawn), f.Fix) && (r.DryRun || b.Status == adopt.Held) {
				outcome = "would be " + outcome
			}
			if f.Reason != "" {
				outcome += ": " + strings.Join(strings.Fields(f.Reason), " ")
			}
			t.line("%s on %s: %s", f.Fix, b.Branch, outcome)
		}
	}
	for _, warning := range r.Warnings {
		t.line("note: %s", warning)
	}
	for _, f := range r.Files {
		t.line("%s%s\t%s", would, f.Action, f.Path)
	}
	for _, b := range r.Branches {
		conflicts := ""
		if n := len(b.With(adopt.Conflict)); n > 0 {
			conflicts = ", with " + count(n, "conflict", "conflicts")
		}
		t.line("%s: %s%s", b.Branch, b.Status, conflicts)
	}
	if len(r.Branches) == 0 {
		t.line("there is no branch to update; start one with `kubequilt branch new`")
	}
}
