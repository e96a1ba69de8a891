package operation

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Step ports one fix to one branch.
type Step struct {
	Branch, Fix string
	// From, if set, is the branch to port from, in place of the nearest.
	From string
	// Pinned is set if the user has asked for the variant of From, whatever the built-in series has.
	Pinned bool `json:",omitempty"`
	// InPlace renews a patch that the series has, where others append one.
	InPlace bool
	// Blocked is set once the steps for what it requires have been put before it.
	Blocked bool
}

// Request is the port of a variant to a target.
func (o *Operation) Request(ctx context.Context, t *Target, v *Variant) port.Request {
	providers := port.Providers{Store: o.Store, Branches: t.Draft.Branches, From: v.Version, To: t.Release.Base, Fix: t.Fix}
	return port.Request{Patch: v.Patch, Source: v.Source, Target: t.Tree, Checker: t.checker, SkipMissing: o.State.SkipMissing, Provider: providers.Func(ctx), Recall: o.Resolutions.Recall}
}

// Port ends a step by porting a variant to its target, or stops at a conflict.
func (o *Operation) Port(ctx context.Context, t *Target, v *Variant, result *Result) error {
	if err := o.Attempt(ctx, t, v, result); err != nil {
		return err
	}
	return o.Conclude(ctx, t, v, result)
}

// Attempt is the first half of Port. It gives result its outcome, and changes nothing else.
func (o *Operation) Attempt(ctx context.Context, t *Target, v *Variant, result *Result) error {
	result.From = v.Name
	var outcome *port.Outcome
	err := o.Builder.Log.Stage(fmt.Sprintf("porting %s from %s to %s", t.Fix, v.Name, t.Release.Base), func() (err error) {
		outcome, err = port.Port(ctx, o.Request(ctx, t, v))
		return err
	})
	if err != nil {
		return fmt.Errorf("branch %s: %s: %w", t.Branch, t.Fix, err)
	}
	result.Outcome = *outcome
	return nil
}

// Conclude is the second half of Port.
func (o *Operation) Conclude(ctx context.Context, t *Target, v *Variant, result *Result) error {
	switch result.Status {
	case Conflict:
		return o.StopAt(ctx, t, v, result)
	case Present:
		return o.present(ctx, t, v, result)
	}
	return o.Carry(ctx, t, v, result)
}

// EndStep ends the first step with its result.
func (o *Operation) EndStep(result *Result) {
	result.Tree = nil // one for each step would fill the memory
	o.Steps, o.Results, o.Stop = o.Steps[1:], append(o.Results, result), nil
}

func (o *Operation) isForeign(fix string) bool { return o.Input.Holds(fix) && o.Input.Foreign }

// present ends a step whose change the target has. It is upstream's if the bare base has it too.
func (o *Operation) present(ctx context.Context, t *Target, v *Variant, result *Result) error {
	inBase := len(t.Release.Entries) == 0
	if !inBase {
		presence, err := port.Applied(v.Patch, t.Release.Stock())
		if err != nil {
			return err
		}
		inBase = presence == port.FullyApplied
	}
	if !inBase {
		onStock, err := port.Port(ctx, port.Request{Patch: v.Patch, Source: v.Source, Target: t.Release.Stock()})
		if err != nil && !errors.Is(err, patch.ErrApplied) { // that is a patch which its own source has, and the base lacks
			return err
		}
		inBase = err == nil && onStock.Status == Present
	}
	return o.LeaveOut(t, result, t.Series.Present(inBase))
}

// LeaveOut ends a step with no patch, and records why.
func (o *Operation) LeaveOut(t *Target, result *Result, why series.Omission) error {
	if err := o.Omit(t.Series, t.Fix, why); err != nil {
		return err
	}
	if t.InPlace {
		result.Status = Dropped
	}
	result.Remarks = append(result.Remarks, string(why.Status)+": "+why.Reason)
	o.EndStep(result)
	return nil
}

// Carry ends a step by putting its patch into the series.
func (o *Operation) Carry(ctx context.Context, t *Target, v *Variant, result *Result) error {
	if _, err := t.Release.Buildable(result.Tree); err != nil { // refuses a change that would not reach the kubelet
		return err
	}
	e, old := series.NewEntry(t.Fix, result.Patch), t.Series.Entry(t.Fix)
	if old != nil && old.Patch.Turns(t.Tree, result.Tree) && !o.Amends(t.Step) {
		e = old
	} else if twin := t.Draft.Twin(t.Fix, result.Patch.Header, t.Tree, result.Tree); twin != nil {
		e = twin
	}
	e, err := t.standAlone(ctx, e, result)
	if err != nil {
		return err
	}
	if e == old {
		result.Status = Kept
	}
	if _, omitted := t.Series.Omitted[t.Fix]; omitted {
		if err := o.EditConfig(t.Series, func(f *series.ConfigFile) { f.Carry(t.Fix) }); err != nil {
			return err
		}
	}
	err = o.stageSeries(t.Branch, t.Fix, func(entries []*series.Entry) []*series.Entry {
		i := slices.IndexFunc(entries, func(other *series.Entry) bool { return other.Fix == t.Fix })
		if i < 0 {
			return append(entries, e)
		}
		if e != old {
			entries[i] = e
		}
		return entries
	})
	if err == nil && o.isForeign(t.Fix) {
		err = o.introduce(v.Entry)
	}
	if err == nil {
		o.EndStep(result)
	}
	return err
}

// introduce gives a new fix its README.
func (o *Operation) introduce(e *series.Entry) error {
	name := "patches/" + e.Fix + "/README.md"
	if _, err := fs.Stat(o.Future().FS, name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return o.Stage(name, e.Readme())
}
