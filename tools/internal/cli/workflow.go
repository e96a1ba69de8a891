package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// workflowFlags are the flags of the commands that can stop at a conflict.
type workflowFlags struct{ dryRun, noTypecheck bool }

func (f *workflowFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the outcome, and write nothing")
	f.registerTypecheck(cmd)
}

func (f *workflowFlags) registerTypecheck(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.noTypecheck, "no-typecheck", false, "skip the type check and its automatic rewrites, and mark the result as unchecked")
}

func (a *app) workflow(f workflowFlags) *operation.Workflow {
	return &operation.Workflow{Repo: a.repo, BuiltIn: &series.Repo{FS: kubequilt.Files}, Store: a.store, Builder: a.builder, Debs: a.bundle.Debs(), DryRun: f.dryRun, NoTypecheck: f.noTypecheck}
}

// conclude prints an operation's outcome, and makes a conflict an error.
func (a *app) conclude(r *operation.Report, err error) error {
	if err != nil {
		return err
	}
	if err := a.print(r, func(t *text) { describeOperation(t, r) }); err != nil || !r.Conflicted() {
		return err
	}
	if r.DryRun {
		return errors.New("a conflict needs a person; without --dry-run, it is left in a work tree")
	}
	return fmt.Errorf("a conflict needs a person, and no series changes until the last conflict is resolved. Resolve it in\n  %s\n"+
		"then run `kubequilt continue`. To leave that change out: `kubequilt continue --skip REASON`. To give up: `kubequilt abort`", proc.Quote(r.WorkTree))
}

func describeOperation(t *text, r *operation.Report) {
	hunks, others := 0, 0
	for _, b := range r.Branches {
		for _, fix := range b.Fixes {
			if !fix.Shown {
				describeResult(t, fix, r.WorkTree != "")
			}
			hunks, others = hunks+fix.HunksByHand, others+fix.OthersByHand
		}
	}
	for _, warning := range r.Warnings {
		t.line("note: %s", warning)
	}
	would := ""
	if r.DryRun {
		would = "would be "
	}
	for _, f := range r.Files {
		t.line("%s%s\t%s", would, f.Action, f.Path)
	}
	if hunks+others > 0 && !r.Conflicted() {
		t.line("needed a person: %s, %s", count(hunks, "hunk", "hunks"), count(others, "other conflict", "other conflicts"))
	}
	for _, b := range r.Branches {
		t.line("%s: %s", b.Branch, b.Status)
	}
}

func describeResult(t *text, fix *operation.Result, inWorkTree bool) {
	from, outcome := "", fix.Outcome
	if fix.From != "" {
		from = ", from " + fix.From
	}
	t.line("%s on %s%s: %s", fix.Fix, fix.Branch, from, fix.Status)
	if inWorkTree { // name the file to edit
		outcome.Conflicts = slices.Clone(outcome.Conflicts)
		for i, c := range outcome.Conflicts {
			outcome.Conflicts[i].File = operation.WorkTreePath(c.File)
		}
	}
	describeOutcome(t, &outcome)
	for _, c := range fix.Needs {
		t.indented("  ", fmt.Sprintf("needs the earlier commit %.12s (%s)", c.ID, c.Subject))
	}
	for _, remark := range fix.Remarks {
		t.indented("  ", remark)
	}
}
