// Package port carries one patch to another base, and lets through only a
// result that parses, is formatted, holds every change and type-checks.
package port

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Status is how a port ended.
type Status string

// The statuses.
const (
	Ported   Status = "ported"
	Present  Status = "there already"
	Conflict Status = "conflict"
)

// Request is a patch, the tree that it applies to, and the tree that it should apply to.
type Request struct {
	Patch          *patch.Patch
	Source, Target *patch.Tree
	// Checker is that of Target's base. With nil, only names that the target plainly lacks are found.
	Checker *typecheck.Checker
	// SkipMissing leaves out the changes to tests and docs that the target lacks.
	SkipMissing bool
	// Provider, if set, says where a symbol that the target lacks comes from, as "which ...", or returns "".
	Provider func(symbol, dir string) string
	// Recall, if set, may replace conflicts in a merged file by earlier resolutions.
	// It returns the text and the number of conflicts that it resolved.
	Recall func(text string) (string, int)
}

// The rules of the notes that this package adds to the merge's.
const (
	RuleRemembered = "remembered" // Recall resolved a conflict
	RuleApplied    = "applied"    // a hunk would have repeated the lines beside it
)

// SkippedTrailer is the key under which a patch's message lists each change that was left out.
const SkippedTrailer = "Not-Ported"

// Outcome is a patch on its new base.
type Outcome struct {
	Status    Status           `json:"status"`
	Notes     []merge.Note     `json:"resolved"`
	Conflicts []merge.Conflict `json:"conflicts"`
	// Skipped lists what SkipMissing left out. The patch's message lists it too.
	Skipped []merge.Skip `json:"skipped,omitempty"`
	// Unchecked is set if the patch changes Go files and was not type-checked.
	Unchecked bool `json:"unchecked,omitempty"`
	// Interdiff shows how the new patch's changes differ from the old one's.
	Interdiff string `json:"interdiff,omitempty"`
	// Patch is nil unless the status is Ported. It is the request's own if that applies as it is.
	Patch *patch.Patch `json:"-"`
	// Tree is the target with the change; after a conflict, with markers too.
	Tree *patch.Tree `json:"-"`
}

// Port merges, repairs and checks. A conflict is an outcome, not an error.
func Port(ctx context.Context, r Request) (*Outcome, error) {
	for _, tree := range []**patch.Tree{&r.Source, &r.Target} {
		var err error
		if *tree, err = (*tree).Prepared(r.Patch); err != nil {
			return nil, err
		}
	}
	o := &Outcome{Tree: r.Target, Notes: []merge.Note{}, Conflicts: []merge.Conflict{}}
	patched := r.Source.Clone()
	switch err := patched.ApplyWith(r.Patch, patch.Nearest); {
	case fault.ExitCode(err) == fault.ExitHostLacks:
		return nil, err
	case errors.Is(err, patch.ErrApplied) && r.Target.Has(r.Patch):
		return o, o.conclude(r)
	case err != nil:
		return nil, fault.BadInput("the patch does not apply to the base that it is said to be for: %w", err)
	}
	repeated, err := findRepeats(r.Patch, r.Source)
	if err != nil {
		return nil, err
	}
	if len(repeated.files) > 0 { // the old base has some of the patch already, so the true base is an older one
		patched = r.Source.Clone()
		if err := patched.ApplyWith(repeated.rest, patch.Nearest); err != nil {
			return nil, err
		}
		r.Source = repeated.before
		for _, name := range repeated.files {
			o.Notes = append(o.Notes, merge.Note{Rule: RuleApplied, File: name, Detail: "lines that the patch adds are there already, and are not repeated"})
		}
	}
	merged, err := merge.Port(r.Patch, r.Source, patched, r.Target, merge.Options{SkipMissing: r.SkipMissing})
	if err != nil {
		return nil, err
	}
	o.Tree, o.Notes, o.Conflicts, o.Skipped = merged.Tree, append(o.Notes, merged.Notes...), append(o.Conflicts, merged.Conflicts...), merged.Skipped
	if r.Recall != nil {
		if err := o.recall(r); err != nil {
			return nil, err
		}
	}
	downgrades, err := lowered(r.Source, r.Target, o.Tree)
	if err != nil {
		return nil, err
	}
	o.Conflicts = append(o.Conflicts, downgrades...)
	switch {
	case len(o.Conflicts) > 0:
	case r.Checker != nil:
		err = o.repair(ctx, r, r.Source, patched)
	default:
		err = o.addGaps(r, merged)
	}
	if err != nil {
		return nil, err
	}
	return o, o.conclude(r)
}

// Accept puts a tree that a person has resolved through the gate. It does not
// need the request's Source.
func Accept(ctx context.Context, r Request, resolved *patch.Tree) (*Outcome, error) {
	o := &Outcome{Tree: resolved.Clone(), Notes: []merge.Note{}, Conflicts: []merge.Conflict{}}
	names, err := r.Target.Differences(resolved)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := o.accept(r, name); err != nil {
			return nil, err
		}
	}
	if len(o.Conflicts) == 0 && r.Checker != nil {
		// With no old base to learn from, only the rewrites that the target's types call for are made.
		if err := o.repair(ctx, r, r.Target, o.Tree); err != nil {
			return nil, err
		}
	}
	return o, o.conclude(r)
}

// repair type-checks the tree, and takes the rewrites that cure its errors.
func (o *Outcome) repair(ctx context.Context, r Request, source, patched *patch.Tree) error {
	tree, notes, problems, err := r.Checker.Repair(ctx, typecheck.Change{Source: source, Patched: patched, Target: r.Target, Result: o.Tree})
	if err != nil {
		return err
	}
	o.Tree, o.Notes = tree, append(o.Notes, notes...)
	return o.addProblems(r, problems)
}

func (o *Outcome) accept(r Request, name string) error {
	old, oldErr := r.Target.Read(name)
	f, err := o.Tree.Read(name)
	if err := errors.Join(oldErr, err); err != nil || f == nil || f.Mode == patch.Symlink {
		return err
	}
	if merge.HasMarkers(f.Data) && !merge.HasMarkers(old.Bytes()) {
		o.Conflicts = append(o.Conflicts, merge.Conflict{File: name, Reason: "it still has conflict markers"})
	} else if gofmt.Covers(name) {
		formatted, err := gofmt.Change(old.Bytes(), f.Data)
		if err != nil {
			o.Conflicts = append(o.Conflicts, merge.Conflict{File: name, Reason: "it does not parse: " + err.Error()})
			return nil
		}
		o.Tree.Set(name, &patch.File{Data: formatted, Mode: f.Mode})
	}
	return nil
}

func (o *Outcome) recall(r Request) error {
	conflicts := o.Conflicts
	o.Conflicts = []merge.Conflict{}
	for _, c := range conflicts {
		f, err := o.Tree.Read(c.File)
		if err != nil {
			return err
		}
		if c.Hunks > 0 {
			if text, resolved := r.Recall(string(f.Data)); resolved > 0 {
				o.Tree.Set(c.File, &patch.File{Data: []byte(text), Mode: f.Mode})
				o.Notes = append(o.Notes, merge.Note{Rule: RuleRemembered, File: c.File, Detail: fmt.Sprintf("%d of %d conflicts", resolved, c.Hunks)})
				if c.Hunks -= resolved; c.Hunks <= 0 {
					if err := o.accept(r, c.File); err != nil {
						return err
					}
					continue
				}
			}
		}
		o.Conflicts = append(o.Conflicts, c)
	}
	return nil
}

func (o *Outcome) conclude(r Request) error {
	if len(o.Conflicts) > 0 {
		o.Status, o.Conflicts = Conflict, oncePerFile(o.Conflicts)
		return nil
	}
	fresh, err := r.Patch.Rewrite(r.Target, o.Tree)
	switch {
	case err != nil:
		return err
	case len(fresh.Files) == 0 && len(o.Skipped) > 0:
		o.Conflicts = []merge.Conflict{{File: o.Skipped[0].File, Reason: "nothing is left of the patch without the tests and docs that the target lacks"}}
		return o.conclude(r)
	case len(fresh.Files) == 0 && (len(r.Patch.Files) == 0 || len(r.Target.Unseen(r.Patch)) < len(r.Patch.Files)): // nothing tells whether the target has an unseen change
		o.Status = Present
	case len(o.Skipped) == 0 && r.Patch.Turns(r.Target, o.Tree):
		o.Status, o.Patch = Ported, r.Patch
	default:
		o.Status, o.Patch, o.Interdiff = Ported, fresh, interdiff(r.Patch, fresh)
	}
	if o.Status == Ported {
		o.Unchecked = r.Checker == nil && slices.ContainsFunc(o.Patch.Paths(), gofmt.Covers)
		ListSkipped(&o.Patch.Header, o.Skipped)
	}
	for _, f := range r.Target.Unseen(r.Patch) {
		o.Notes = append(o.Notes, merge.Note{Rule: typecheck.RuleUnchecked, File: cmp.Or(f.NewName, f.OldName), Detail: "kept as it is: no Go module has this file"})
	}
	return nil
}

// ListSkipped adds to a message a trailer for each change that was left out, unless it has that one.
func ListSkipped(header *patch.Header, skipped []merge.Skip) {
	for _, s := range skipped {
		if value := strings.Join(strings.Fields(s.String()), " "); !slices.Contains(header.Values(SkippedTrailer), value) {
			header.AddTrailer(SkippedTrailer, value)
		}
	}
}
