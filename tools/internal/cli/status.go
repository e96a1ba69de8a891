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
		Use:               "status [BRANCH]",
		Short:             "Show which branches carry which fixes, and why",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeBranch(series.All),
		RunE: a.action(func(_ context.Context, args []string) error {
			if markdown && a.json {
				return fault.BadInput("--markdown and --json are two forms of the output; give one")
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
			if row = append(row, status.Words(cell.Status)); withReasons {
				row = append(row, cell.Patch+strings.Join(strings.Fields(cell.Reason), " "))
			}
		}
		t.line("%s", strings.Join(row, "\t"))
	}
	if table.Unfinished != "" {
		t.line("\n`kubequilt %s` is unfinished, and has changed no series yet; run `kubequilt continue` or `kubequilt abort`", table.Unfinished)
	}
}
