package merge

import (
	"slices"
	"strings"
)

// The rules by which a merge resolves what git would not.
const (
	RuleAdjacent  = "adjacent"   // neighbouring statements, fields or declarations changed
	RuleSameLine  = "same-line"  // different parts of one statement changed
	RuleSamePlace = "same-place" // both inserted where order does not matter
	RuleWrapped   = "wrapped"    // one side changed a statement that the other put in a block
	RuleMoved     = "moved"      // a file, declaration or package has another place or name
	RuleContained = "contained"  // both inserted at one place, and one insertion holds the other
	RuleRenamed   = "renamed"    // an import, receiver or parameter has another name
	RuleCopy      = "copy"       // the patch changes two copies of some code, and the target has one
	RuleImports   = "imports"    // an import is needed, or no longer is
	RuleFormat    = "gofmt"
)

// merger merges one file, and keeps count of how.
type merger struct {
	notes     []Note
	conflicts int
	// where is the declaration that is being merged.
	where string
	// enclosing is that declaration's three versions.
	enclosing struct{ base, ours, theirs *item }
	// doubts counts the failures that a merge by lines must not overrule, however far apart the lines are.
	doubts int
	// orphans are the named items, before and after, that we changed and they lack.
	orphans [][2]*item
}

// doubt records such a failure, and returns false.
func (m *merger) doubt() bool {
	m.doubts++
	return false
}

// undo goes back to an earlier state, and reports whether a doubt has come up since.
func (m *merger) undo(before merger) bool {
	m.notes, m.conflicts = before.notes, before.conflicts
	return m.doubts > before.doubts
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

func asMerged(items []*item) []merged {
	var all []merged
	for _, it := range items {
		all = append(all, it.asMerged())
	}
	return all
}

// keepLayout is for code in which only one side changed more than the layout. It
// returns the merge, which has both sides' line breaks, or else that side's text.
func (m *merger) keepLayout(text string, merge func() (string, bool)) string {
	before := *m
	both, ok := merge()
	if *m = before; ok && sameButLayout(both, text) {
		return both
	}
	return text
}

// item merges by syntax. Where that fails and the item has its lines to itself,
// it merges those, so that the markers of a conflict stand close to its cause.
func (m *merger) item(kind listKind, base, ours, theirs *item) (merged, bool) {
	if kind == declarations {
		if m.where = theirs.key; theirs.key == "" {
			m.where, _, _ = strings.Cut(theirs.code, " ")
		}
		m.enclosing.base, m.enclosing.ours, m.enclosing.theirs = base, ours, theirs
	}
	result := merged{after: pickSpace(base.after, ours.after, theirs.after)}
	if one, ok := pick((*item).fullPrint, base, ours, theirs); ok {
		result.doc, result.remark = one.doc, one.remark
		result.code, _ = m.code(base, ours, theirs)
		return result, true
	}
	ownLines := !slices.ContainsFunc([]*item{base, ours, theirs}, func(it *item) bool { return !it.ownLine || !strings.Contains(it.after, "\n") })
	byLines := func() (merged, int) {
		text, conflicts := codeLines(base.asLines(kind), ours.asLines(kind), theirs.asLines(kind))
		return merged{lines: strings.TrimSuffix(text, "\n"), code: theirs.code, after: result.after}, conflicts
	}

	before := *m
	var docOK, codeOK, remarkOK bool
	result.doc, docOK = mergeDoc(base, ours, theirs)
	result.remark, remarkOK = pick(squeeze, base.remark, ours.remark, theirs.remark)
	result.code, codeOK = m.code(base, ours, theirs)
	ok := docOK && codeOK && remarkOK
	if kind == declarations && ownLines && m.doubts == before.doubts {
		// Where git's result stands, it keeps the layout best, and no rule was needed.
		plain, conflicts := byLines()
		if conflicts == 0 && (!ok || m.conflicts > before.conflicts || m.where == "import" || sameButLayout(plain.lines, result.doc+result.code+result.remark)) {
			m.undo(before)
			return plain, true
		}
	}
	if ok {
		return result, true
	}
	doubted := m.undo(before)
	if !ownLines {
		return result, false
	}
	result, conflicts := byLines()
	if doubted && conflicts == 0 {
		result.lines, conflicts = marked(base.asLines(kind), ours.asLines(kind), theirs.asLines(kind)), 1
	}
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

var layout = strings.NewReplacer(" ", "", "\t", "", "\n", "", ",", "")

func sameButLayout(a, b string) bool { return layout.Replace(a) == layout.Replace(b) }

func mergeDoc(base, ours, theirs *item) (string, bool) {
	if doc, ok := pick(squeeze, base.doc, ours.doc, theirs.doc); ok {
		return doc, true
	}
	doc, conflicts := Lines(base.doc, ours.doc, theirs.doc)
	return doc, conflicts == 0
}
