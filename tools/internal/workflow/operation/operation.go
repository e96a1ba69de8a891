// Package operation runs a command that ports patches, such as backport or rebase, as a list
// of steps. It keeps the result aside, stops at a conflict until a person has resolved
// it, and writes everything in one transaction after the last step.
package operation

import (
	"context"
	"errors"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/resolutions"
)

// Workflow runs operations on one repository.
type Workflow struct {
	Repo *series.Repo
	// BuiltIn is the series in the binary.
	BuiltIn *series.Repo
	Store   *source.Store
	Builder *build.Builder
	// Debs is a bundle's packages of the node's programs, if one is in use.
	Debs string
	// DryRun finds the outcome, goes on past conflicts, and writes nothing.
	DryRun      bool
	NoTypecheck bool
	// SkipMissing leaves out the changes to tests and docs that a target lacks.
	SkipMissing bool
	// AsIs lets Continue take a conflict without markers as resolved, though nobody has edited its file.
	AsIs bool
}

// Operation is a state at work.
type Operation struct {
	*Workflow
	State
	verb     Verb
	tx       *txn.Tx
	checkers map[string]*typecheck.Checker // by branch
	loaded   loaded
	// reported counts the Results that an earlier command has shown.
	reported int
}

// locked runs f with the unfinished operation, or an empty one, while no other process can.
func (w *Workflow) locked(ctx context.Context, f func(o *Operation) error) error {
	return w.Repo.Change(ctx, w.DryRun, func(tx *txn.Tx) error {
		o := &Operation{Workflow: w, tx: tx, checkers: map[string]*typecheck.Checker{}, loaded: loaded{applied: map[string]applied{}}}
		if !w.DryRun {
			if err := o.load(); err != nil {
				return err
			}
		}
		return f(o)
	})
}

// Start has plan lay out a new operation, and runs it.
func (w *Workflow) Start(ctx context.Context, command string, verb Verb, plan func(o *Operation) error) (report *Report, err error) {
	err = w.locked(ctx, func(o *Operation) error {
		if o.Command != "" {
			return txn.CheckFinished(w.Repo.FS)
		}
		known, err := resolutions.Read(w.Repo)
		if err != nil {
			return err
		}
		o.State = State{Format: format, Command: command, NoTypecheck: w.NoTypecheck, SkipMissing: w.SkipMissing, Files: staged{}, Resolutions: known}
		o.verb = verb
		if err := plan(o); err != nil {
			return err
		}
		if report, err = o.run(ctx); err != nil && ctx.Err() == nil {
			return errors.Join(err, o.tx.Forget()) // nobody has put work into it yet
		}
		return err
	})
	return report, err
}

// saveInterval bounds the work that a kill undoes. The state grows with the series, so it is not saved after every quick step.
const saveInterval = time.Second

// run does the steps until one needs a person, and after the last writes the result.
func (o *Operation) run(ctx context.Context) (*Report, error) {
	var saved time.Time
	for {
		if o.Stop != nil {
			o.Shown = len(o.Results)
		}
		if o.Stop != nil || len(o.Steps) == 0 || ctx.Err() != nil || time.Since(saved) > saveInterval {
			if err := errors.Join(ctx.Err(), o.save()); err != nil {
				return nil, err
			}
			saved = time.Now()
		}
		if o.Stop != nil {
			return o.report(), nil
		}
		if len(o.Steps) == 0 {
			if err := o.stageUnchecked(); err != nil {
				return nil, err
			}
			return o.report(), o.finish(ctx)
		}
		if err := o.do(ctx, o.Steps[0]); err != nil {
			return nil, err
		}
	}
}

// Continue takes the resolution in the work tree, if one is awaited, and goes
// on. With skip, it leaves the fix out for that reason instead.
func (w *Workflow) Continue(ctx context.Context, verbOf func(command string) Verb, skip *series.Omission) (report *Report, err error) {
	err = w.locked(ctx, func(o *Operation) error {
		if o.Command == "" {
			return fault.BadInput("there is nothing to continue: no backport, amend, rebase, new branch or drop is unfinished")
		}
		o.verb, o.reported = verbOf(o.Command), o.Shown
		o.State.NoTypecheck = o.State.NoTypecheck || w.NoTypecheck
		err := o.checkUnchanged()
		switch {
		case err != nil:
		case o.Stop != nil:
			err = o.resume(ctx, skip)
		case skip != nil:
			err = fault.BadInput("no fix is in conflict, so there is none to skip; run `kubequilt continue`")
		}
		if err == nil {
			report, err = o.run(ctx)
		}
		return err
	})
	return report, err
}

// Abort puts back what the unfinished operation has written, forgets it, and returns its command.
func (w *Workflow) Abort(ctx context.Context) (command string, err error) {
	err = w.locked(ctx, func(o *Operation) error {
		if command = o.Command; command == "" {
			return fault.BadInput("there is nothing to abort: no backport, amend, rebase, new branch or drop is unfinished")
		}
		if o.Writing {
			return o.restore()
		}
		return o.tx.Forget()
	})
	return command, err
}
