package amend

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// delta is what changed in a fix on one branch, as a patch on top of the old fix.
type delta struct {
	*operation.Variant
	old, changed *patch.Patch
	// entangled are the files in which the change cannot be told from one to what is under the fix.
	entangled []string
}

func (d *delta) isEmpty() bool {
	return len(d.Patch.Files) == 0 && d.old.Message() == d.changed.Message()
}

// warnings names what no tree shows, and so no merge can carry.
func (d *delta) warnings() []string {
	old, changed := &patch.Patch{Files: d.Source.Unseen(d.old)}, &patch.Patch{Files: d.Source.Unseen(d.changed)}
	if port.Compare(old, changed).Changes == "" {
		return nil
	}
	old.Files = append(old.Files, changed.Files...)
	return []string{"changes to files that no Go module has are not carried; compare " + strings.Join(old.Paths(), ", ") + " by hand"}
}

// last returns an origin's last patch, and the tree under it.
func (o run) last(ctx context.Context, from operation.Origin) (*series.Entry, *patch.Tree, error) {
	n := len(from.Under) - 1
	e, err := from.Under[n].Entry()
	if err != nil {
		return nil, nil, err
	}
	from.Under = from.Under[:n]
	under, err := o.OriginTree(ctx, from, nil)
	return e, under, err
}

// deltaOf compares the last patches of two origins. The base and the earlier patches may differ too,
// so it first brings the old patch to the tree that is under the new one.
func (o run) deltaOf(ctx context.Context, then, now operation.Origin) (*delta, error) {
	old, oldUnder, err := o.last(ctx, then)
	if err != nil {
		return nil, err
	}
	changed, under, err := o.last(ctx, now)
	if err != nil {
		return nil, err
	}
	d := &delta{old: old.Patch, changed: changed.Patch}
	before, after := under.Clone(), under.Clone()
	if before.Apply(old.Patch) != nil {
		moved, err := port.Port(ctx, port.Request{Patch: old.Patch, Source: oldUnder, Target: under})
		if err == nil {
			err = oldUnder.ApplyWith(old.Patch, patch.Nearest)
		}
		if err != nil {
			return nil, fmt.Errorf("the old patch of %s: %w", old.Fix, err)
		}
		before = moved.Tree
		for _, c := range moved.Conflicts {
			f, err := oldUnder.Read(c.File)
			if err != nil {
				return nil, err
			}
			before.Set(c.File, f)
			d.entangled = append(d.entangled, c.File)
		}
	}
	if err := after.ApplyWith(changed.Patch, patch.Nearest); err != nil {
		return nil, err
	}
	// A dependency's file that only one of the patches edits has to be in both trees.
	before, beforeErr := before.Prepared(changed.Patch)
	after, afterErr := after.Prepared(old.Patch)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	p, err := patch.Between(changed.Patch.Header, before, after)
	if err != nil {
		return nil, err
	}
	d.Variant = &operation.Variant{Entry: series.NewEntry(changed.Fix, p), Source: before, Name: now.Name, Version: now.Version}
	return d, nil
}

// attempt is a delta merged into one branch's variant of the fix.
type attempt struct {
	*port.Outcome
	*operation.Variant
	message string
}

// effort counts what a person would have to resolve.
func (a *attempt) effort() (n int) {
	for _, c := range a.Conflicts {
		n += max(c.Hunks, 1)
	}
	return n
}

func (o run) attempt(ctx context.Context, on *operation.Target, then, now operation.Origin) (*attempt, error) {
	d, err := o.deltaOf(ctx, then, now)
	if err != nil {
		return nil, err
	}
	a := &attempt{Variant: d.Variant}
	if a.Outcome, err = port.Port(ctx, o.Request(ctx, on, d.Variant)); err != nil {
		return nil, err
	}
	touched, err := on.Tree.Differences(a.Tree)
	if err != nil {
		return nil, err
	}
	for _, name := range d.entangled {
		if slices.Contains(touched, name) && !slices.ContainsFunc(a.Conflicts, func(c merge.Conflict) bool { return c.File == name }) {
			a.Conflicts = append(a.Conflicts, merge.Conflict{File: name, Reason: "on " + now.Name + ", the base or an earlier patch changed in the same place; keep only what belongs to this fix"})
		}
	}
	var hunks int
	if a.message, hunks = port.MergeMessage(d.old.Message(), d.changed.Message(), on.Series.Entry(on.Fix).Patch.Message()); hunks > 0 {
		a.Conflicts = append(a.Conflicts, merge.Conflict{File: operation.MessageFile, Reason: "both sides changed the same part of the message", Hunks: hunks})
	}
	if len(a.Conflicts) > 0 {
		a.Status = operation.Conflict
	}
	return a, nil
}
