package backport

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// step ports one fix to one branch.
type step struct {
	Branch, Fix string
	// From, if set, is the branch to port from, in place of the nearest.
	From string
	// InPlace renews a patch that the series has, where others append one.
	InPlace bool
	// Blocked is set once the steps for what it requires have been put before it.
	Blocked bool
}

// target is where a step's patch goes.
type target struct {
	*step
	// release has only the patches that come before the step's.
	release *repo.Release
	tree    *patch.Tree
	branch  *series.Branch
	draft   *series.Draft
	checker *typecheck.Checker
}

func (o *operation) target(ctx context.Context, s *step) (t *target, err error) {
	t = &target{step: s}
	if t.draft, err = o.future().Draft(); err != nil {
		return nil, err
	}
	if t.branch, err = t.draft.Branch(s.Branch); err != nil {
		return nil, err
	}
	before := *t.branch
	if s.InPlace {
		i := slices.Index(before.Entries, before.Entry(s.Fix))
		if i < 0 {
			return nil, o.changedMeanwhile(series.Path(s.Branch, "series"))
		}
		before.Entries = before.Entries[:i:i]
	}
	if t.release, err = repo.Open(ctx, o.Store, &before); err != nil {
		return nil, err
	}
	if !o.state.NoTypecheck && o.checkers[s.Branch] == nil {
		o.checkers[s.Branch] = typecheck.ForRelease(o.Builder, t.release)
	}
	t.checker = o.checkers[s.Branch]
	t.tree, err = t.release.Patched()
	return t, err
}

func (o *operation) request(ctx context.Context, t *target, v *variant) port.Request {
	providers := port.Providers{Store: o.Store, Branches: t.draft.Branches, From: v.version, To: t.release.Base, Fix: t.Fix}
	return port.Request{Patch: v.Patch, Source: v.source, Target: t.tree, Checker: t.checker, Provider: providers.Func(ctx), Recall: o.Resolutions.recall}
}

// do ends the first step, stops at it, or puts others before it.
func (o *operation) do(ctx context.Context, s *step) error {
	t, err := o.target(ctx, s)
	if err != nil {
		return err
	}
	if o.amends(s) {
		return o.amend(ctx, t)
	}
	if o.Amending != nil {
		if fits, err := o.passOver(ctx, t); err != nil || fits {
			return err
		}
	}
	result := &Result{Branch: s.Branch, Fix: s.Fix}
	if standing := t.branch.Status(s.Fix); !s.InPlace && (standing.Status == series.Carried || standing.Status == series.Upstream) {
		result.Status, result.Remarks = Present, []string{string(standing.Status) + ": " + standing.Reason}
		o.done(result)
		return nil
	}
	v, err := o.variantFor(ctx, s, t.draft.Branches)
	if err != nil || o.bringRequired(t, v) {
		return err
	}
	result.From = v.name
	if o.Proofs != nil {
		if dropped, err := o.dropIfProvenUpstream(ctx, t, v, result); err != nil || dropped {
			return err
		}
	}
	var outcome *port.Outcome
	err = o.Builder.Log.Stage(fmt.Sprintf("porting %s from %s to %s", s.Fix, v.name, t.release.Base), func() (err error) {
		outcome, err = port.Port(ctx, o.request(ctx, t, v))
		return err
	})
	if err != nil {
		return fmt.Errorf("branch %s: %s: %w", s.Branch, s.Fix, err)
	}
	switch result.Outcome = *outcome; outcome.Status {
	case Conflict:
		return o.stopAt(ctx, t, v, result)
	case Present:
		return o.present(ctx, t, v, result)
	}
	return o.carry(ctx, t, v, result)
}

func (o *operation) done(result *Result) {
	o.Steps, o.Results, o.Stop = o.Steps[1:], append(o.Results, result), nil
}

// bringRequired puts steps for the missing fixes that v requires first, and reports whether there are any.
func (o *operation) bringRequired(t *target, v *variant) bool {
	if t.InPlace || t.Blocked {
		return false
	}
	t.Blocked = true
	var steps []*step
	for _, fix := range v.Requires() {
		status := t.branch.Status(fix).Status
		circular := slices.ContainsFunc(o.Steps, func(s *step) bool { return s.Branch == t.Branch && s.Fix == fix && s.Blocked })
		tried := slices.ContainsFunc(o.Results, func(r *Result) bool { return r.Branch == t.Branch && r.Fix == fix })
		if status != series.Carried && status != series.Upstream && !circular && !tried {
			steps = append(steps, &step{Branch: t.Branch, Fix: fix})
		}
	}
	o.Steps = append(steps, o.Steps...)
	return len(steps) > 0
}

func (o *operation) isForeign(fix string) bool { return o.Input.index(fix) >= 0 && o.Input.Foreign }

// present ends a step whose change the target has. It is upstream's if the bare base has it too.
func (o *operation) present(ctx context.Context, t *target, v *variant, result *Result) error {
	if len(t.release.Entries) > 0 {
		onStock, err := port.Port(ctx, port.Request{Patch: v.Patch, Source: v.source, Target: t.release.Stock()})
		if err != nil {
			return err
		}
		if onStock.Status != Present {
			return o.leaveOut(t, result, series.Omission{Status: series.NotAffected, Reason: "Other patches of the series make this change."})
		}
	}
	return o.leaveOut(t, result, series.Omission{Status: series.Upstream, Reason: t.release.Base + " has the patch's changes."})
}

// leaveOut ends a step with no patch.
func (o *operation) leaveOut(t *target, result *Result, why series.Omission) error {
	if !o.isForeign(t.Fix) || result.Status == Dropped {
		if err := o.omit(t.branch, t.Fix, why); err != nil {
			return err
		}
	}
	if t.InPlace {
		result.Status = Dropped
	}
	result.Remarks = append(result.Remarks, string(why.Status)+": "+why.Reason)
	o.done(result)
	return nil
}

// carry ends a step by putting its patch into the series.
func (o *operation) carry(ctx context.Context, t *target, v *variant, result *Result) error {
	if _, err := t.release.Buildable(result.Tree); err != nil { // refuses a change that would not reach the kubelet
		return err
	}
	e, old := series.NewEntry(t.Fix, result.Patch), t.branch.Entry(t.Fix)
	if old != nil && old.Patch.Turns(t.tree, result.Tree) && !o.amends(t.step) {
		e = old
	} else if twin := t.draft.Twin(t.Fix, result.Patch.Header, t.tree, result.Tree); twin != nil {
		e = twin
	}
	e, err := t.standAlone(ctx, e, result)
	if err != nil {
		return err
	}
	if e == old {
		result.Status = Kept
	}
	if _, omitted := t.branch.Omitted[t.Fix]; omitted {
		if err := o.editConfig(t.branch, func(f *series.ConfigFile) { f.Carry(t.Fix) }); err != nil {
			return err
		}
	}
	err = o.stageSeries(t.Branch, func(entries []*series.Entry) []*series.Entry {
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
		o.done(result)
	}
	return err
}

// introduce gives a new fix its README.
func (o *operation) introduce(e *series.Entry) error {
	name := "patches/" + e.Fix + "/README.md"
	if _, err := fs.Stat(o.future().FS, name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return o.stage(name, e.Readme())
}
