package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/build/bundle"
	"github.com/kubequilt/kubequilt/tools/internal/ci/outdated"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

func (a *app) outdatedCommand() *cobra.Command {
	var newest bool
	cmd := &cobra.Command{
		Use:   "outdated [BRANCH]",
		Short: "List upstream's patch releases that are newer than each base",
		Long: `List the patch releases that the Go module proxy has and that are newer than a branch's base.
Pre-releases are left out. The exit code is 0 even if a branch is behind.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(ctx context.Context, args []string) error {
			if a.bundle != nil {
				return fault.HostLacks("a bundle knows of no newer release; run this where there is a module proxy, without --bundle or %s", bundle.EnvDir)
			}
			branches, err := a.repo.Select(branchOrAll(args))
			if err != nil {
				return err
			}
			found, err := outdated.Find(ctx, branches)
			if err != nil {
				return err
			}
			return a.print(oneOrAll(args, found), func(t *text) {
				for _, b := range found {
					switch behind := len(b.Newer) > 0; {
					case behind && newest:
						t.line("%s", b.Newest)
					case behind:
						t.line("%s\t%s\tnewer: %s", b.Branch, b.Base, strings.Join(b.Newer, " "))
					case !newest:
						t.line("%s\t%s\tup to date", b.Branch, b.Base)
					}
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&newest, "newest", false, "print only the newest release of each branch that is behind")
	return cmd
}
