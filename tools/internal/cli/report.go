package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

func (a *app) reportCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report [DIR|report.json]...",
		Short: "Merge the results of verify into one HTML page",
		Long: `Merge the results of verify, by default _output/*/report.json, into one self-contained page.
A DIR holds the output of one branch or of several, and may come from another machine.
A result that is missing, partial or older than the series is shown as such.`,
		RunE: a.action(func(ctx context.Context, args []string) error {
			page := filepath.Join(a.outputDir(""), "report.html")
			if out != "" {
				page = a.path(out)
			}
			if info, err := os.Stat(page); err == nil && info.IsDir() || filepath.Ext(page) == ".json" {
				return fault.BadInput("cannot write the page to %s; give --out a file such as report.html", page)
			}
			branches, err := a.repo.Select(series.All)
			if err != nil {
				return err
			}
			results, err := a.results(ctx, args, branches)
			if err != nil {
				return err
			}
			grid, err := report.NewGrid(a.repo, branches, results, a.cache.Dir)
			if err != nil {
				return err
			}
			html, err := grid.HTML()
			if err != nil {
				return err
			}
			if err := safefile.Write(page, html); err != nil {
				return err
			}
			return a.print(struct {
				Page string `json:"page"`
				*report.Grid
			}{page, grid}, func(t *text) {
				for _, c := range grid.Branches {
					t.line("%s\t%s\t%s\t%s", c.Name, c.Base, c.State, c.Note)
				}
				t.line("wrote %s", page)
			})
		}),
	}
	cmd.Flags().StringVar(&out, "out", "", "write the page to `FILE` (default _output/report.html)")
	return cmd
}

// results loads the reports that args name, or those of _output.
func (a *app) results(ctx context.Context, args []string, branches []*series.Branch) ([]*report.Result, error) {
	paths := args
	if len(args) == 0 {
		paths = []string{a.outputDir("")}
	}
	var files []string
	for _, path := range paths {
		found, err := report.Find(filepath.Clean(a.path(path)))
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	slices.Sort(files)
	var results []*report.Result
	for _, file := range slices.Compact(files) {
		r, err := report.Load(file)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(branches, func(b *series.Branch) bool { return b.Name == r.Branch })
		switch {
		case i < 0 && len(args) > 0:
			return nil, fault.BadInput("%s is for branch %s, which is not in this repository; name the right one with -C", file, r.Branch)
		case i < 0:
			a.log.Printf("warning: leaving out %s, since there is no branch %s", file, r.Branch)
			continue
		case r.NeedsVersion(branches[i]):
			if err := a.askSource(ctx, r, branches[i]); err != nil {
				a.log.Printf("warning: cannot tell whether %s is current: %v", file, err)
			}
		}
		results = append(results, r)
	}
	return results, ctx.Err()
}

// askSource fills in, from the base's source, what an older report does not record.
func (a *app) askSource(ctx context.Context, r *report.Result, b *series.Branch) error {
	release, err := repo.Open(ctx, a.store, b)
	if err != nil {
		return err
	}
	tree, err := release.With(release.Entries)
	if err != nil {
		return err
	}
	r.VersionNow = release.Version(tree)
	versions, _ := a.builder.GoVersions(ctx, release) // the error is about this machine's Go, which built nothing here
	r.UpstreamGo = cmp.Or(r.UpstreamGo, versions.Upstream)
	return nil
}
