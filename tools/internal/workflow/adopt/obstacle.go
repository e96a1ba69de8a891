package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// obstacle says why the changed series cannot be written and what to run, or is empty.
func (m *merge) obstacle(ctx context.Context) (string, error) {
	name, changed := m.local.Name, strings.Join(m.outcome.With(Added, Updated, Withdrawn), ", ")
	switch {
	case m.porting != "":
	case m.offer == nil:
		return fmt.Sprintf("kubequilt has no branch %s, so the changes to %s have to be ported\n%s", name, changed, m.wayOut()), nil
	case !m.sameBase():
		return fmt.Sprintf("it is on %s, and the changes to %s are for %s\nTo follow, run `kubequilt rebase %s --onto %s` and update again\n%s",
			m.local.Base, changed, m.offer.Base, name, m.offer.Base, m.wayOut()), nil
	}
	problem, err := m.try(ctx)
	if problem == "" || err != nil || m.offer == nil || !m.followBuiltinOrder() {
		return problem, err
	}
	if again, err := m.try(ctx); again != "" || err != nil {
		return problem, err
	}
	m.warn("%s: kubequilt's patches are now in kubequilt's order, since they work in no other", name)
	return "", nil
}

// followBuiltinOrder sorts the built-in patches among the positions that they occupy, and reports whether any moved.
func (m *merge) followBuiltinOrder() (moved bool) {
	builtin := slices.DeleteFunc(slices.Clone(m.result.Entries), func(e *series.Entry) bool { return m.rank(e) < 0 })
	slices.SortFunc(builtin, func(a, b *series.Entry) int { return m.rank(a) - m.rank(b) })
	for i, e := range m.result.Entries {
		if m.rank(e) >= 0 {
			moved = moved || e != builtin[0]
			m.result.Entries[i], builtin = builtin[0], builtin[1:]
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
				return fmt.Sprintf("%s requires %s, which comes after it\nMove it up in %s, and update again", e.Fix, fix, series.Path(m.local.Name, "series")), nil
			case at >= 0 || m.result.Omitted[fix].Status == series.Upstream:
			case m.local.Entry(fix) != nil:
				return fmt.Sprintf("%s requires %s, which is withdrawn\nRun `kubequilt update --keep %s` to carry it as your own", e.Fix, fix, fix), nil
			case m.offer != nil && m.offer.Entry(fix) != nil:
				return fmt.Sprintf("%s requires %s, which you left out\nRun `kubequilt update --fix %s`", e.Fix, fix, fix), nil
			case e.Path == "":
				return fmt.Sprintf("%s requires %s, which is neither in the series nor upstream in branch.yaml\nRun `kubequilt backport %s --to %s`", e.Fix, fix, fix, m.local.Name), nil
			}
		}
	}
	if m.Store == nil {
		return "", nil
	}
	release, err := repo.Open(ctx, m.Store, m.result)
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
			return fmt.Sprintf("%s would not apply: %s\n%s", file, cause, m.wayOut()), nil
		}
	}
	return "", nil
}

// wayOut names the commands that merge the changes into the branch, or decline them.
func (m *merge) wayOut() string {
	command := "kubequilt update"
	if m.from.Dir != "" {
		command += " --from " + proc.Quote(m.from.Dir)
	}
	for _, flag := range []struct {
		name  string
		fixes []string
	}{{"fix", m.Fixes}, {"take", m.Take}, {"keep", m.Keep}} {
		if len(flag.fixes) > 0 {
			command += " --" + flag.name + " " + strings.Join(flag.fixes, ",")
		}
	}
	text := fmt.Sprintf("To merge the changes in, run `%s --port %s`", command, m.local.Name)
	if changed := m.outcome.With(Updated, Withdrawn); len(changed) > 0 {
		text += "\nTo stay with the patches that you have, update with --keep " + strings.Join(changed, ",")
	}
	if added := m.outcome.With(Added); len(added) > 0 {
		text += fmt.Sprintf("\nTo do without %s, give a reason of your own under `omitted` in %s", strings.Join(added, ", "), series.Path(m.local.Name, "branch.yaml"))
	}
	return text
}
