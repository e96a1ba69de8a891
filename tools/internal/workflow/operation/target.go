package operation

import (
	"context"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Target is where a step's patch goes.
type Target struct {
	*Step
	// Release has only the patches that come before the step's.
	Release *repo.Release
	Tree    *patch.Tree
	// Series is the whole branch, as it is so far.
	Series  *series.Branch
	Draft   *series.Draft
	checker *typecheck.Checker
}

func (o *Operation) target(ctx context.Context, s *Step) (t *Target, err error) {
	t = &Target{Step: s}
	if t.Draft, err = o.draft(s.Fix); err != nil {
		return nil, err
	}
	if t.Series, err = t.Draft.Branch(s.Branch); err != nil {
		return nil, err
	}
	before := *t.Series
	if s.InPlace {
		i := slices.Index(before.Entries, before.Entry(s.Fix))
		if i < 0 {
			return nil, o.ChangedMeanwhile(series.Path(s.Branch, "series"))
		}
		before.Entries = before.Entries[:i:i]
	}
	if t.Release, err = repo.Open(ctx, o.Store, &before); err != nil {
		return nil, err
	}
	if !o.State.NoTypecheck && o.checkers[s.Branch] == nil {
		o.checkers[s.Branch] = typecheck.ForRelease(o.Builder, t.Release)
	}
	t.checker = o.checkers[s.Branch]
	t.Tree, err = o.With(t.Release, before.Entries)
	return t, err
}

// NewResult starts the result of the target's step.
func (t *Target) NewResult() *Result { return &Result{Branch: t.Branch, Fix: t.Fix} }

// WithFix is the target of an amendment, which goes on top of the fix as the branch has it.
func (t *Target) WithFix() (*Target, error) {
	release := *t.Release
	release.Branch = t.withLast(t.Series.Entry(t.Fix))
	with := *t
	with.Release = &release
	var err error
	with.Tree, err = release.Patched()
	return &with, err
}

// Fits reports whether patches apply to the target as they are, each with a proof
// also with only what it requires, and whether the result type-checks.
func (t *Target) Fits(ctx context.Context, entries []*series.Entry) (bool, error) {
	tree := t.Tree.Clone()
	for _, e := range entries {
		if applies := tree.Apply(e.Patch) == nil; !applies {
			return false, nil
		}
		if !e.HasProof() {
			continue
		}
		_, err := t.Release.With(append(t.Series.Control(e), e))
		if standsAlone := err == nil; !standsAlone {
			return false, nil
		}
	}
	if t.checker == nil {
		return true, nil
	}
	problems, err := t.checker.Check(ctx, typecheck.Change{Target: t.Tree, Result: tree})
	return len(problems) == 0, err
}

// withLast is the branch as it will be up to e.
func (t *Target) withLast(e *series.Entry) *series.Branch {
	b := *t.Release.Branch
	b.Entries = append(slices.Clone(b.Entries), e)
	return &b
}
