package amend

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Verb amends the fix on each branch, and then ports the later patches that no longer fit.
var Verb = operation.Verb{
	Do: func(ctx context.Context, o *operation.Operation, t *operation.Target) error {
		if o.Amends(t.Step) {
			return run{o}.amend(ctx, t)
		}
		if fits, err := (run{o}).passOver(ctx, t); err != nil || fits {
			return err
		}
		v, err := run{o}.laterVariant(ctx, t.Step)
		if err != nil {
			return err
		}
		return o.Port(ctx, t, v, t.NewResult())
	},
	Resume: func(ctx context.Context, o *operation.Operation, t *operation.Target, skip *series.Omission) error {
		if o.Amends(t.Step) {
			return run{o}.resumeAmend(ctx, t, skip)
		}
		return o.Resolve(ctx, t, skip)
	},
}

// amend ends the step of an amendment on one branch, or stops at it.
func (o run) amend(ctx context.Context, t *operation.Target) error {
	own, result := t.Series.Entry(t.Fix), &operation.Result{Branch: t.Branch, Fix: t.Fix, From: o.Amending.From}
	on, err := t.WithFix()
	if err != nil {
		return err
	}
	if changed := o.Amending.New.Under[len(o.Amending.New.Under)-1]; bytes.Equal(own.Raw, changed.Raw) {
		return o.amended(ctx, t, result, on.Tree, own.Patch.Message())
	}
	var best *attempt
	err = o.Builder.Log.Stage(fmt.Sprintf("amending %s on %s", t.Fix, t.Branch), func() (err error) {
		best, err = o.bestAttempt(ctx, on)
		return err
	})
	if err != nil {
		return fmt.Errorf("branch %s: %s: %w", t.Branch, t.Fix, err)
	}
	result.From, result.Outcome = best.Name, *best.Outcome
	if len(best.Conflicts) == 0 {
		return o.amended(ctx, t, result, best.Tree, best.message)
	}
	if err := o.StopAt(ctx, on, best.Variant, result); err != nil || o.Stop == nil {
		return err
	}
	o.Stop.Patch = operation.Hold(own)[0] // a delta of the message alone is no patch that could be read back
	return o.writeMessage(t.Branch, best.message)
}

// bestAttempt ports the change from its own branch. If that conflicts, the
// nearest branch on which a person has resolved it may be a better source.
func (o run) bestAttempt(ctx context.Context, on *operation.Target) (*attempt, error) {
	direct, err := o.attempt(ctx, on, o.Amending.Old, o.Amending.New)
	if err != nil || len(direct.Conflicts) == 0 {
		return direct, err
	}
	resolved := operation.Nearest(on.Draft.Branches, series.Minor(on.Branch), func(b *series.Branch) bool {
		return slices.ContainsFunc(o.Results, func(r *operation.Result) bool {
			return r.Branch == b.Name && r.Fix == on.Fix && r.Status == operation.Ported && r.HunksByHand+r.OthersByHand > 0
		})
	})
	if resolved == nil {
		return direct, nil
	}
	second, err := o.attempt(ctx, on, o.Amending.Targets[resolved.Name].UpTo(on.Fix), upTo(resolved, on.Fix))
	if err != nil {
		return nil, err
	}
	// That branch may have had part of the change already, or have no use for it.
	wanted, wantedErr := on.Tree.Differences(direct.Tree)
	made, err := on.Tree.Differences(second.Tree)
	complete := !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(made, name) })
	if own := on.Series.Entry(on.Fix).Patch.Message(); direct.message != own && second.message == own {
		complete = false
	}
	if complete && second.effort() < direct.effort() {
		return second, errors.Join(wantedErr, err)
	}
	return direct, errors.Join(wantedErr, err)
}

// amended makes the branch's patch the one that gives tree, and plans the later patches.
func (o run) amended(ctx context.Context, t *operation.Target, result *operation.Result, tree *patch.Tree, message string) (err error) {
	own := t.Series.Entry(t.Fix)
	p := *own.Patch
	p.SetMessage(message)
	sameEffect := own.Patch.Turns(t.Tree, tree)
	if result.Interdiff = ""; sameEffect && p.Message() == own.Patch.Message() {
		result.Status = operation.Present
		o.EndStep(result)
		return nil
	}
	if result.Status, result.Tree, result.Patch = operation.Ported, tree, &p; !sameEffect {
		if result.Patch, err = p.Rewrite(t.Tree, tree); err != nil {
			return err
		}
	}
	if len(result.Patch.Files) == 0 {
		return fault.BadInput("on %s, the change leaves nothing of %s; take the fix out with `kubequilt drop`", t.Branch, t.Fix)
	}
	if err := o.Carry(ctx, t, &operation.Variant{Entry: own}, result); err != nil || sameEffect {
		return err
	}
	var later []*operation.Step
	for _, e := range t.Series.Entries[len(t.Release.Entries)+1:] {
		later = append(later, &operation.Step{Branch: t.Branch, Fix: e.Fix, InPlace: true})
	}
	o.Steps = append(later, o.Steps...)
	return nil
}

// passOver ends the steps of the later patches that an amendment leaves as they are, and reports whether the first is one.
func (o run) passOver(ctx context.Context, t *operation.Target) (bool, error) {
	rest := t.Series.Entries[len(t.Release.Entries):]
	for _, n := range slices.Compact([]int{len(rest), 1}) { // usually all fit, and one type check shows it
		switch fit, err := t.Fits(ctx, rest[:n]); {
		case err != nil:
			return false, err
		case fit:
			o.Steps = slices.DeleteFunc(o.Steps, func(s *operation.Step) bool {
				return s.Branch == t.Branch && slices.ContainsFunc(rest[:n], func(e *series.Entry) bool { return e.Fix == s.Fix })
			})
			return true, nil
		}
	}
	return false, nil
}

// laterVariant is a patch that follows the amended one, on the tree that it had under it before.
func (o run) laterVariant(ctx context.Context, s *operation.Step) (*operation.Variant, error) {
	before := o.Amending.Targets[s.Branch].UpTo(s.Fix)
	if len(before.Under) == 0 {
		return nil, o.ChangedMeanwhile(series.Path(s.Branch, "series"))
	}
	e, under, err := o.last(ctx, before)
	return &operation.Variant{Entry: e, Source: under, Name: before.Name, Version: before.Version}, err
}

// resumeAmend ends an amendment's step that waits, unless the work tree still fails the gate.
func (o run) resumeAmend(ctx context.Context, t *operation.Target, skip *series.Omission) error {
	result := o.Stop.Result
	if skip != nil {
		result.Outcome, result.HunksByHand, result.OthersByHand = port.Outcome{Status: operation.Kept}, 0, 0
		result.Remarks = append(result.Remarks, "the change was skipped: "+skip.Reason)
		o.EndStep(result)
		return nil
	}
	on, err := t.WithFix()
	if err != nil {
		return err
	}
	if _, err := o.Accept(ctx, on); err != nil {
		return err
	}
	message, conflicts, err := o.readMessage(t.Branch)
	if err != nil {
		return err
	}
	if result.Conflicts = append(result.Conflicts, conflicts...); len(result.Conflicts) > 0 {
		result.Status = operation.Conflict
		return nil
	}
	if err := o.Learn(); err != nil {
		return err
	}
	return o.amended(ctx, t, result, result.Tree, message)
}

func (o run) writeMessage(branch, message string) error {
	return os.WriteFile(filepath.Join(o.WorkTree(branch).Dir, operation.MessageFile), []byte(message), 0o644)
}

func (o run) readMessage(branch string) (string, []merge.Conflict, error) {
	dir := o.WorkTree(branch).Dir
	data, err := textfile.Read(os.DirFS(dir), operation.MessageFile, series.MaxListSize)
	if err != nil {
		return "", nil, fault.BadInput("%s: %w\nThat file holds the patch's message; put it back, then run `kubequilt continue`", dir, err)
	}
	switch message := textfile.Clean(data); {
	case merge.HasMarkers([]byte(message)):
		return "", []merge.Conflict{{File: operation.MessageFile, Reason: "it still has conflict markers"}}, nil
	case strings.TrimSpace(message) == "":
		return "", []merge.Conflict{{File: operation.MessageFile, Reason: "the message is empty"}}, nil
	default:
		return message, nil, nil
	}
}
