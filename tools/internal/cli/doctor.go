package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
)

func (a *app) doctorCommand() *cobra.Command {
	var install bool
	var node nodeFlags
	cmd := &cobra.Command{
		Use:               "doctor [BRANCH]",
		Short:             "Say what this machine lacks for building and for node tests",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(ctx context.Context, args []string) error {
			branches, err := a.repo.Select(branchOrAll(args))
			if err != nil {
				return err
			}
			if install {
				if err := a.host(node).Install(ctx, branches); err != nil {
					return err
				}
			}
			findings := a.host(node).Examine(ctx, branches)
			lacks := host.Lacks(findings)
			err = a.print(map[string]any{"ok": lacks == nil, "findings": findings}, func(t *text) {
				for _, f := range findings {
					t.line("%s\t%s\t%s\t%s", map[bool]string{true: "ok", false: "MISSING"}[f.OK], f.For, f.Name, f.Detail)
				}
			})
			if err != nil {
				return err
			}
			return lacks
		}),
	}
	cmd.Flags().BoolVar(&install, "install", false, "on Debian, put the node's programs or guest in the cache, and install a C compiler if a branch needs one")
	node.kind.register(cmd)
	cmd.Flags().BoolVar(&node.sudo, "sudo", false, "assume that sudo is available for what needs root")
	return cmd
}
