package cli

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

func (a *app) buildCommand() *cobra.Command {
	var stock bool
	var arch string
	var component series.Component
	cmd := &cobra.Command{
		Use:   "build BRANCH",
		Short: "Build a branch's kubelet, or another component",
		Long: `Build _output/BRANCH/kubelet, or kubelet.stock with --stock. With --component the file has
that component's name. A binary for another architecture goes to _output/BRANCH/ARCH/.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(ctx context.Context, args []string) error {
			if arch != runtime.GOARCH && !slices.Contains(build.Architectures, arch) {
				return fault.BadInput("unknown architecture %q; the known ones are: %s", arch, strings.Join(build.Architectures, ", "))
			}
			releases, err := a.releases(ctx, args)
			if err != nil {
				return err
			}
			built := make([]build.Output, len(releases))
			for i, r := range releases {
				if built[i], err = a.builder.WriteComponent(ctx, r, component, stock, arch, a.outputDir(r.Name)); err != nil {
					return err
				}
			}
			return a.print(oneOrAll(args, built), func(t *text) {
				for _, k := range built {
					t.line("%s\t%s", k.Path, k.Version)
					t.origin(k.Source)
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&stock, "stock", false, "use the stock source, with no patches")
	cmd.Flags().StringVar(&arch, "arch", runtime.GOARCH, "build for `ARCH`: "+strings.Join(build.Architectures, ", "))
	componentFlag(cmd, &component)
	a.sourceFlag(cmd)
	return cmd
}

// componentFlag adds --component, and refuses an unknown one before the command runs.
func componentFlag(cmd *cobra.Command, c *series.Component) {
	names := series.ComponentNames()
	cmd.Flags().StringVar((*string)(c), "component", string(series.Kubelet), "use the component `NAME`: "+strings.Join(names, ", "))
	cmd.PreRunE = func(*cobra.Command, []string) error { return c.Validate() }
	_ = cmd.RegisterFlagCompletionFunc("component", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}
