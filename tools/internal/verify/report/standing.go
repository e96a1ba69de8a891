package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// State is the current state of a branch or a fix: a Verdict, a series.Status, or one of these.
type State string

// The states that stand in for a verdict that would mislead.
const (
	NoResult  State = "no result"
	NotRun    State = "not run"
	Partial   State = "partial"
	Stale     State = "stale"
	Unchecked State = "unchecked"
)

// Flags of verify that leave tests out.
const (
	UnitOnly = "--unit-only"
	SkipSlow = "--skip-slow"
)

// SeriesDigest changes with the base, a patch, the lock or a build setting,
// but not with the line ends of a checkout.
func SeriesDigest(b *series.Branch) string {
	lock, _ := b.Lock() // a branch may have none, and one that cannot be read differs from any that was built
	parts := []string{
		b.Base, b.Hash, repo.Settings(b.Config, repo.ForReport),
		textfile.Clean(lock.Mod), textfile.Clean(lock.Sum),
	}
	for _, e := range b.Entries {
		parts = append(parts, e.Fix, fmt.Sprint(e.Strip), textfile.Clean(e.Raw)) // not e.Patch, whose paths --source rewrites
	}
	return cache.Key(parts...)
}

// NeedsVersion reports whether only VersionNow can tell if the result is current.
func (r *Result) NeedsVersion(b *series.Branch) bool {
	return r.Series == "" && r.Error == "" && r.Source == nil && r.Base == b.Base
}

// doubt explains why the result's verdicts do not hold for the branch as it is now, if that is the case.
func (r *Result) doubt(b *series.Branch) (State, string) {
	const changed = "The series has changed since this run. The patches shown are today's."
	switch {
	case r == nil:
		return NoResult, "No result was given for this branch."
	case r.Error != "":
		return State(Error), "The run stopped before its end."
	case r.Base != b.Base:
		return Stale, fmt.Sprintf("This run was on %s, and the base is now %s. The patches shown are today's.", r.Base, b.Base)
	case r.Series != "":
		if r.Series != SeriesDigest(b) {
			return Stale, changed
		}
	case r.VersionNow == "":
		return Unchecked, "This result does not name its series, and could not be compared with today's."
	case r.Version != r.VersionNow, b.Build.Go != "" && b.Build.Go != r.Go:
		return Stale, changed
	}
	return "", ""
}

// gaps says what the run left out. A report with no Partial field shows that in its tests.
func (r *Report) gaps(b *series.Branch) []string {
	if len(r.Partial) > 0 {
		return r.Partial
	}
	var gaps []string
	if slices.ContainsFunc(b.Entries, func(e *series.Entry) bool { return !r.covers(e.Fix) }) {
		gaps = append(gaps, "--fix")
	}
	for _, flag := range []string{UnitOnly, SkipSlow} {
		if slices.ContainsFunc(r.Skipped, func(s Skip) bool { return strings.HasSuffix(s.Reason, flag+" was given") }) {
			gaps = append(gaps, flag)
		}
	}
	return gaps
}

func (r *Report) covers(fix string) bool {
	return slices.Contains(r.Unproven, fix) || slices.ContainsFunc(r.Proofs, func(t *Test) bool { return t.Fix == fix })
}

// standing returns the current state of some of a result's tests. It is never better than the given verdict.
func (r *Result) standing(b *series.Branch, best Verdict, tests []*Test) (State, string) {
	if state, why := r.doubt(b); state != "" {
		return state, why
	}
	for _, t := range tests {
		best = Worse(best, t.Verdict)
	}
	gaps := r.gaps(b)
	if len(gaps) == 0 {
		return State(best), ""
	}
	why := fmt.Sprintf("The run left tests out (%s).", strings.Join(gaps, ", "))
	if best == Proven || best == Passed {
		return Partial, why
	}
	return State(best), why
}
