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
	cmd := &cobra.Command{
		Use:   "build BRANCH",
		Short: "Build a branch's kubelet",
		Long: `Build _output/BRANCH/kubelet, or kubelet.stock with --stock. A kubelet for another
architecture goes to _output/BRANCH/ARCH/.`,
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
				if built[i], err = a.builder.WriteKubelet(ctx, r, stock, arch, a.outputDir(r.Name)); err != nil {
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
	a.sourceFlag(cmd)
	return cmd
}
