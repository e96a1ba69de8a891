package cli

import (
	"context"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/build/bundle"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify/fetch"
)

type fetchedBundle struct {
	Path      string          `json:"path"`
	Branches  []bundle.Branch `json:"branches"`
	BuildOnly bool            `json:"buildOnly"`
	Platform  string          `json:"platform,omitempty"`
	Modules   int             `json:"modules"`
	Packages  int             `json:"packages"`
	Bytes     int64           `json:"bytes"`
}

func (a *app) fetchCommand() *cobra.Command {
	var out string
	var buildOnly bool
	cmd := &cobra.Command{
		Use:   "fetch BRANCH --out DIR",
		Short: "Bundle what a machine with no network needs to build and verify",
		Long: `Write a bundle: a directory with the base, the Go modules that the kubelet, its unit tests
and the node need, and the packages of the node's programs. On the other machine, pass it to
any command as --bundle DIR. That machine needs its own Go, kubequilt and series.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(ctx context.Context, args []string) error {
			if out == "" {
				return fault.BadInput("fetch needs --out DIR, a new or an empty directory")
			}
			branches, err := a.repo.Select(args[0])
			if err != nil {
				return err
			}
			if len(branches) == 0 {
				return fault.BadInput("there is no branch to fetch; `kubequilt branch new` starts one")
			}
			branches, local, err := a.narrowToSource(ctx, branches)
			if err != nil {
				return err
			}
			m, err := fetch.Request{Suite: a.suite(nodeFlags{}, local), Branches: branches, BuildOnly: buildOnly}.Write(ctx, a.path(out))
			if err != nil {
				return err
			}
			result := summarizeBundle(a.path(out), m)
			return a.print(result, result.describe)
		}),
	}
	cmd.Flags().StringVar(&out, "out", "", "write the bundle to `DIR`, which must be new or empty")
	cmd.Flags().BoolVar(&buildOnly, "build-only", false, "leave out what only tests and the node need")
	a.sourceFlag(cmd)
	return cmd
}

func summarizeBundle(dir string, m bundle.Manifest) fetchedBundle {
	b := fetchedBundle{Path: dir, Branches: m.Branches, BuildOnly: m.BuildOnly, Platform: m.Platform}
	for _, f := range m.Files {
		b.Bytes += f.Size
		switch path.Ext(f.Path) {
		case ".zip":
			b.Modules++
		case ".deb":
			b.Packages++
		}
	}
	return b
}

func (b fetchedBundle) describe(t *text) {
	var names []string
	for _, branch := range b.Branches {
		names = append(names, branch.Name)
	}
	t.line("%s: %s for %s, %.0f MiB in all", b.Path, count(b.Modules, "module", "modules"), strings.Join(names, ", "), float64(b.Bytes)/(1<<20))
	switch {
	case b.Platform != "":
		t.line("It has the node's programs for %s.", b.Platform)
	case !b.BuildOnly:
		t.line("This machine has no apt, so install containerd, runc and etcd on the other machine yourself.")
	}
}
