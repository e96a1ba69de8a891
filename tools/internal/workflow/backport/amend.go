package backport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// amendment is a change of one fix that is on its way to other branches.
type amendment struct {
	Fix, From string
	// Old and New are the branch From, up to the fix, before and after the change.
	Old, New origin
	// Targets are the other branches as they were when the command began.
	Targets map[string]origin
}

// Amend carries what has changed in a fix since a git revision from one branch to others.
func (w *Workflow) Amend(ctx context.Context, fix, from, since string, to []string) (*Report, error) {
	return w.start(ctx, "amend "+fix+" --from "+from+" --to "+strings.Join(to, ","), func(o *operation) error {
		now, err := o.current(ctx, from)
		if err != nil {
			return err
		}
		if _, err := now.Carried(fix); err != nil {
			return err
		}
		then, err := o.branchAt(ctx, from, since)
		if err != nil {
			return err
		}
		if then.Entry(fix) == nil {
			return fault.BadInput("at %s, branch %s does not carry %s; bring a new fix to other branches with `kubequilt backport`", since, from, fix)
		}
		o.Amending = &amendment{Fix: fix, From: from, Old: upTo(then, fix), New: upTo(now.Branch, fix), Targets: map[string]origin{}}
		change, err := o.deltaOf(ctx, o.Amending.Old, o.Amending.New)
		if err != nil {
			return err
		}
		if o.Warnings = change.warnings(); change.isEmpty() && len(o.Warnings) == 0 {
			return fault.BadInput("%s on %s has not changed since %s\nRun `kubequilt save %s` first; or, if the change is committed, name the commit before it with --since", fix, from, since, from)
		}
		return o.planAmend(ctx, to)
	})
}

func (o *operation) branchAt(ctx context.Context, name, revision string) (*series.Branch, error) {
	files, err := history.FilesAt(ctx, o.Repo.Dir, revision, "series", "patches")
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	b, err := (&series.Repo{FS: files}).Branch(name)
	if err != nil {
		return nil, fmt.Errorf("at the git revision %s: %w", revision, err)
	}
	return b, nil
}

// upTo holds a branch's series as far as a fix, which is the last patch.
func upTo(b *series.Branch, fix string) origin {
	return origin{Name: b.Name, Minor: series.Minor(b.Name), Version: b.Base, Under: hold(b.Entries[:slices.Index(b.Entries, b.Entry(fix))+1]...)}
}

func (o *operation) planAmend(ctx context.Context, to []string) error {
	a, files := o.Amending, map[string]string{}
	for _, wanted := range to {
		branches, err := o.Repo.Select(wanted)
		if err != nil {
			return err
		}
		for _, b := range branches {
			switch {
			case wanted == series.All && (b.Name == a.From || b.Entry(a.Fix) == nil):
				continue
			case b.Name == a.From:
				return fault.BadInput("%s is the branch that the change comes from; leave it out of --to", b.Name)
			case b.Entry(a.Fix) == nil:
				return fault.BadInput("branch %s does not carry %s; bring it with `kubequilt backport %s --to %s`", b.Name, a.Fix, a.Fix, b.Name)
			}
			if _, err := o.current(ctx, b.Name); err != nil {
				return err
			}
			a.Targets[b.Name], files[b.Name] = origin{Name: b.Name, Minor: series.Minor(b.Name), Version: b.Base, Under: hold(b.Entries...)}, b.Entry(a.Fix).Path
			o.Branches = append(o.Branches, b.Name)
		}
	}
	if len(o.Branches) == 0 {
		o.Warnings = append(o.Warnings, "no other branch carries "+a.Fix)
	}
	var ordered []string
	for _, name := range outwards(o.Branches, []int{a.New.Minor}) {
		// The branch that a shared file is named after goes first, so that the file keeps its name.
		owner := strings.TrimSuffix(strings.TrimPrefix(files[name], a.Fix+"/"), ".patch")
		for _, next := range []string{owner, name} {
			if files[next] == files[name] && !slices.Contains(ordered, next) {
				ordered = append(ordered, next)
				o.Steps = append(o.Steps, &step{Branch: next, Fix: a.Fix, InPlace: true})
			}
		}
	}
	o.Branches = ordered
	return nil
}

// amends reports whether a step is an amendment's own, and not one for a later patch.
func (o *operation) amends(s *step) bool { return o.Amending != nil && s.Fix == o.Amending.Fix }

// withFix is the target of an amendment, which goes on top of the fix as the branch has it.
func (t *target) withFix() (*target, error) {
	release := *t.release
	release.Branch = t.withLast(t.branch.Entry(t.Fix))
	with := *t
	with.release = &release
	var err error
	with.tree, err = release.Patched()
	return &with, err
}

// amend ends the step of an amendment on one branch, or stops at it.
func (o *operation) amend(ctx context.Context, t *target) error {
	own, result := t.branch.Entry(t.Fix), &Result{Branch: t.Branch, Fix: t.Fix, From: o.Amending.From}
	on, err := t.withFix()
	if err != nil {
		return err
	}
	if changed := o.Amending.New.Under[len(o.Amending.New.Under)-1]; bytes.Equal(own.Raw, changed.Raw) {
		return o.amended(ctx, t, result, on.tree, own.Patch.Message())
	}
	var best *attempt
	err = o.Builder.Log.Stage(fmt.Sprintf("amending %s on %s", t.Fix, t.Branch), func() (err error) {
		best, err = o.bestAttempt(ctx, on)
		return err
	})
	if err != nil {
		return fmt.Errorf("branch %s: %s: %w", t.Branch, t.Fix, err)
	}
	result.From, result.Outcome = best.name, *best.Outcome
	if len(best.Conflicts) == 0 {
		return o.amended(ctx, t, result, best.Tree, best.message)
	}
	if err := o.stopAt(ctx, on, best.variant, result); err != nil || o.Stop == nil {
		return err
	}
	o.Stop.Patch = hold(own)[0] // a delta of the message alone is no patch that could be read back
	return o.writeMessage(t.Branch, best.message)
}

// bestAttempt ports the change from its own branch. If that conflicts, the
// nearest branch on which a person has resolved it may be a better source.
func (o *operation) bestAttempt(ctx context.Context, on *target) (*attempt, error) {
	direct, err := o.attempt(ctx, on, o.Amending.Old, o.Amending.New)
	if err != nil || len(direct.Conflicts) == 0 {
		return direct, err
	}
	resolved := nearest(on.draft.Branches, series.Minor(on.Branch), func(b *series.Branch) bool {
		return slices.ContainsFunc(o.Results, func(r *Result) bool {
			return r.Branch == b.Name && r.Fix == on.Fix && r.Status == Ported && r.HunksByHand+r.OthersByHand > 0
		})
	})
	if resolved == nil {
		return direct, nil
	}
	second, err := o.attempt(ctx, on, o.Amending.Targets[resolved.Name].upTo(on.Fix), upTo(resolved, on.Fix))
	if err != nil {
		return nil, err
	}
	// That branch may have had part of the change already, or have no use for it.
	wanted, wantedErr := on.tree.Differences(direct.Tree)
	made, err := on.tree.Differences(second.Tree)
	complete := !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(made, name) })
	if own := on.branch.Entry(on.Fix).Patch.Message(); direct.message != own && second.message == own {
		complete = false
	}
	if complete && second.effort() < direct.effort() {
		return second, errors.Join(wantedErr, err)
	}
	return direct, errors.Join(wantedErr, err)
}

// amended makes the branch's patch the one that gives tree, and plans the later patches.
func (o *operation) amended(ctx context.Context, t *target, result *Result, tree *patch.Tree, message string) (err error) {
	own := t.branch.Entry(t.Fix)
	p := *own.Patch
	p.SetMessage(message)
	sameEffect := own.Patch.Turns(t.tree, tree)
	if result.Interdiff = ""; sameEffect && p.Message() == own.Patch.Message() {
		result.Status = Present
		o.done(result)
		return nil
	}
	if result.Status, result.Tree, result.Patch = Ported, tree, &p; !sameEffect {
		if result.Patch, err = p.Rewrite(t.tree, tree); err != nil {
			return err
		}
	}
	if len(result.Patch.Files) == 0 {
		return fault.BadInput("on %s, the change leaves nothing of %s; take the fix out with `kubequilt drop`", t.Branch, t.Fix)
	}
	if err := o.carry(ctx, t, &variant{Entry: own}, result); err != nil || sameEffect {
		return err
	}
	var later []*step
	for _, e := range t.branch.Entries[len(t.release.Entries)+1:] {
		later = append(later, &step{Branch: t.Branch, Fix: e.Fix, InPlace: true})
	}
	o.Steps = append(later, o.Steps...)
	return nil
}

// passOver ends the steps of the later patches that an amendment leaves as they are, and reports whether the first is one.
func (o *operation) passOver(ctx context.Context, t *target) (bool, error) {
	rest := t.branch.Entries[len(t.release.Entries):]
	for _, n := range slices.Compact([]int{len(rest), 1}) { // usually all fit, and one type check shows it
		switch fit, err := t.fits(ctx, rest[:n]); {
		case err != nil:
			return false, err
		case fit:
			o.Steps = slices.DeleteFunc(o.Steps, func(s *step) bool {
				return s.Branch == t.Branch && slices.ContainsFunc(rest[:n], func(e *series.Entry) bool { return e.Fix == s.Fix })
			})
			return true, nil
		}
	}
	return false, nil
}

// laterVariant is a patch that follows the amended one, on the tree that it had under it before.
func (o *operation) laterVariant(ctx context.Context, s *step) (*variant, error) {
	before := o.Amending.Targets[s.Branch].upTo(s.Fix)
	if len(before.Under) == 0 {
		return nil, o.changedMeanwhile(series.Path(s.Branch, "series"))
	}
	e, under, err := o.last(ctx, before)
	return &variant{Entry: e, source: under, name: before.Name, version: before.Version}, err
}

// resumeAmend ends an amendment's step that waits, unless the work tree still fails the gate.
func (o *operation) resumeAmend(ctx context.Context, t *target, skip *series.Omission) error {
	result := o.Stop.Result
	if skip != nil {
		result.Outcome, result.HunksByHand, result.OthersByHand = port.Outcome{Status: Kept}, 0, 0
		result.Remarks = append(result.Remarks, "the change was skipped: "+skip.Reason)
		o.done(result)
		return nil
	}
	on, err := t.withFix()
	if err != nil {
		return err
	}
	if _, err := o.accept(ctx, on); err != nil {
		return err
	}
	message, conflicts, err := o.readMessage(t.Branch)
	if err != nil {
		return err
	}
	if result.Conflicts = append(result.Conflicts, conflicts...); len(result.Conflicts) > 0 {
		result.Status = Conflict
		return nil
	}
	if err := o.learn(); err != nil {
		return err
	}
	return o.amended(ctx, t, result, result.Tree, message)
}
