package cli

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// architectures are those for which upstream releases a Linux kubelet.
var architectures = []string{"amd64", "arm64", "ppc64le", "s390x"}

type builtKubelet struct {
	Branch     string         `json:"branch"`
	Path       string         `json:"path"`
	Version    string         `json:"version"`
	Arch       string         `json:"arch"`
	Deviations []string       `json:"deviations,omitempty"`
	Source     *source.Origin `json:"source,omitempty"`
}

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
			if arch != runtime.GOARCH && !slices.Contains(architectures, arch) {
				return fault.BadInput("unknown architecture %q; the known ones are: %s", arch, strings.Join(architectures, ", "))
			}
			releases, err := a.releases(ctx, args)
			if err != nil {
				return err
			}
			built := make([]builtKubelet, len(releases))
			for i, r := range releases {
				if built[i], err = a.buildKubelet(ctx, r, stock, arch); err != nil {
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
	cmd.Flags().StringVar(&arch, "arch", runtime.GOARCH, "build for `ARCH`: "+strings.Join(architectures, ", "))
	a.sourceFlag(cmd)
	return cmd
}

// buildKubelet builds a kubelet and puts it in the branch's output directory.
func (a *app) buildKubelet(ctx context.Context, r *repo.Release, stock bool, arch string) (builtKubelet, error) {
	entries, label, name := r.Entries, "patched", "kubelet"
	if stock {
		entries, label, name = nil, "stock", "kubelet.stock"
	}
	if arch != runtime.GOARCH {
		name = filepath.Join(arch, name)
	}
	tree, err := r.With(entries)
	if err != nil {
		return builtKubelet{}, err
	}
	binary, err := a.builder.Kubelet(ctx, r, tree, label, arch)
	if err != nil {
		return builtKubelet{}, err
	}
	k := builtKubelet{r.Name, filepath.Join(a.outputDir(r.Name), name), r.Version(tree), arch, r.Build.Deviations, r.Source.Origin()}
	return k, safefile.Copy(binary, k.Path)
}
