package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/status"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

func (a *app) statusCommand() *cobra.Command {
	var markdown bool
	cmd := &cobra.Command{
		Use:   "status [BRANCH | VERSION]",
		Short: "Show which branches carry which fixes, or which defects a release has",
		Long: `Show which branches carry which fixes; for one BRANCH, also the reasons.
For a VERSION such as v1.30.14, show which of the defects upstream's release has. The answer
comes from each fix's releases.yaml, and needs no root and no download.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(_ context.Context, args []string) error {
			if markdown && a.json {
				return fault.BadInput("--markdown and --json are two forms of the output; give one")
			}
			if version, ok := status.UpstreamVersion(branchOrAll(args)); ok {
				if markdown {
					return fault.BadInput("--markdown writes the release notes of a branch, and %s is a version", args[0])
				}
				return a.releaseStatus(args[0], version)
			}
			branches, err := a.repo.Select(branchOrAll(args))
			if err != nil {
				return err
			}
			table, err := status.Of(a.repo, branches)
			if err != nil {
				return err
			}
			if markdown {
				_, err := io.WriteString(a.stdout, status.Markdown(table, branches))
				return err
			}
			return a.print(table, func(t *text) { describeStatus(t, table, branchOrAll(args) != series.All) })
		}),
	}
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print release notes in Markdown")
	return cmd
}

func (a *app) releaseStatus(asked, version string) error {
	release, err := status.OfRelease(a.repo, version)
	if err != nil {
		return err
	}
	if !strings.HasSuffix(version, asked) {
		a.log.Printf("note: this is about upstream's %s; the build %s may have patches of its own", version, asked)
	}
	return a.print(release, func(t *text) {
		for _, d := range release.Fixes {
			evidence := ""
			if d.Evidence != "" {
				evidence = " (" + string(d.Evidence) + ")"
			}
			t.line("%s\t%s\t%s%s", d.Name, d.Status, d.Reason, evidence)
		}
	})
}

func describeStatus(t *text, table status.Table, withReasons bool) {
	names, bases := []string{"FIX"}, []string{""}
	for _, b := range table.Branches {
		names, bases = append(names, b.Name), append(bases, b.Base)
	}
	t.line("%s\n%s", strings.Join(names, "\t"), strings.Join(bases, "\t"))
	for _, fix := range table.Fixes {
		row := []string{fix.Name}
		for _, b := range table.Branches {
			cell := fix.Branches[b.Name]
			words := status.Words(cell.Status)
			if cell.Open {
				words = "open"
			}
			if row = append(row, words); withReasons {
				row = append(row, cell.Patch+strings.Join(strings.Fields(cell.Reason), " "))
			}
		}
		t.line("%s", strings.Join(row, "\t"))
	}
	for _, b := range table.Branches {
		if len(b.Unchecked) > 0 {
			t.line("\nunchecked on %s until `kubequilt check --types %[1]s` passes: %s", b.Name, strings.Join(b.Unchecked, ", "))
		}
	}
	if table.Unfinished != "" {
		t.line("\n`kubequilt %s` is unfinished, and has changed no series yet; run `kubequilt continue` or `kubequilt abort`", table.Unfinished)
	}
}
