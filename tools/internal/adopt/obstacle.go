package adopt

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/fault"
	"github.com/kubequilt/kubequilt/tools/internal/proc"
	"github.com/kubequilt/kubequilt/tools/internal/series"
)

// obstacle says why the changed series cannot be written and what to run, or is empty.
func (m *merge) obstacle(ctx context.Context) (string, error) {
	name := m.theirs.Name
	switch {
	case m.offer == nil:
		return fmt.Sprintf("kubequilt has no branch %s, so its changes have to be ported:\n%s", name, m.byHand()), nil
	case !m.sameBase():
		return fmt.Sprintf("it is on %s, and kubequilt's patches are for %s\nRun `kubequilt rebase %s --onto %s` and update again. Or stay, and port the changes:\n%s",
			m.theirs.Base, m.offer.Base, name, m.offer.Base, m.byHand()), nil
	}
	problem, err := m.try(ctx)
	if problem == "" || err != nil || !m.followOurOrder() {
		return problem, err
	}
	if again, err := m.try(ctx); again != "" || err != nil {
		return problem, err
	}
	m.warn("%s: kubequilt's patches are now in kubequilt's order, since they work in no other", name)
	return "", nil
}

// followOurOrder sorts our patches within the places that they have, and reports whether any moved.
func (m *merge) followOurOrder() (moved bool) {
	ours := slices.DeleteFunc(slices.Clone(m.result.Entries), func(e *series.Entry) bool { return m.rank(e) < 0 })
	slices.SortFunc(ours, func(a, b *series.Entry) int { return m.rank(a) - m.rank(b) })
	for i, e := range m.result.Entries {
		if m.rank(e) >= 0 {
			moved = moved || e != ours[0]
			m.result.Entries[i], ours = ours[0], ours[1:]
		}
	}
	return moved
}

// try finds the first patch of the result that lacks a requirement or does not apply.
func (m *merge) try(ctx context.Context) (string, error) {
	for i, e := range m.result.Entries {
		for _, fix := range e.Requires() {
			switch at := slices.Index(m.result.Entries, m.result.Entry(fix)); {
			case at > i:
				return fmt.Sprintf("%s requires %s, which comes after it\nMove it up in %s, and update again", e.Fix, fix, series.Path(m.theirs.Name, "series")), nil
			case at >= 0 || m.result.Omitted[fix].Status == series.Upstream:
			case m.theirs.Entry(fix) != nil:
				return fmt.Sprintf("%s requires %s, which is withdrawn\nRun `kubequilt update --keep %s` to carry it as your own", e.Fix, fix, fix), nil
			case m.offer.Entry(fix) != nil:
				return fmt.Sprintf("%s requires %s, which you left out\nRun `kubequilt update --fix %s`", e.Fix, fix, fix), nil
			case e.Path == "":
				return fmt.Sprintf("%s requires %s, which is neither in the series nor upstream in branch.yaml\n%s", e.Fix, fix, m.byHand()), nil
			}
		}
	}
	if m.Store == nil {
		return "", nil
	}
	release, err := build.Open(ctx, m.Store, m.result)
	if err != nil {
		return "", err
	}
	tree := release.Stock()
	for _, e := range m.result.Entries {
		file := e.File()
		if e.Path == "" {
			file = "kubequilt's new patches/" + m.paths[e.Fix]
		}
		if err := tree.Apply(e.Patch); fault.ExitCode(err) == fault.ExitHostLacks {
			return "", err
		} else if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			return fmt.Sprintf("%s would not apply: %s\nPort the changes, which merges them with your patches:\n%s", file, cause, m.byHand()), nil
		}
	}
	return "", nil
}

// byHand lists the commands that make the branch's changes one by one, with a merge.
func (m *merge) byHand() string {
	name := m.theirs.Name
	var lines []string
	for _, f := range m.outcome.Fixes {
		if f.Status == Updated || f.Status == Withdrawn {
			reason := map[Status]string{Updated: "outdated", Withdrawn: "withdrawn"}[f.Status]
			lines = append(lines, fmt.Sprintf("  kubequilt drop %s --from %s --reason %s", f.Fix, name, reason))
		}
		if f.Status != Updated && f.Status != Added {
			continue
		}
		what := f.Fix
		if ours, from := m.counterpart(f.Fix); m.from.Dir != "" {
			what = fmt.Sprintf("--patch %s --from %s --as %s", proc.Quote(filepath.Join(m.from.Dir, ours.File())), from.Base, f.Fix)
		}
		lines = append(lines, fmt.Sprintf("  kubequilt backport %s --to %s", what, name))
	}
	if changed := m.outcome.With(Updated, Withdrawn); len(changed) > 0 {
		lines = append(lines, "To stay with the patches that you have, update with --keep "+strings.Join(changed, ","))
	}
	return strings.Join(lines, "\n")
}
