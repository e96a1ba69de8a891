// Package port carries one patch to another base, and lets through only a
// result that parses, is formatted, holds every change and type-checks.
package port

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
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
	// Checker is that of Target's base. Nil skips the type check.
	Checker *typecheck.Checker
	// Provider, if set, says where a symbol that the target lacks comes from, as "which ...", or returns "".
	Provider func(symbol, dir string) string
	// Recall, if set, may replace conflicts in a merged file by earlier resolutions.
	// It returns the text and the number of conflicts that it resolved.
	Recall func(text string) (string, int)
}

// RuleRemembered is the rule of what Recall resolved.
const RuleRemembered = "remembered"

// Outcome is a patch on its new base.
type Outcome struct {
	Status    Status           `json:"status"`
	Notes     []merge.Note     `json:"resolved"`
	Conflicts []merge.Conflict `json:"conflicts"`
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
	patched := r.Source.Clone()
	if err := patched.ApplyWith(r.Patch, patch.Nearest); fault.ExitCode(err) == fault.ExitHostLacks {
		return nil, err
	} else if err != nil {
		return nil, fault.BadInput("the patch does not apply to the base that it is said to be for: %w", err)
	}
	merged, err := merge.Port(r.Patch, r.Source, patched, r.Target)
	if err != nil {
		return nil, err
	}
	o := &Outcome{Tree: merged.Tree, Notes: append([]merge.Note{}, merged.Notes...), Conflicts: append([]merge.Conflict{}, merged.Conflicts...)}
	if r.Recall != nil {
		if err := o.recall(r); err != nil {
			return nil, err
		}
	}
	if len(o.Conflicts) == 0 && r.Checker != nil {
		if err := o.repair(ctx, r, r.Source, patched); err != nil {
			return nil, err
		}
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
	o.addProblems(r, problems)
	return nil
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

func (o *Outcome) addProblems(r Request, problems []typecheck.Problem) {
	for _, p := range problems {
		reason := fmt.Sprintf("line %d does not type-check: %s", p.Line, p.Message)
		if p.Symbol != "" {
			provider := ""
			if r.Provider != nil {
				provider = r.Provider(p.Symbol, path.Dir(p.File))
			}
			reason += strings.TrimSuffix(fmt.Sprintf("; the target lacks %s, %s", p.Symbol, provider), ", ")
		}
		o.Conflicts = append(o.Conflicts, merge.Conflict{File: p.File, Reason: reason})
	}
}

func (o *Outcome) conclude(r Request) error {
	if len(o.Conflicts) > 0 {
		o.Status = Conflict
		return nil
	}
	fresh, err := r.Patch.Rewrite(r.Target, o.Tree)
	switch {
	case err != nil:
		return err
	case len(fresh.Files) == 0 && (len(r.Patch.Files) == 0 || len(r.Target.Unseen(r.Patch)) < len(r.Patch.Files)): // nothing tells whether the target has an unseen change
		o.Status = Present
	case r.Patch.Turns(r.Target, o.Tree):
		o.Status, o.Patch = Ported, r.Patch
	default:
		o.Status, o.Patch, o.Interdiff = Ported, fresh, interdiff(r.Patch, fresh)
	}
	for _, f := range r.Target.Unseen(r.Patch) {
		o.Notes = append(o.Notes, merge.Note{Rule: typecheck.RuleUnchecked, File: cmp.Or(f.NewName, f.OldName), Detail: "kept as it is: no Go module has this file"})
	}
	return nil
}
