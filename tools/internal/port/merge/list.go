package merge

import (
	"slices"
	"strings"
)

// listMerge starts from their items, and makes our changes to them.
type listMerge struct {
	*merger
	kind               listKind
	base, ours, theirs []*item
	inOurs, inTheirs   []int // for each item of base

	result   []*merged  // for each of their items; nil once deleted
	inserted [][]merged // before each of their items, and at the end
}

// run is a place where we have new items, or lack some of the base's, or both.
type run struct {
	from, to int // the base's items that are gone
	items    []*item
	// lead is our white space before it.
	lead string
}

// list merges a list. sameOwner says, for us and for them, that the tokens around it are the base's.
func (m *merger) list(base, ours, theirs *list, sameOwner [2]bool) (string, bool) {
	if one, ok := pick(func(l *list) string { return l.text }, base, ours, theirs); ok {
		return one.text, true
	}
	if one, ok := pick(func(l *list) string { return l.print }, base, ours, theirs); ok {
		return m.keepLayout(one.text, func() (string, bool) { return m.items(base, ours, theirs, sameOwner) }), true
	}
	return m.items(base, ours, theirs, sameOwner)
}

func (m *merger) items(base, ours, theirs *list, sameOwner [2]bool) (string, bool) {
	kind := ours.kind
	if theirs.kind != kind || base.kind != kind && len(base.items) > 0 {
		return "", false
	}
	l := &listMerge{
		merger: m, kind: kind, base: base.items, ours: ours.items, theirs: theirs.items,
		inOurs: align(base, ours), inTheirs: align(base, theirs), inserted: make([][]merged, len(theirs.items)+1),
	}
	if !kind.ordered() {
		followMoves(base, theirs, l.inTheirs)
	} else if len(base.items) > 0 && base.print != ours.print && base.print != theirs.print &&
		(rewrote(base, ours, l.inOurs, sameOwner[0]) || rewrote(base, theirs, l.inTheirs, sameOwner[1])) {
		return "", false // one side rewrote the whole list, so the other's change has nothing to hold on to
	}
	if kind == rows && l.addsRowsInOldForm() {
		return "", m.doubt()
	}
	for _, it := range theirs.items {
		l.result = append(l.result, new(it.asMerged()))
	}
	if !l.changeItems() {
		return "", false
	}
	runs := l.runs(ours.head)
	for _, r := range runs {
		if !l.apply(r) {
			return "", false
		}
	}
	if l.changedApart(len(runs)) && kind != declarations {
		if strings.Contains(theirs.head, "\n") {
			m.note(RuleAdjacent)
		} else {
			m.note(RuleSameLine)
		}
	}
	l.spaceAfterOurEnd()
	return l.write(pickSpace(base.head, ours.head, theirs.head)), true
}

// rewrote reports whether a side has none of the base's items left, not even inside new ones.
// To give the same function as many other arguments is no rewrite.
func rewrote(base, side *list, match []int, sameOwner bool) bool {
	if base.kind == arguments && sameOwner && len(side.items) == len(base.items) {
		return false
	}
	return slices.Max(match) == gone && !slices.ContainsFunc(side.items, func(it *item) bool { return len(it.heirsInside(base.items[0])) > 0 })
}

// addsRowsInOldForm reports whether we add a row to a table in which they have changed every row.
// Whatever they did to those, ours would need too.
func (l *listMerge) addsRowsInOldForm() bool {
	isIn := func(items []*item) func(*item) bool {
		return func(it *item) bool {
			return slices.ContainsFunc(items, func(other *item) bool { return other.print == it.print })
		}
	}
	if len(l.base) < 2 || len(l.ours) <= len(l.base) || slices.ContainsFunc(l.theirs, isIn(l.base)) || slices.ContainsFunc(l.theirs, isIn(l.ours)) {
		return false
	}
	return len(l.theirs) > 0
}

// unresolved is a declaration that one side changed and the other removed. Marking
// it, and not the whole file, spares a person the conflicts that have an answer.
func (l *listMerge) unresolved(base, ours, theirs string) merged {
	l.conflicts++
	return merged{lines: marked(base, ours, theirs), after: "\n\n"}
}

// changedApart reports whether both sides did more than change the inside of one and the same item.
func (l *listMerge) changedApart(runs int) bool {
	for i, b := range l.base {
		if runs > 0 || len(l.theirs) != len(l.base) || l.inTheirs[i] == gone ||
			(l.ours[l.inOurs[i]].print == b.print) != (l.theirs[l.inTheirs[i]].print == b.print) {
			return true
		}
	}
	return false
}

// changeItems merges the items that we kept.
func (l *listMerge) changeItems() bool {
	complete := true
	for i, b := range l.base {
		switch o, t := l.inOurs[i], l.inTheirs[i]; {
		case o != gone && t != gone:
			if mine, other := l.ours[o].print, l.theirs[t].print; l.kind != declarations && mine != other &&
				(mine != b.print && mistakable(l.base, l.theirs, l.inTheirs, i) || other != b.print && mistakable(l.base, l.ours, l.inOurs, i)) {
				return l.doubt()
			}
			result, ok := l.item(l.kind, b, l.ours[o], l.theirs[t])
			if !ok {
				return false
			}
			if l.result[t] = &result; l.kind == declarations && l.theirs[t].key != b.key && l.ours[o].print != b.print {
				l.notes = append(l.notes, Note{Rule: RuleMoved, Detail: b.key + " is " + l.theirs[t].key})
			}
		case o != gone && l.kind != imports && !l.followIntoWrapper(i):
			if b.key != "" && (l.kind == declarations || l.kind == rows) || strings.HasPrefix(b.name, `"`) {
				l.orphans = append(l.orphans, [2]*item{b, l.ours[o]})
			}
			if l.kind != declarations {
				complete = false // the others are still looked at, for their orphans
				continue
			}
			at, _ := l.theirGap(i, i+1)
			l.inserted[at] = append(l.inserted[at], l.unresolved(b.asLines(l.kind), l.ours[o].asLines(l.kind), ""))
		}
	}
	return complete
}

// followIntoWrapper deals with an item that we kept and they did not. If we
// changed it, they must have it still, inside a new block in its place.
func (l *listMerge) followIntoWrapper(i int) bool {
	b, o := l.base[i], l.ours[l.inOurs[i]]
	if o.print == b.print {
		// Comments of the base's may have passed to a new neighbour, but ours must not be lost.
		return sameCode(o, b) && o.remark == b.remark && strings.Contains(squeeze(b.doc), squeeze(o.doc))
	}
	from, to := l.theirGap(i, i+1)
	if !l.kind.wraps() || to-from != 1 || squeeze(o.doc+o.remark) != squeeze(b.doc+b.remark) {
		return false
	}
	return l.result[from] != nil && l.result[from].lines == "" && l.mergeInside(l.theirs[from], l.result[from], b, func(inner *item) (string, bool) { return l.code(b, o, inner) })
}

// mergeInside merges the one item of wrapper that old has become.
func (l *listMerge) mergeInside(wrapper *item, result *merged, old *item, merge func(inner *item) (string, bool)) bool {
	found := wrapper.heirsInside(old)
	if len(found) != 1 || strings.Count(result.code, found[0].code) != 1 {
		return false
	}
	before := *l.merger
	code, ok := merge(found[0])
	if !ok || l.conflicts > before.conflicts {
		l.undo(before)
		return false
	}
	result.code = strings.Replace(result.code, found[0].code, code, 1)
	l.note(RuleWrapped)
	return true
}

// theirGap gives their items between the nearest ones that they kept on either side of base[from:to].
func (l *listMerge) theirGap(from, to int) (int, int) {
	for from > 0 && l.inTheirs[from-1] == gone {
		from--
	}
	for to < len(l.base) && l.inTheirs[to] == gone {
		to++
	}
	start, end := 0, len(l.theirs)
	if from > 0 {
		start = l.inTheirs[from-1] + 1
	}
	if to < len(l.base) {
		end = l.inTheirs[to]
	}
	return start, end
}

func (l *listMerge) runs(lead string) []run {
	var runs []run
	from, start := 0, 0
	for i := 0; i <= len(l.base); i++ {
		end := len(l.ours)
		if i < len(l.base) {
			if end = l.inOurs[i]; end == gone {
				continue
			}
		}
		if from < i || start < end {
			runs = append(runs, run{from, i, l.ours[start:end], lead})
		}
		if from, start = i+1, end+1; i < len(l.base) {
			lead = l.ours[end].after
		}
	}
	return runs
}

func (l *listMerge) apply(r run) bool {
	if l.kind == statements && l.movedAndRemoved(r) {
		return l.doubt()
	}
	start, end := l.theirGap(r.from, r.to)
	if start <= end && slices.EqualFunc(r.items, l.theirs[start:end], func(a, b *item) bool { return a.fullPrint() == b.fullPrint() }) {
		return true // they made the same change
	}
	if l.kind == statements && l.insertAround(r, start, end) {
		return true
	}
	if l.kind == statements && l.addedElsewhere(r) {
		return l.doubt()
	}
	if !l.kind.ordered() {
		var ok bool
		if r.items, ok = l.withoutTheirs(r.items); !ok {
			return false
		}
	}
	added := asMerged(r.items)
	var at int
	var ok bool
	if r.from < r.to {
		at, ok = l.replace(r, added)
	} else {
		at, ok = l.placeBetween(r, start, end)
	}
	if !ok || len(added) == 0 {
		return ok
	}
	l.spaceAround(r, at, added)
	l.inserted[at] = append(l.inserted[at], added...)
	return true
}

// withoutTheirs drops our new items that they have added too. It fails if they
// gave the same name to something else.
func (l *listMerge) withoutTheirs(items []*item) ([]*item, bool) {
	var rest []*item
	for _, it := range items {
		twin := -1
		for j, t := range l.theirs {
			if it.node != nil && !slices.Contains(l.inTheirs, j) && (t.print == it.print || it.key != "" && t.key == it.key) {
				twin = j
			}
		}
		switch {
		case twin < 0:
			rest = append(rest, it)
		case l.theirs[twin].print != it.print:
			return nil, false
		}
	}
	return rest, true
}

// replace deletes what a run lacks, and returns the place that its items take.
func (l *listMerge) replace(r run, added []merged) (at int, ok bool) {
	at, _ = l.theirGap(r.from, r.to)
	for i := r.to - 1; i >= r.from; i-- {
		b, t := l.base[i], l.inTheirs[i]
		if t == gone {
			if !l.bothRemoved(r, i) {
				return 0, false
			}
			continue
		}
		if l.kind != declarations && mistakable(l.base, l.theirs, l.inTheirs, i) {
			return 0, l.doubt()
		}
		if l.kind == statements && (l.weMoved(b) || len(r.items) > r.to-r.from) && l.theyInsertedBeside(i) {
			return 0, false // what they put beside it might have to go along, or among our new ones
		}
		if l.kind.ordered() && i > r.from && l.inTheirs[i-1] != gone && l.inTheirs[i-1] != t-1 {
			return 0, false // they inserted in the middle of what we removed
		}
		switch at = t; {
		case sameCode(l.theirs[t], b) || l.keepInWrapper(r, added, b, l.theirs[t]):
			l.result[t] = nil
		case l.kind == declarations:
			l.result[t] = new(l.unresolved(b.asLines(l.kind), "", l.theirs[t].asLines(l.kind)))
		default:
			return 0, false
		}
	}
	return at, true
}

// keepInWrapper carries their change of a statement into the block that we put it in.
func (l *listMerge) keepInWrapper(r run, added []merged, old, changed *item) bool {
	wrappers := 0
	for i, it := range r.items {
		if l.kind.wraps() && len(it.heirsInside(old)) > 0 {
			if wrappers++; !l.mergeInside(it, &added[i], old, func(inner *item) (string, bool) { return l.code(old, inner, changed) }) {
				return false
			}
		}
	}
	return wrappers == 1 && slices.Equal(old.directives(), changed.directives())
}
