package merge

import (
	"go/ast"
	"reflect"
	"regexp"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

const (
	// An item is taken for a changed form of another if they have more than this share of their words in common.
	changedLikeness = 0.5
	renamedLikeness = 0.8
	// Any two declarations with fewer different words than this look alike.
	renamedWords = 10
	// maxPairs bounds the search for changed items between two that are the same.
	maxPairs = 1 << 18

	gone = -1
)

var word = regexp.MustCompile(`[\pL\pN_]+`)

// align gives, for each item of base, its index in side, or gone. The indices rise.
func align(base, side *list) []int {
	names := func(l *list) []string {
		all := make([]string, len(l.items))
		for i, it := range l.items {
			if all[i] = it.print; it.key != "" && l.kind != rows {
				all[i] = "\x00" + it.key
			} else if it.name != "" {
				all[i] = "\x00" + it.name
			}
		}
		return all
	}
	match := slices.Repeat([]int{gone}, len(base.items))
	a, b := 0, 0
	for _, e := range append(linediff.Diff(names(base), names(side)), linediff.Edit{A0: len(match), A1: len(match)}) {
		for ; a < e.A0; a, b = a+1, b+1 {
			match[a] = b
		}
		if n, m := e.A1-e.A0, e.B1-e.B0; n > 0 && m > 0 && n*m <= maxPairs {
			pairChanged(base, side, e, match)
		}
		a, b = e.A1, e.B1
	}
	return match
}

// followMoves adds to match the named items that side has in another place.
func followMoves(base, side *list, match []int) {
	for i, it := range base.items {
		if match[i] == gone && it.key != "" {
			if j := side.find(it.key); j != gone && !slices.Contains(match, j) {
				match[i] = j
			}
		}
	}
}

func (l *list) find(key string) int {
	return slices.IndexFunc(l.items, func(it *item) bool { return it.key == key })
}

func (l *list) hasName(name string) bool {
	return name != "" && slices.ContainsFunc(l.items, func(it *item) bool { return it.name == name })
}

// pairChanged finds the order-keeping pairs of greatest likeness within an edit.
func pairChanged(base, side *list, e linediff.Edit, match []int) {
	n, m := e.A1-e.A0, e.B1-e.B0
	best := make([][]float64, n+1)
	for i := n; i >= 0; i-- {
		best[i] = make([]float64, m+1)
		for j := m - 1; j >= 0 && i < n; j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+affinity(base, side, base.items[e.A0+i], side.items[e.B0+j]))
		}
	}
	for i, j := 0, 0; i < n && j < m; {
		switch best[i][j] {
		case best[i+1][j]:
			i++
		case best[i][j+1]:
			j++
		default:
			match[e.A0+i] = e.B0 + j
			i, j = i+1, j+1
		}
	}
}

// affinity is above zero if b may be what became of a.
func affinity(base, side *list, a, b *item) float64 {
	if reflect.TypeOf(a.node) != reflect.TypeOf(b.node) {
		return 0
	}
	share, needed := likeness(a, b), changedLikeness
	switch decl, isGroup := a.node.(*ast.GenDecl); {
	case a.node == nil, a.key != "" && a.key == b.key, a.name != "" && a.name == b.name:
		return 1 + share
	case side.hasName(a.name) || base.hasName(b.name):
		return 0 // a name says more than likeness
	case isGroup && decl.Tok != b.node.(*ast.GenDecl).Tok:
		return 0
	case a.key != "" && b.key != "":
		if base.kind != declarations && base.kind != rows || side.find(a.key) != gone || base.find(b.key) != gone {
			return 0
		}
		if !mayBeRenamed(a, b) || slices.ContainsFunc(side.items, func(rival *item) bool {
			return rival != b && mayBeRenamed(a, rival) && base.find(rival.key) == gone
		}) {
			return 0
		}
	case isGroup && a.key == "" && b.key == "": // a group may grow to many times its size
		needed = changedLikeness / 2
	case base.kind.wraps() && len(b.inside(a))+len(a.inside(b)) > 0:
		return 0 // one wraps the other
	}
	if share <= needed || base.kind == statements && a.head() != b.head() && len(b.heirsInside(a))+len(a.heirsInside(b)) > 0 {
		return 0
	}
	return share
}

func mayBeRenamed(old, it *item) bool {
	_, isRow := old.node.(*ast.CompositeLit)
	return (isRow || len(old.wordCounts()) >= renamedWords) && likeness(old, it) > renamedLikeness
}

// mistakable reports whether side[match[i]] may as well be another item than
// base[i]. Of two that are equally alike, it trusts the one that still follows
// what it followed, as an error check does its call.
func mistakable(base, side []*item, match []int, i int) bool {
	j := match[i]
	if base[i].key != "" || base[i].node == nil || base[i].name != "" && base[i].name == side[j].name {
		return false
	}
	closeness := func(a, b *item) float64 {
		if a.print == b.print {
			return 2
		}
		return likeness(a, b)
	}
	own := closeness(base[i], side[j])
	anchored := i == 0 && j == 0 || i > 0 && j > 0 && match[i-1] == j-1 && closeness(base[i-1], base[i]) < own
	beats := func(rival float64, isNext bool) bool { return rival > own || rival == own && (isNext || !anchored) }
	for k, it := range side {
		if rival := closeness(base[i], it); k != j && beats(rival, k == j+1) {
			if owner := slices.Index(match, k); owner == gone || closeness(base[owner], it) < rival {
				return true
			}
		}
	}
	for k, it := range base {
		if match[k] == gone && beats(closeness(it, side[j]), k == i+1) {
			return true
		}
	}
	return false
}

// likeness is the share of their words that two items have in common.
func likeness(a, b *item) float64 { return overlap(a.wordCounts(), b.wordCounts()) }

func (it *item) wordCounts() map[string]int {
	it.counted.Do(func() { it.words = counts(word.FindAllString(it.code, -1)) })
	return it.words
}

func counts[T comparable](all []T) map[T]int {
	n := make(map[T]int, len(all))
	for _, s := range all {
		n[s]++
	}
	return n
}

func overlap(a, b map[string]int) float64 {
	common, total := 0, 0
	for s, n := range a {
		common, total = common+min(n, b[s]), total+n
	}
	for _, n := range b {
		total += n
	}
	return 2 * float64(common) / float64(max(total, 1))
}
