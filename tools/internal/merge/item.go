package merge

import (
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/linediff"
)

// The rules by which a merge resolves what git would not.
const (
	RuleAdjacent  = "adjacent"   // neighbouring statements, fields or declarations changed
	RuleSameLine  = "same-line"  // different parts of one statement changed
	RuleSamePlace = "same-place" // both inserted where order does not matter
	RuleWrapped   = "wrapped"    // one side changed a statement that the other put in a block
	RuleMoved     = "moved"      // a file, declaration or package has another place or name
	RuleImports   = "imports"    // an import is needed, or no longer is
	RuleFormat    = "gofmt"
)

// merger merges one file, and keeps count of how.
type merger struct {
	notes     []Note
	conflicts int
	// where is the declaration that is being merged.
	where string
}

func (m *merger) note(rule string) {
	if n := (Note{Rule: rule, Detail: m.where}); !slices.Contains(m.notes, n) {
		m.notes = append(m.notes, n)
	}
}

// pick is the three-way choice between values that are equal or not as their keys are.
func pick[T any](key func(T) string, base, ours, theirs T) (T, bool) {
	b, o, t := key(base), key(ours), key(theirs)
	if o == b || o == t {
		return theirs, true
	}
	return ours, t == b
}

// pickSpace prefers our layout where we changed the number of line breaks.
func pickSpace(base, ours, theirs string) string {
	if strings.Count(ours, "\n") != strings.Count(base, "\n") || base == "" && theirs == "" {
		return ours
	}
	return theirs
}

// merged is an item of the result.
type merged struct {
	doc, code, remark, after string
	// lines, if set, takes the place of all but after. It has its own indent.
	lines string
}

func (it *item) asMerged() merged {
	return merged{doc: it.doc, code: it.code, remark: it.remark, after: it.after}
}

// item merges by syntax. Where that fails and the item has its lines to itself,
// it merges those, so that the markers of a conflict stand close to its cause.
func (m *merger) item(kind listKind, base, ours, theirs *item) (merged, bool) {
	result := merged{after: pickSpace(base.after, ours.after, theirs.after)}
	if one, ok := pick((*item).fullPrint, base, ours, theirs); ok {
		result.doc, result.code, result.remark = one.doc, one.code, one.remark
		return result, true
	}
	ownLines := !slices.ContainsFunc([]*item{base, ours, theirs}, func(it *item) bool { return !it.ownLine || !strings.Contains(it.after, "\n") })
	byLines := func() (merged, int) {
		text, conflicts := Lines(base.asLines(kind), ours.asLines(kind), theirs.asLines(kind))
		return merged{lines: strings.TrimSuffix(text, "\n"), code: theirs.code, after: result.after}, conflicts
	}
	if kind == declarations {
		if m.where = theirs.key; theirs.key == "" {
			m.where, _, _ = strings.Cut(theirs.code, " ")
		}
		if plain, conflicts := byLines(); ownLines && conflicts == 0 {
			return plain, true
		}
	}

	before := *m
	var docOK, codeOK, remarkOK bool
	result.doc, docOK = mergeDoc(base, ours, theirs)
	result.remark, remarkOK = pick(squeeze, base.remark, ours.remark, theirs.remark)
	if result.code, codeOK = m.code(base, ours, theirs); docOK && codeOK && remarkOK {
		return result, true
	}
	if *m = before; !ownLines {
		return result, false
	}
	result, conflicts := byLines()
	m.conflicts += conflicts
	return result, true
}

func (it *item) asLines(kind listKind) string {
	comma := ""
	if kind.commas() && it.code != "" {
		comma = ","
	}
	return it.indent + it.doc + it.code + comma + it.remark + "\n"
}

func mergeDoc(base, ours, theirs *item) (string, bool) {
	if doc, ok := pick(squeeze, base.doc, ours.doc, theirs.doc); ok {
		return doc, true
	}
	doc, conflicts := Lines(base.doc, ours.doc, theirs.doc)
	return doc, conflicts == 0
}

// code merges the tokens of an item. Both sides may change its lists, but only
// one the tokens of any one expression: two edits to a condition or a value can
// each make sense and together mean something that nobody wrote.
func (m *merger) code(base, ours, theirs *item) (string, bool) {
	if one, ok := pick(func(it *item) string { return it.print }, base, ours, theirs); ok {
		return one.code, true
	}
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
		return "", false
	}
	if len(mine.edits)+len(other.edits) > 0 {
		m.note(RuleSameLine)
	}

	var out strings.Builder
	for i := 0; ; {
		if text, next, edited := mine.take(i); edited {
			out.WriteString(text)
			i = next
		} else if text, next, edited := other.take(i); edited {
			out.WriteString(text)
			i = next
		} else if i == len(base.atoms) {
			return out.String(), true
		} else {
			b, o, t := base.atoms[i], ours.atoms[mine.at[i]], theirs.atoms[other.at[i]]
			if b.list != nil {
				var ok bool
				if t.text, ok = m.list(b.list, o.list, t.list); !ok {
					return "", false
				}
			}
			out.WriteString(pickSpace(b.space, o.space, t.space) + t.text)
			i++
		}
	}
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
			if between := base.atoms[min(e.A1, f.A1):max(min(e.A1, f.A1), e.A0, f.A0)]; !slices.ContainsFunc(between, dividesExpressions) {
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

// sameAsOther reports whether an edit holds the other side's form of atom i anyway.
func (s *atomEdits) sameAsOther(e linediff.Edit, other *atomEdits, i int) bool {
	return slices.ContainsFunc(s.side.atoms[e.B0:e.B1], func(a atom) bool { return sameAtom(a, other.side.atoms[other.at[i]]) })
}

func dividesExpressions(a atom) bool {
	if a.list != nil {
		return a.list.kind == statements || a.list.kind == parameters
	}
	return a.text == ":=" || a.text == "=" || a.text == ";"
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
	b, o, t := base.atoms[e.A0].text, mine.side.atoms[e.B0].text, other.side.atoms[e.B0].text
	if b[0] != '`' || o[0] != '`' || t[0] != '`' || strings.Replace(mine.side.print, o, b, 1) != base.print || strings.Count(other.side.code, t) != 1 {
		return "", false
	}
	text, conflicts := Lines(b, o, t)
	return strings.Replace(other.side.code, t, text, 1), conflicts == 0
}
