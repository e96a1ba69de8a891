package merge

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// placeBetween returns where new items go that stand between two of the base's.
// Their items in that gap are theirs[start:end].
func (l *listMerge) placeBetween(r run, start, end int) (at int, ok bool) {
	keptAbove := r.from == 0 || l.inTheirs[r.from-1] != gone
	keptBelow := r.to == len(l.base) || l.inTheirs[r.to] != gone
	switch {
	case end < start || !l.kind.ordered() && slices.ContainsFunc(l.inTheirs, func(t int) bool { return t >= start && t < end }):
		return start, true // they have reordered the list
	case keptAbove && keptBelow:
		if start < end && len(r.items) > 0 {
			l.note(RuleSamePlace)
			return end, l.commute(r, l.theirs[start:end])
		}
		return end, true
	case !l.kind.ordered():
		return end, true
	case keptAbove:
		return start, !l.theyMoved(l.base[r.to]) && l.onlyReplaced(r, r.to, start, end)
	case keptBelow:
		return end, !l.theyMoved(l.base[r.from-1]) && l.onlyReplaced(r, r.from-1, start, end)
	}
	return 0, false
}

// ambient matches a context or a logger, which by Go's convention comes first.
var ambient = regexp.MustCompile(`(?i)^(_ )?(\w*ctx|\w*logger|context \.|klog \.|logr \.) `)

// commute reports whether both sides' insertions in one place can stand with theirs first.
func (l *listMerge) commute(r run, theirs []*item) bool {
	switch l.kind {
	case statements:
		return independent(r.items, theirs) || independent(theirs, r.items)
	case arguments, parameters:
		if !slices.ContainsFunc(slices.Concat(r.items, theirs), func(it *item) bool { return !isSpec(it.node) }) {
			return independent(r.items, theirs) // the entries of a table of tests
		}
		isAmbient := func(it *item) bool { return ambient.MatchString(it.print) }
		return r.from == 0 && len(theirs) == 1 && isAmbient(theirs[0]) && !slices.ContainsFunc(r.items, isAmbient)
	}
	return !l.kind.ordered()
}

// independent reports whether some statements are inert, and strangers to the others.
func independent(some, others []*item) bool {
	for _, it := range some {
		if !inert(it) {
			return false
		}
		for _, other := range others {
			if other.usesAny(declared(it)) || it.usesAny(declared(other)) || it.name != "" && it.name == other.name {
				return false
			}
		}
	}
	return true
}

func (it *item) usesAny(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return it.wordCounts()[name] > 0 })
}

// within reports whether a run of statements stands in a longer one. The run must not use
// what the longer one sets before it: the same error check after another call is another check.
func within(long, short []*item) bool {
	for at := 0; at+len(short) <= len(long) && len(short) > 0; at++ {
		if !slices.EqualFunc(long[at:at+len(short)], short, func(a, b *item) bool { return a.fullPrint() == b.fullPrint() }) {
			continue
		}
		for _, before := range long[:at] {
			if slices.ContainsFunc(short, func(it *item) bool { return it.usesAny(append(declared(before), assigned(before)...)) }) {
				return false
			}
		}
		return true
	}
	return false
}

// insertAround resolves two insertions at one place, theirs[start:end] and ours, of which one contains the other.
func (l *listMerge) insertAround(r run, start, end int) bool {
	if r.from < r.to || start >= end || r.from > 0 && l.inTheirs[r.from-1] == gone || r.to < len(l.base) && l.inTheirs[r.to] == gone {
		return false
	}
	theirs := l.theirs[start:end]
	if within(r.items, theirs) {
		l.inserted[start] = append(l.inserted[start], asMerged(r.items)...)
		clear(l.result[start:end])
	} else if !within(theirs, r.items) {
		return false
	}
	l.note(RuleContained)
	return true
}

// onlyReplaced reports whether theirs[start:end] are no more than took the place of
// base[i] and its gone neighbours. Any more were inserted, perhaps where our run is.
func (l *listMerge) onlyReplaced(r run, i, start, end int) bool {
	from, to := i, i
	for from > 0 && l.inTheirs[from-1] == gone {
		from--
	}
	for to < len(l.base) && l.inTheirs[to] == gone {
		to++
	}
	return end-start <= to-from || l.kind == statements && l.commute(r, l.theirs[start:end])
}

// theyMoved reports whether they have an item elsewhere that left its place.
func (l *listMerge) theyMoved(b *item) bool {
	return l.movedIn(b, l.theirs, l.inTheirs, l.enclosing.theirs)
}

func (l *listMerge) weMoved(b *item) bool { return l.movedIn(b, l.ours, l.inOurs, l.enclosing.ours) }

func (l *listMerge) movedIn(b *item, side []*item, match []int, declaration *item) bool {
	if b.node == nil {
		return false
	}
	for j, it := range side {
		if !slices.Contains(match, j) && (it.print == b.print || b.key != "" && it.key == b.key || b.name != "" && it.name == b.name || l.kind == statements && descends(it, b)) {
			return true
		}
	}
	// A statement may have gone to another block.
	return l.kind == statements && strings.Count(declaration.print, b.print) >= strings.Count(l.enclosing.base.print, b.print)
}

// descends reports whether a statement is an old one, changed or not, or holds it.
func descends(it, old *item) bool {
	alike := func(it *item) bool {
		return reflect.TypeOf(it.node) == reflect.TypeOf(old.node) && (it.print == old.print || likeness(it, old) > changedLikeness)
	}
	found := alike(it)
	it.walk(func(inner *item) { found = found || alike(inner) })
	return found
}

// movedAndRemoved reports whether a statement of a run has left its place on both
// sides, and lives on in only one of them, or in two forms.
func (l *listMerge) movedAndRemoved(r run) bool {
	heirs := func(b *item, side []*item, match []int) (prints []string) {
		for j, it := range side {
			if !slices.Contains(match, j) && descends(it, b) {
				prints = append(prints, it.print)
			}
		}
		return prints
	}
	for i := r.from; i < r.to; i++ {
		if b := l.base[i]; b.node != nil && l.inTheirs[i] == gone && !slices.Equal(heirs(b, l.ours, l.inOurs), heirs(b, l.theirs, l.inTheirs)) {
			return true
		}
	}
	return false
}

// theyInsertedBeside reports whether they have new statements just above or below base[i], which they kept.
func (l *listMerge) theyInsertedBeside(i int) bool {
	inserted := func(at int) bool {
		start, end := l.theirGap(at, at)
		between := (at == 0 || l.inTheirs[at-1] != gone) && (at == len(l.base) || l.inTheirs[at] != gone)
		return between && slices.ContainsFunc(l.theirs[start:end], func(it *item) bool { return !inert(it) })
	}
	return inserted(i) || inserted(i+1)
}

// bothRemoved reports whether base[i], which neither side has in its place, is
// really gone from both: not moved, and with no heir under another name or value.
func (l *listMerge) bothRemoved(r run, i int) bool {
	b := l.base[i]
	if l.kind == imports {
		return true
	}
	if l.theyMoved(b) || l.weMoved(b) {
		return false
	}
	start, end := l.theirGap(i, i+1)
	heirs := slices.Concat(r.items, l.theirs[start:max(start, end)])
	if b.key == "" {
		return len(heirs) == 0
	}
	if len(r.items) > 0 && (start < end || l.kind.ordered()) {
		return false
	}
	return !slices.ContainsFunc(heirs, func(it *item) bool { return likeness(b, it) >= changedLikeness })
}

// addedElsewhere reports whether they too have added a run's statements, so that they would run twice.
func (l *listMerge) addedElsewhere(r run) bool {
	count := func(items []*item, like *item) (n int) {
		for _, it := range items {
			if it.print == like.print {
				n++
			}
		}
		return n
	}
	return len(r.items) > 0 && !slices.ContainsFunc(r.items, func(it *item) bool {
		return it.node == nil || count(l.theirs, it) <= count(l.base, it)
	})
}
