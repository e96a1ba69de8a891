package operation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// maxSearched is the longest series in which the fixes that a patch with no proof leans on are named. The search is quadratic.
const maxSearched = 20

// standAlone checks that a patch applies and type-checks with only what it
// requires, and adds the Requires that it lacks. A patch with no proof may lean
// on the text of any before it, so there it only says so.
func (t *Target) standAlone(ctx context.Context, e *series.Entry, result *Result) (*series.Entry, error) {
	for _, problem := range t.withLast(e).TrailerProblems(e) {
		result.Remarks = append(result.Remarks, "`kubequilt check` will fail: "+problem)
	}
	if !e.HasProof() && len(t.Release.Entries) > maxSearched {
		if _, err := t.Release.With(append(t.withLast(e).Control(e), e)); err != nil {
			result.Remarks = append(result.Remarks, "it applies only on top of earlier patches")
			return e, nil //nolint:nilerr // that it does not apply is the finding
		}
	}
	forText, err := t.leansOn(e, func(before *patch.Tree) (bool, error) { return before.Apply(e.Patch) == nil, nil })
	if err != nil {
		return nil, err
	}
	if len(forText) > 0 && !e.HasProof() {
		result.Remarks = append(result.Remarks, "it applies only on top of "+strings.Join(forText, ", "))
		return e, nil
	}
	e = require(e, forText, "it does not apply without", result)
	if t.checker == nil {
		return e, nil
	}
	forSymbols, err := t.leansOn(e, func(before *patch.Tree) (bool, error) {
		after := before.Clone()
		if applies := after.Apply(e.Patch) == nil; !applies {
			return false, nil
		}
		problems, err := t.checker.Check(ctx, typecheck.Change{Target: before, Result: after})
		return len(problems) == 0, err
	})
	return require(e, forSymbols, "it does not compile without", result), err
}

// leansOn lists the fewest earlier fixes, beyond e's control, on top of which it works. It does on top of all.
func (t *Target) leansOn(e *series.Entry, works func(before *patch.Tree) (bool, error)) ([]string, error) {
	control, kept := t.withLast(e).Control(e), t.Release.Entries
	if len(control) == len(kept) {
		return nil, nil
	}
	try := func(entries []*series.Entry) (bool, error) {
		tree, err := t.Release.With(entries)
		if applies := err == nil; !applies {
			return false, nil
		}
		return works(tree)
	}
	if ok, err := try(control); ok || err != nil {
		return nil, err
	}
	var needed []string
	for _, earlier := range slices.Backward(t.Release.Entries) {
		if slices.Contains(control, earlier) {
			continue
		}
		without := slices.DeleteFunc(slices.Clone(kept), func(other *series.Entry) bool { return other == earlier })
		switch ok, err := try(without); {
		case err != nil:
			return nil, err
		case ok:
			kept = without
		default:
			needed, control = slices.Insert(needed, 0, earlier.Fix), append(control, t.Release.Control(earlier)...)
		}
	}
	return needed, nil
}

func require(e *series.Entry, fixes []string, why string, result *Result) *series.Entry {
	if len(fixes) == 0 {
		return e
	}
	p := *e.Patch
	for _, fix := range fixes {
		p.AddTrailer(series.TrailerRequires, fix)
		result.Remarks = append(result.Remarks, fmt.Sprintf("added `%s: %s`, which %s", series.TrailerRequires, fix, why))
	}
	return series.NewEntry(e.Fix, &p)
}
