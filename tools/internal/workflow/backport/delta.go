package backport

import (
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
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// messageFile, in the work tree of an amendment, has the patch's message.
const messageFile = "_message.txt"

// delta is what changed in a fix on one branch, as a patch on top of the old fix.
type delta struct {
	*variant
	old, changed *patch.Patch
	// entangled are the files in which the change cannot be told from one to what is under the fix.
	entangled []string
}

func (d *delta) isEmpty() bool {
	return len(d.Patch.Files) == 0 && d.old.Message() == d.changed.Message()
}

// warnings names what no tree shows, and so no merge can carry.
func (d *delta) warnings() []string {
	old, changed := &patch.Patch{Files: d.source.Unseen(d.old)}, &patch.Patch{Files: d.source.Unseen(d.changed)}
	if port.Compare(old, changed).Changes == "" {
		return nil
	}
	old.Files = append(old.Files, changed.Files...)
	return []string{"changes to files that no Go module has are not carried; compare " + strings.Join(old.Paths(), ", ") + " by hand"}
}

// upTo cuts the patches off after a fix. None is left if it is not among them.
func (from origin) upTo(fix string) origin {
	from.Under = from.Under[:slices.IndexFunc(from.Under, func(h heldPatch) bool { return h.Fix == fix })+1]
	return from
}

// last returns an origin's last patch, and the tree under it.
func (o *operation) last(ctx context.Context, from origin) (*series.Entry, *patch.Tree, error) {
	n := len(from.Under) - 1
	e, err := from.Under[n].entry()
	if err != nil {
		return nil, nil, err
	}
	from.Under = from.Under[:n]
	under, err := o.originTree(ctx, from, nil)
	return e, under, err
}

// deltaOf compares the last patches of two origins. The base and the earlier patches may differ too,
// so it first brings the old patch to the tree that is under the new one.
func (o *operation) deltaOf(ctx context.Context, then, now origin) (*delta, error) {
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
	d.variant = &variant{Entry: series.NewEntry(changed.Fix, p), source: before, name: now.Name, version: now.Version}
	return d, nil
}

// attempt is a delta merged into one branch's variant of the fix.
type attempt struct {
	*port.Outcome
	*variant
	message string
}

// effort counts what a person would have to resolve.
func (a *attempt) effort() (n int) {
	for _, c := range a.Conflicts {
		n += max(c.Hunks, 1)
	}
	return n
}

func (o *operation) attempt(ctx context.Context, on *target, then, now origin) (*attempt, error) {
	d, err := o.deltaOf(ctx, then, now)
	if err != nil {
		return nil, err
	}
	a := &attempt{variant: d.variant}
	if a.Outcome, err = port.Port(ctx, o.request(ctx, on, d.variant)); err != nil {
		return nil, err
	}
	touched, err := on.tree.Differences(a.Tree)
	if err != nil {
		return nil, err
	}
	for _, name := range d.entangled {
		if slices.Contains(touched, name) && !slices.ContainsFunc(a.Conflicts, func(c merge.Conflict) bool { return c.File == name }) {
			a.Conflicts = append(a.Conflicts, merge.Conflict{File: name, Reason: "on " + now.Name + ", the base or an earlier patch changed in the same place; keep only what belongs to this fix"})
		}
	}
	var hunks int
	if a.message, hunks = port.MergeMessage(d.old.Message(), d.changed.Message(), on.branch.Entry(on.Fix).Patch.Message()); hunks > 0 {
		a.Conflicts = append(a.Conflicts, merge.Conflict{File: messageFile, Reason: "both sides changed the same part of the message", Hunks: hunks})
	}
	if len(a.Conflicts) > 0 {
		a.Status = Conflict
	}
	return a, nil
}

// fits reports whether patches apply to the target as they are, each with a proof
// also with only what it requires, and whether the result type-checks.
func (t *target) fits(ctx context.Context, entries []*series.Entry) (bool, error) {
	tree := t.tree.Clone()
	for _, e := range entries {
		if applies := tree.Apply(e.Patch) == nil; !applies {
			return false, nil
		}
		if !e.HasProof() {
			continue
		}
		_, err := t.release.With(append(t.branch.Control(e), e))
		if standsAlone := err == nil; !standsAlone {
			return false, nil
		}
	}
	if t.checker == nil {
		return true, nil
	}
	problems, err := t.checker.Check(ctx, typecheck.Change{Target: t.tree, Result: tree})
	return len(problems) == 0, err
}

func (o *operation) writeMessage(branch, message string) error {
	return os.WriteFile(filepath.Join(o.workTree(branch).Dir, messageFile), []byte(message), 0o644)
}

func (o *operation) readMessage(branch string) (string, []merge.Conflict, error) {
	dir := o.workTree(branch).Dir
	data, err := textfile.Read(os.DirFS(dir), messageFile, series.MaxListSize)
	if err != nil {
		return "", nil, fault.BadInput("%s: %w\nThat file holds the patch's message; put it back, then run `kubequilt continue`", dir, err)
	}
	switch message := textfile.Clean(data); {
	case merge.HasMarkers([]byte(message)):
		return "", []merge.Conflict{{File: messageFile, Reason: "it still has conflict markers"}}, nil
	case strings.TrimSpace(message) == "":
		return "", []merge.Conflict{{File: messageFile, Reason: "the message is empty"}}, nil
	default:
		return message, nil, nil
	}
}
