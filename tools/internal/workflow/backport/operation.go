// Package backport changes series by porting their patches: backport, rebase,
// a new branch and drop. Each is an operation that stages its result outside
// the repository, stops at a conflict, and writes everything in its last step.
package backport

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// format is the version of the state file.
const format = 1

// Workflow runs operations on one repository.
type Workflow struct {
	Repo    *series.Repo
	Store   *source.Store
	Builder *build.Builder
	// Debs is a bundle's packages of the node's programs, if one is in use.
	Debs string
	// DryRun finds the outcome, goes on past conflicts, and writes nothing.
	DryRun      bool
	NoTypecheck bool
}

// state is all that an operation needs to go on in another process.
type state struct {
	Format      int
	Command     string
	NoTypecheck bool
	Branches    []string
	// Steps are those still to do.
	Steps []*step
	// Input is the patches, unless they come from the repository's other branches.
	Input    *input
	Proofs   *Proofs    // of a rebase
	Amending *amendment `json:",omitempty"`
	// Stop is set while the first step waits for a person.
	Stop        *stop
	Results     []*Result
	Warnings    []string
	Resolutions resolutions
	Files       staged
	// Writing is set only by earlier releases, which had no journal: some of Files may be written already.
	Writing bool `json:",omitempty"`
}

// operation is a state at work.
type operation struct {
	*Workflow
	state
	tx       *txn.Tx
	checkers map[string]*typecheck.Checker // by branch
}

// locked runs f with the unfinished operation, or an empty one, while no other process can.
func (w *Workflow) locked(ctx context.Context, f func(o *operation) error) error {
	return w.Repo.Change(ctx, w.DryRun, func(tx *txn.Tx) error {
		o := &operation{Workflow: w, tx: tx, checkers: map[string]*typecheck.Checker{}}
		if !w.DryRun {
			if err := o.load(); err != nil {
				return err
			}
		}
		return f(o)
	})
}

func (o *operation) load() error {
	data, err := o.onDisk(txn.OperationFile)
	if err != nil || data == nil {
		return err
	}
	if json.Unmarshal(data, &o.state) != nil || o.Format != format || o.Files == nil || o.Resolutions == nil {
		return fault.BadInput("%s is damaged, or is from another version of kubequilt\nFinish with that version. Or copy your work out of %s, remove the file and run `kubequilt check`",
			filepath.Join(o.Repo.Dir, txn.OperationFile), txn.ConflictDir)
	}
	return nil
}

func (o *operation) save() error {
	if o.DryRun {
		return nil
	}
	data, err := json.Marshal(o.state)
	if err != nil {
		return err
	}
	return o.tx.WriteState(txn.OperationFile, data)
}

// end makes the last changes and forgets the operation, in one step.
func (o *operation) end(changes ...txn.Change) error {
	return o.tx.Commit(append(changes, txn.Change{Path: txn.OperationFile}))
}

// start has plan lay out a new operation, and runs it.
func (w *Workflow) start(ctx context.Context, command string, plan func(o *operation) error) (report *Report, err error) {
	err = w.locked(ctx, func(o *operation) error {
		if o.Command != "" {
			return txn.CheckFinished(w.Repo.FS)
		}
		known, err := w.readResolutions()
		if err != nil {
			return err
		}
		o.state = state{Format: format, Command: command, NoTypecheck: w.NoTypecheck, Files: staged{}, Resolutions: known}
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

// run does the steps until one needs a person, and after the last writes the result.
func (o *operation) run(ctx context.Context) (*Report, error) {
	for {
		if err := errors.Join(ctx.Err(), o.save()); err != nil {
			return nil, err
		}
		if o.Stop != nil {
			return o.report(), nil
		}
		if len(o.Steps) == 0 {
			return o.report(), o.finish(ctx)
		}
		if err := o.do(ctx, o.Steps[0]); err != nil {
			return nil, err
		}
	}
}

// Continue takes the resolution in the work tree, if one is awaited, and goes
// on. With skip, it leaves the fix out for that reason instead.
func (w *Workflow) Continue(ctx context.Context, skip *series.Omission) (report *Report, err error) {
	err = w.locked(ctx, func(o *operation) error {
		if o.Command == "" {
			return fault.BadInput("there is nothing to continue: no backport, amend, rebase, new branch or drop is unfinished")
		}
		o.state.NoTypecheck = o.state.NoTypecheck || w.NoTypecheck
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
	err = w.locked(ctx, func(o *operation) error {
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
