package cli

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/build/packaging"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

func (a *app) packageCommand() *cobra.Command {
	var names []string
	var out string
	var options packaging.Options
	cmd := &cobra.Command{
		Use:   "package BRANCH",
		Short: "Make a deb, an rpm, an image or a tarball of a branch's kubelet, or another component",
		Long: `Build the patched kubelet and write its packages to _output/BRANCH/packages/, each with
checksums, a CycloneDX SBOM and an in-toto provenance statement. The deb and the rpm replace
upstream's kubelet package. The same inputs give the same bytes.
With --component, kubeadm and kubectl get every format, and the others an image and a tarball.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(series.All),
	}
	cmd.RunE = a.action(func(ctx context.Context, args []string) error {
		formats, err := packaging.ParseFormats(names, options.Component)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("out") {
			if info, err := os.Stat(a.path(out)); out == "" || err == nil && !info.IsDir() {
				return fault.BadInput("--out %q is not a directory; name the one that the packages go in", out)
			}
		}
		releases, err := a.releases(ctx, args)
		if err != nil {
			return err
		}
		for _, r := range releases {
			if err := packaging.Check(r, options); err != nil {
				return err
			}
		}
		results := make([]packaging.Result, len(releases))
		for i, r := range releases {
			dir := filepath.Join(a.outputDir(r.Name), "packages")
			if out != "" {
				dir = a.path(out)
			}
			if results[i], err = packaging.Write(ctx, a.builder, r, options, formats, dir); err != nil {
				return err
			}
		}
		return a.print(oneOrAll(args, results), func(t *text) {
			for _, k := range results {
				for _, p := range k.Packages {
					t.line("%s\t%s", p.Path, k.Version)
				}
				t.origin(k.Source)
			}
		})
	})
	cmd.Flags().StringSliceVar(&names, "format", []string{"all"}, "make this `FORMAT`: deb, rpm, oci, tar or all; may be repeated")
	cmd.Flags().StringVar(&options.Arch, "arch", runtime.GOARCH, "package for `ARCH`: "+strings.Join(packaging.Architectures, ", "))
	cmd.Flags().StringVar(&options.Maintainer, "maintainer", "kubequilt", "name this `PACKAGER` in the packages")
	cmd.Flags().StringVar(&out, "out", "", "write to `DIR` instead of _output/BRANCH/packages")
	componentFlag(cmd, &options.Component)
	a.sourceFlag(cmd)
	return cmd
}
