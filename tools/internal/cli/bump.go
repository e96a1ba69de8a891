package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/workflow/bump"
)

func (a *app) bumpCommand() *cobra.Command {
	var req bump.Request
	cmd := &cobra.Command{
		Use:   "bump MODULE@VERSION --to BRANCH...",
		Short: "Update a dependency, as a patch in each series",
		Long: `Append a patch to each series that raises MODULE in go.mod and go.sum, together with the modules
that its new version requires. A branch that has that version or a newer one is skipped.
Nothing is compiled, so run "kubequilt build" afterwards. The patch leaves vendor/ as it is.`,
		Example: `  kubequilt bump golang.org/x/net@v0.38.0 --to all`,
		Args:    cobra.MinimumNArgs(1),
		RunE: a.action(func(ctx context.Context, args []string) (err error) {
			if req.Module, err = bump.ParseModule(args[0]); err != nil {
				return err
			}
			req.To = append(req.To, args[1:]...)
			report, err := bump.Run(ctx, a.repo, a.store, req)
			if err != nil {
				return err
			}
			return errors.Join(a.print(report, func(t *text) { describeBump(t, report) }), report.Err())
		}),
	}
	cmd.Flags().StringSliceVar(&req.To, "to", nil, "the `BRANCH`es to update, or all")
	cmd.Flags().StringVar(&req.Fix, "as", "", "name the new `FIX`; by default it is named after the module and the version")
	cmd.Flags().BoolVar(&req.RaiseGo, "raise-go", false, "raise go.mod's language version if the module needs that")
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "show the outcome, and write nothing")
	cmd.MarkFlagsOneRequired("to")
	return cmd
}

func describeBump(t *text, r *bump.Report) {
	for _, b := range r.Branches {
		var moves []string
		for _, m := range b.Raised {
			moves = append(moves, m.Module+" "+m.From+" -> "+m.To)
		}
		t.line("%s\t%s\t%s%s", b.Branch, b.Status, b.Reason, strings.Join(moves, ", "))
	}
	would := ""
	if r.DryRun {
		would = "would be "
	}
	for _, f := range r.Files {
		t.line("%s%s %s", would, f.Action, f.Path)
	}
}
