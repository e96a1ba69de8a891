package adopt

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// notTaken explains, in `kubequilt status`, a fix that was not chosen.
func notTaken(fix string) series.Omission {
	return series.Omission{Status: series.Affected, Reason: "Not taken from kubequilt; `kubequilt update --fix " + fix + "` takes it."}
}

// merge is the update of one branch. It works on copies, which are discarded if the branch is held.
type merge struct {
	*update
	local *series.Branch
	// offer is the built-in branch of that name, or nil.
	offer *series.Branch
	isNew bool

	result  *series.Branch
	taken   *BranchRecord
	paths   map[string]string // of the built-in files, by fix
	outcome BranchReport
}

func (u *update) newMerge(local *series.Branch) *merge {
	m := &merge{update: u, local: local, offer: u.builtinBranch(local.Name), result: local.Clone(), paths: map[string]string{}}
	old := u.record.Branches[local.Name]
	if old == nil {
		old = &BranchRecord{}
	}
	m.taken = &BranchRecord{Build: old.Build, Patches: made(maps.Clone(old.Patches)), PortedFrom: made(maps.Clone(old.PortedFrom)), Omitted: made(maps.Clone(old.Omitted))}
	m.outcome = BranchReport{Branch: local.Name, Base: local.Base, Status: Unchanged, Fixes: []FixReport{}}
	return m
}

func (m *merge) sameBase() bool { return m.offer != nil && m.offer.Hash == m.local.Hash }

func (m *merge) say(fix string, status Status, reason string) {
	m.outcome.Fixes = append(m.outcome.Fixes, FixReport{fix, status, reason})
}

func (m *merge) run(ctx context.Context) (err error) {
	for _, e := range m.local.Entries {
		m.mergePatch(e)
	}
	if m.offer != nil {
		m.addFixes()
	}
	if m.sameBase() {
		m.mergeOmissions()
	}
	if len(m.outcome.With(Added, Updated, Withdrawn)) > 0 {
		if m.outcome.Problem, err = m.obstacle(ctx); err != nil {
			return err
		}
		m.outcome.Status = Updated
	}
	if m.outcome.Problem != "" {
		m.hold()
		return nil
	}
	return m.accept()
}

// hold leaves the branch as it was, and sets its record so that the next update makes the same decision.
func (m *merge) hold() {
	m.outcome.Status = Held
	if m.isNew {
		delete(m.record.Branches, m.local.Name)
		return
	}
	for _, fix := range m.outcome.With(LeftOut) {
		if dropped := m.taken.Patches[fix]; dropped != "" {
			m.record.branch(m.local.Name).Patches[fix] = dropped
		}
	}
	for _, e := range m.local.Entries {
		if builtin, from := m.counterpart(e.Fix); builtin != nil && patchDigest(builtin) == patchDigest(e) {
			m.record.TookPatch(m.local.Name, from.Name, builtin)
		}
	}
}

// counterpart returns the built-in patch for a fix, and the branch that has or had it. Both are nil if that
// branch no longer exists.
func (m *merge) counterpart(fix string) (*series.Entry, *series.Branch) {
	from := m.offer
	if name := m.taken.PortedFrom[fix]; name != "" && (from == nil || from.Entry(fix) == nil) {
		from = m.builtinBranch(name)
	}
	if from == nil {
		return nil, nil
	}
	return from.Entry(fix), from
}

// mergePatch makes the three-way decision for a patch in the local series.
func (m *merge) mergePatch(e *series.Entry) {
	fix := e.Fix
	builtin, from := m.counterpart(fix)
	was, localNow, builtinNow := m.taken.Patches[fix], patchDigest(e), patchDigest(builtin)
	if from == nil || builtin == nil && was == "" {
		if from != nil && m.sameBase() && from.Omitted[fix].Status == series.Upstream {
			m.say(fix, Kept, "kubequilt has it as upstream on this base")
		}
		return // the user's own patch
	}
	take, keep := slices.Contains(m.Take, fix), slices.Contains(m.Keep, fix)
	if conflict := localNow != was && builtinNow != was; conflict && !take && !keep {
		take, keep = slices.Contains(m.Take, series.All), slices.Contains(m.Keep, series.All)
	}
	switch {
	case localNow == builtinNow, builtin != nil && bytes.Equal(e.Patch.Format(), builtin.Patch.Format()):
	case keep, builtinNow == was && !take:
		m.say(fix, Kept, e.File()+" is your version")
	case localNow != was && !take:
		m.say(fix, Conflict, conflictReason(e, was, builtin))
		return
	case builtin == nil:
		m.result.Remove(fix)
		m.say(fix, Withdrawn, from.Omitted[fix].Reason)
	default:
		fresh := m.copyOf(builtin)
		fresh.Above, fresh.Beside = e.Above, e.Beside
		*m.result.Entry(fix) = *fresh
		m.say(fix, Updated, "")
	}
	if m.taken.forget(fix); builtin != nil {
		m.taken.took(m.local.Name, from.Name, builtin)
	}
}

func conflictReason(local *series.Entry, was string, builtin *series.Entry) string {
	switch {
	case was == "":
		return local.File() + " differs from kubequilt's, and no record says who changed it"
	case builtin == nil:
		return "you changed or ported " + local.File() + ", and kubequilt has withdrawn it"
	}
	return "you changed or ported " + local.File() + ", and kubequilt has changed it too"
}

// copyOf copies a built-in entry. The copy has no file yet.
func (m *merge) copyOf(builtin *series.Entry) *series.Entry {
	e := *builtin
	e.Path, m.paths[e.Fix] = "", builtin.Path
	if !m.sameBase() { // it will be ported
		m.paths[e.Fix] = e.Fix + "/" + m.local.Name + ".patch"
	}
	return &e
}

// ownOmission reports whether the user wrote why the branch lacks a fix.
func (m *merge) ownOmission(fix string) bool {
	why, ok := m.local.Omitted[fix]
	return ok && omissionDigest(why) != m.taken.Omitted[fix] && why != notTaken(fix)
}

// dropped reports whether the user took a fix out, or may have done so before there was a record.
func (m *merge) dropped(fix string) bool {
	_, explained := m.local.Omitted[fix]
	return m.taken.Patches[fix] != "" || m.ownOmission(fix) || !explained && m.record.NewFixes == Every && slices.Contains(m.known, fix)
}

// addFixes adds the built-in fixes that the branch lacks and should have.
func (m *merge) addFixes() {
	wanted, requiredBy := map[string]bool{}, map[string]string{}
	require := func(e *series.Entry) {
		for _, fix := range e.Requires() {
			requiredBy[fix] = e.Fix
		}
	}
	for _, e := range m.result.Entries {
		require(e)
	}
	for _, e := range slices.Backward(m.offer.Entries) { // a requirement comes before its fix
		if m.result.Entry(e.Fix) != nil {
			continue
		}
		unasked := m.record.NewFixes == Every || slices.Contains(m.record.Chosen, e.Fix) || requiredBy[e.Fix] != ""
		if wanted[e.Fix] = slices.Contains(m.Fixes, e.Fix) || unasked && !m.dropped(e.Fix); wanted[e.Fix] {
			require(e)
		}
	}
	for i, e := range m.offer.Entries {
		switch fix := e.Fix; {
		case m.result.Entry(fix) != nil:
		case wanted[fix]:
			m.result.Entries = slices.Insert(m.result.Entries, m.placeFor(i), m.copyOf(e))
			m.taken.took(m.local.Name, m.offer.Name, e)
			delete(m.result.Omitted, fix)
			delete(m.taken.Omitted, fix)
			reason := ""
			if by := requiredBy[fix]; by != "" && m.record.NewFixes == Chosen {
				reason = by + " requires it"
			}
			m.say(fix, Added, reason)
		case m.dropped(fix):
			if m.taken.Patches[fix] != patchDigest(e) {
				m.say(fix, LeftOut, fmt.Sprintf("your series had left it out; `kubequilt update --fix %s` takes it", fix))
			}
			m.taken.took(m.local.Name, m.offer.Name, e)
		case m.local.Omitted[fix] != notTaken(fix):
			m.say(fix, LeftOut, fmt.Sprintf("not chosen; `kubequilt update --fix %s` takes it", fix))
		}
	}
}

// placeFor returns the position for the offer's i'th patch: after the built-in patches that precede it, or else
// before the first built-in patch, or else last.
func (m *merge) placeFor(i int) int {
	entries := m.result.Entries
	for at, e := range slices.Backward(entries) {
		if rank := m.rank(e); rank >= 0 && rank < i {
			return at + 1
		}
	}
	if at := slices.IndexFunc(entries, func(e *series.Entry) bool { return m.rank(e) >= 0 }); at >= 0 {
		return at
	}
	return len(entries)
}

// rank is a fix's position in the built-in series, or -1.
func (m *merge) rank(e *series.Entry) int {
	return slices.Index(m.offer.Entries, m.offer.Entry(e.Fix))
}

// mergeOmissions updates the reasons why the branch lacks fixes, except those that the user wrote.
func (m *merge) mergeOmissions() {
	fixes := slices.AppendSeq(slices.Collect(maps.Keys(m.offer.Omitted)), maps.Keys(m.taken.Omitted))
	for _, e := range m.offer.Entries {
		fixes = append(fixes, e.Fix)
	}
	slices.Sort(fixes)
	for _, fix := range slices.Compact(fixes) {
		why := m.offer.Omitted[fix]
		if m.offer.Entry(fix) != nil {
			why = notTaken(fix)
		}
		switch {
		case m.result.Entry(fix) != nil:
			delete(m.taken.Omitted, fix)
		case m.ownOmission(fix) && omissionDigest(m.local.Omitted[fix]) != omissionDigest(why):
		case why.Status == "":
			delete(m.result.Omitted, fix)
			delete(m.taken.Omitted, fix)
		default:
			m.result.Omitted[fix], m.taken.Omitted[fix] = why, omissionDigest(why)
		}
	}
}

// accept puts the result into the draft and the record.
func (m *merge) accept() error {
	name := m.local.Name
	if m.isNew {
		m.outcome.Status = Added
		if err := m.draft.Add(m.local); err != nil {
			return err
		}
	}
	if err := m.writeOmissions(); err != nil {
		return err
	}
	*m.local = *m.result
	switch {
	case m.sameBase():
		builtin, err := buildDigest(m.offer)
		if err != nil {
			return fmt.Errorf("in %s: %w", m.from.Dir, err)
		}
		local, err := buildDigest(m.local)
		if err != nil {
			return err
		}
		if builtin != m.taken.Build && builtin != local {
			m.warn("%s: kubequilt's build settings or lock are new, and yours are kept; `kubequilt init DIR --branch %s` writes the built-in ones to compare with", name, name)
		}
		m.taken.Build = builtin
	case m.offer != nil:
		m.warn("%s is on %s, and kubequilt's on %s; `kubequilt rebase %s --onto %s` moves it", name, m.local.Base, m.offer.Base, name, m.offer.Base)
	}
	if m.offer != nil || len(m.taken.Patches) > 0 {
		m.record.Branches[name] = m.taken
	}
	return nil
}

func (m *merge) writeOmissions() error {
	before, after := m.local.Omitted, m.result.Omitted
	if maps.Equal(before, after) {
		return nil
	}
	f, err := m.local.ConfigFile()
	if err != nil {
		return err
	}
	for _, fix := range slices.Sorted(maps.Keys(after)) {
		if before[fix] != after[fix] {
			f.Omit(fix, after[fix])
		}
	}
	for fix := range before {
		if _, stays := after[fix]; !stays {
			f.Carry(fix)
		}
	}
	data, err := f.Format()
	if err != nil {
		return err
	}
	if m.draft.SetFile(series.Path(m.local.Name, "branch.yaml"), data); m.outcome.Status == Unchanged {
		m.outcome.Status = Updated
	}
	return nil
}
