// Package rebase moves a branch to another release of its minor.
package rebase

import (
	"context"
	"errors"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Verb ports each patch to the new base, unless its recorded releases or its proofs show that the base has no need of it.
var Verb = operation.Verb{Do: func(ctx context.Context, o *operation.Operation, t *operation.Target) error {
	v, err := o.InputVariant(ctx, t.Step)
	if err != nil {
		return err
	}
	result := t.NewResult()
	result.From = v.Name
	if dropped, err := adopt.LeaveOutIfUnneeded(o, t, result); err != nil || dropped {
		return err
	}
	if dropped, err := (run{o}).dropIfProvenUpstream(ctx, t, v, result); err != nil || dropped {
		return err
	}
	return o.Port(ctx, t, v, result)
}}

// Rebase moves a branch to another release of its minor.
func Rebase(ctx context.Context, w *operation.Workflow, branch, onto string, proofs operation.Proofs) (*operation.Report, error) {
	return w.Start(ctx, "rebase "+branch+" --onto "+onto, Verb, func(o *operation.Operation) error {
		old, err := o.Current(ctx, branch)
		if err != nil {
			return err
		}
		if err := operation.CheckBase(branch, onto); err != nil {
			return err
		}
		if o.Branches = []string{branch}; onto == old.Base {
			o.Warnings = append(o.Warnings, branch+" is on "+onto+" already")
			return nil
		}
		base, err := w.Store.Release(ctx, onto)
		if err != nil {
			return err
		}
		lock, err := w.Builder.NewLock(ctx, &repo.Release{Branch: old.Branch, Source: base}, old)
		if err != nil {
			return err
		}
		omitted, err := run{o}.omissionsOn(old.Branch, onto)
		if err != nil {
			return err
		}
		o.Proofs = &proofs
		o.Renew(old, 0)
		return errors.Join(o.StageLock(branch, lock), o.EditConfig(old.Branch, func(f *series.ConfigFile) {
			f.Set("base", onto)
			f.Set("hash", base.Hash)
			f.Set("released", base.Released)
			f.Set("revision", 1)
			for fix, was := range old.Omitted {
				if why, ok := omitted[fix]; !ok {
					f.Carry(fix)
				} else if why != was {
					f.Omit(fix, why)
				}
			}
		}))
	})
}
