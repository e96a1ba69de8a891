package merge

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// code merges the tokens of an item. Both sides may change its lists, but only
// one the tokens of any one expression: two edits to a condition or a value can
// each make sense and together mean something that nobody wrote.
func (m *merger) code(base, ours, theirs *item) (string, bool) {
	if one, ok := pick(func(it *item) string { return it.code }, base, ours, theirs); ok {
		return one.code, true
	}
	if one, ok := pick(func(it *item) string { return it.print }, base, ours, theirs); ok {
		return m.keepLayout(one.code, func() (string, bool) { return m.atoms(base, ours, theirs) }), true
	}
	return m.atoms(base, ours, theirs)
}

func (m *merger) atoms(base, ours, theirs *item) (string, bool) {
	mine, other := newAtomEdits(base, ours), newAtomEdits(base, theirs)
	if text, ok := mergeRawString(base, mine, other); ok {
		return text, true
	}
	mine.edits = slices.DeleteFunc(mine.edits, func(e linediff.Edit) bool {
		return slices.ContainsFunc(other.edits, func(f linediff.Edit) bool {
			return e.A0 == f.A0 && e.A1 == f.A1 && slices.EqualFunc(ours.atoms[e.B0:e.B1], theirs.atoms[f.B0:f.B1], sameAtom)
		})
	})
	if !mine.spares(base, other) || !other.spares(base, mine) {
		if hasCondition(base) && mine.touchesCondition(base) && other.touchesCondition(base) {
			m.doubt()
		}
		return "", false
	}
	if len(mine.edits)+len(other.edits) > 0 {
		m.note(RuleSameLine)
	}

	var out strings.Builder
	for i := 0; ; {
		first, second := mine, other
		if len(other.edits) > 0 && other.edits[0].A1 == i { // an insertion comes before what replaces the next token
			first, second = other, mine
		}
		if text, next, edited := first.take(i); edited {
			out.WriteString(text)
			i = next
		} else if text, next, edited := second.take(i); edited {
			out.WriteString(text)
			i = next
		} else if i == len(base.atoms) {
			return out.String(), true
		} else {
			b, o, t := base.atoms[i], ours.atoms[mine.at[i]], theirs.atoms[other.at[i]]
			if b.list != nil {
				if o.list.print != b.list.print && theirs.displaced(b, t) || t.list.print != b.list.print && ours.displaced(b, o) {
					return "", false
				}
				var ok bool
				if t.text, ok = m.list(b.list, o.list, t.list, [2]bool{sameTokens(base, ours), sameTokens(base, theirs)}); !ok {
					return "", false
				}
			}
			out.WriteString(pickSpace(b.space, o.space, t.space) + t.text)
			i++
		}
	}
}

// sameTokens reports whether two items differ only inside their lists.
func sameTokens(a, b *item) bool {
	return slices.EqualFunc(a.atoms, b.atoms, func(a, b atom) bool { return a.list != nil && b.list != nil || a.text == b.text })
}

func sameAtom(a, b atom) bool {
	if a.list != nil && b.list != nil {
		return a.list.print == b.list.print
	}
	return a.text == b.text
}

// atomEdits is how one side changed an item's tokens. A list counts as one token.
type atomEdits struct {
	side  *item
	edits []linediff.Edit
	at    []int // where each of the base's atoms is, or gone
}

func newAtomEdits(base, side *item) *atomEdits {
	names := func(it *item) []string {
		all := make([]string, len(it.atoms))
		for i, a := range it.atoms {
			if all[i] = a.text; a.list != nil {
				all[i] = "\x00"
			}
		}
		return all
	}
	s := &atomEdits{side: side, edits: linediff.Diff(names(base), names(side)), at: slices.Repeat([]int{gone}, len(base.atoms))}
	a, b := 0, 0
	for _, e := range append(slices.Clone(s.edits), linediff.Edit{A0: len(s.at)}) {
		for ; a < e.A0; a, b = a+1, b+1 {
			s.at[a] = b
		}
		a, b = e.A1, e.B1
	}
	return s
}

// take returns the text of the edit that starts at atom i, if one does, and the atom after it.
func (s *atomEdits) take(i int) (text string, next int, edited bool) {
	if len(s.edits) == 0 || s.edits[0].A0 != i {
		return "", i, false
	}
	e := s.edits[0]
	for _, a := range s.side.atoms[e.B0:e.B1] {
		text += a.space + a.text
	}
	s.edits = s.edits[1:]
	return text, e.A1, true
}

// spares reports whether these edits keep clear of what the other side changed.
func (s *atomEdits) spares(base *item, other *atomEdits) bool {
	for _, e := range s.edits {
		for _, f := range other.edits {
			if between := base.atoms[min(e.A1, f.A1):max(min(e.A1, f.A1), e.A0, f.A0)]; !slices.ContainsFunc(between, base.dividesExpressions) &&
				!s.countsOperands(base, e, other) && !other.countsOperands(base, f, s) {
				return false
			}
		}
		for i := e.A0; i < e.A1; i++ {
			if other.at[i] != gone && !sameAtom(base.atoms[i], other.side.atoms[other.at[i]]) && !s.sameAsOther(e, other, i) {
				return false
			}
		}
	}
	return true
}

// countsOperands reports whether an edit only adds or removes whole operands of a return or
// an assignment, as when a function gains a result, and the other side keeps their number.
func (s *atomEdits) countsOperands(base *item, e linediff.Edit, other *atomEdits) bool {
	switch base.node.(type) {
	case *ast.ReturnStmt, *ast.AssignStmt:
	default:
		return false
	}
	operands := slices.Concat(base.atoms[e.A0:e.A1], s.side.atoms[e.B0:e.B1])
	if e.A0 < e.A1 && e.B0 < e.B1 {
		return false
	}
	bounds := func(at int) bool {
		return at < 0 || at == len(base.atoms) || slices.Contains([]string{",", "return", ":=", "="}, base.atoms[at].text)
	}
	whole := isComma(operands[0]) && bounds(e.A1) || isComma(operands[len(operands)-1]) && bounds(e.A0-1)
	return whole && !slices.ContainsFunc(other.edits, func(f linediff.Edit) bool {
		return f.A0 < e.A1 && e.A0 < f.A1 || f.A0 == f.A1 && e.A0 < f.A0 && f.A0 < e.A1 ||
			slices.ContainsFunc(slices.Concat(base.atoms[f.A0:f.A1], other.side.atoms[f.B0:f.B1]), isComma) ||
			// Of two operands that read the same, nothing tells which one is the new or the lost one.
			f.A0 < f.A1 && len(operands) == 2 && slices.ContainsFunc(operands, func(a atom) bool { return sameAtom(a, base.atoms[f.A0]) }) && max(f.A0-e.A1, e.A0-f.A1) <= 1 ||
			f.A0 == f.A1 && e.A0 == e.A1 && f.A0 == e.A0
	})
}

func isComma(a atom) bool { return a.list == nil && a.text == "," }

// sameAsOther reports whether an edit holds the other side's form of atom i anyway.
func (s *atomEdits) sameAsOther(e linediff.Edit, other *atomEdits, i int) bool {
	return slices.ContainsFunc(s.side.atoms[e.B0:e.B1], func(a atom) bool { return sameAtom(a, other.side.atoms[other.at[i]]) })
}

// touchesCondition reports whether an edit lies before the first block.
func (s *atomEdits) touchesCondition(base *item) bool {
	return len(s.edits) > 0 && s.edits[0].A0 < slices.IndexFunc(base.atoms, func(a atom) bool { return a.list != nil && a.list.kind == statements })
}

// displaced reports whether a list that seems to have become now is in truth
// elsewhere in the item, as when the branches of an if change places.
func (it *item) displaced(old, now atom) bool {
	return old.list.print != "" && !sameAtom(old, now) && slices.ContainsFunc(it.atoms, func(a atom) bool { return a.list != nil && sameAtom(a, old) })
}

func (it *item) dividesExpressions(a atom) bool {
	if a.list != nil {
		return a.list.kind == statements || a.list.kind == parameters
	}
	_, isLoop := it.node.(*ast.ForStmt) // its start, end and step make one range
	return !isLoop && (a.text == ":=" || a.text == "=" || a.text == ";")
}

// mergeRawString merges by lines a `raw string` that is all that either side changed.
func mergeRawString(base *item, mine, other *atomEdits) (string, bool) {
	if len(mine.edits) != 1 || !slices.Equal(mine.edits, other.edits) {
		return "", false
	}
	e := mine.edits[0]
	if e.A1-e.A0 != 1 || e.B1-e.B0 != 1 {
		return "", false
	}
	isRaw := func(s string) bool { return strings.HasPrefix(s, "`") }
	b, o, t := base.atoms[e.A0].text, mine.side.atoms[e.B0].text, other.side.atoms[e.B0].text
	if !isRaw(b) || !isRaw(o) || !isRaw(t) || strings.Replace(mine.side.print, o, b, 1) != base.print || strings.Count(other.side.code, t) != 1 {
		return "", false
	}
	text, conflicts := Lines(b, o, t)
	return strings.Replace(other.side.code, t, text, 1), conflicts == 0
}
