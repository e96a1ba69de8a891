package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/backport"
)

type backportFlags struct {
	workflowFlags
	fix, patch, from, commit, repo, as string
	to                                 []string
	allFixes, skipMissing, withEarlier bool
}

func (a *app) backportCommand() *cobra.Command {
	var f backportFlags
	cmd := &cobra.Command{
		Use:   "backport (FIX [--from BRANCH] | --all-fixes | --patch FILE [--from VERSION] | --commit REV --repo PATH) [--as FIX] --to BRANCH...",
		Short: "Port a fix, a patch file or commits to other branches",
		Long: `Port a change to older or newer branches, together with the fixes that it requires.
Each branch gets kubequilt's own variant for its minor, if there is one and you have not changed
the fix. Otherwise it gets it from the nearest branch that has it, or from the built-in series.
A conflict exits 1 and leaves a git work tree to resolve it in.`,
		Example: `  kubequilt backport retryable-admission --to 1.32 1.34
  kubequilt backport --patch ours.patch --from v1.32.13 --as our-fix --to all
  kubequilt backport --commit v1.36.0..topic --repo ~/kubernetes --to 1.35`,
		Args: func(_ *cobra.Command, args []string) error { return f.takeArgs(args) },
		RunE: a.action(func(ctx context.Context, _ []string) error { return a.backport(ctx, f) }),
	}
	f.register(cmd)
	cmd.Flags().StringSliceVar(&f.to, "to", nil, "the `BRANCH`es to port to, or all")
	cmd.Flags().StringVar(&f.patch, "patch", "", "port the patch in `FILE`")
	cmd.Flags().StringVar(&f.from, "from", "", "the branch whose variant of FIX to port; or the `VERSION` that --patch is for, by default the nearest base that it applies to")
	cmd.Flags().StringVar(&f.commit, "commit", "", "port the commit `REV`, or each commit of a range A..B")
	cmd.Flags().StringVar(&f.repo, "repo", "", "read --commit from the git checkout at `PATH`")
	cmd.Flags().StringVar(&f.as, "as", "", "name the new `FIX`; by default it is named after its subject")
	cmd.Flags().BoolVar(&f.allFixes, "all-fixes", false, "port every built-in fix that the branch needs and lacks")
	cmd.Flags().BoolVar(&f.withEarlier, "with-earlier", false, "also port the earlier commits of --repo without which --commit conflicts")
	cmd.Flags().BoolVar(&f.skipMissing, "skip-missing", false, "leave out the hunks for tests and docs that a branch lacks, and list them in the patch's message")
	cmd.MarkFlagsOneRequired("to")
	cmd.MarkFlagsRequiredTogether("commit", "repo")
	cmd.MarkFlagsMutuallyExclusive("patch", "commit", "all-fixes")
	return cmd
}

// takeArgs separates the fix's name from the branches that follow --to.
func (f *backportFlags) takeArgs(args []string) error {
	outside := f.patch != "" || f.commit != ""
	for _, arg := range args {
		switch {
		case arg == series.All || series.Minor(arg) >= 0:
			f.to = append(f.to, arg)
		case f.fix != "" || outside || f.allFixes:
			return fmt.Errorf("unknown branch %q; backport takes only one change to port", arg)
		default:
			f.fix = arg
		}
	}
	switch {
	case f.fix == "" && !outside && !f.allFixes:
		return errors.New("name a FIX, or give --patch or --commit")
	case f.from != "" && f.fix == "" && f.patch == "":
		return errors.New("--from needs a FIX or --patch")
	case f.withEarlier && f.commit == "":
		return errors.New("--with-earlier needs --commit and --repo")
	case f.as != "" && !outside:
		return errors.New("--as needs --patch or --commit; an existing fix keeps its name on every branch")
	}
	return nil
}

func (a *app) backport(ctx context.Context, f backportFlags) error {
	w := a.workflow(f.workflowFlags)
	w.SkipMissing = f.skipMissing
	switch {
	case f.allFixes:
		return a.conclude(backport.AllFixes(ctx, w, f.to))
	case f.fix != "":
		return a.conclude(backport.Fix(ctx, w, f.fix, f.from, f.to))
	case f.commit != "":
		return a.conclude(backport.Commits(ctx, w, backport.Picks{Dir: a.path(f.repo), Revisions: f.commit, WithEarlier: f.withEarlier}, f.as, f.to))
	}
	_, p, err := a.readPatch(f.patch)
	if err != nil {
		return err
	}
	title := cmp.Or(p.Subject, strings.TrimSuffix(filepath.Base(f.patch), filepath.Ext(f.patch)))
	return a.conclude(backport.Patch(ctx, w, cmp.Or(f.as, series.Slug(title)), p, f.from, f.to))
}
