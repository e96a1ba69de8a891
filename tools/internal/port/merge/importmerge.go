package merge

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// importSection is the text between the package clause and the end of the last import.
func importSection(src string) (from, to int) {
	tree := parseImports(src)
	from = offset(tree.Name.End())
	from += len(strings.SplitN(src[from:], "\n", 2)[0])
	to = from
	if lines := importLines(src); len(lines) > 0 {
		last := lines[len(lines)-1]
		to = max(to, last.to, offset(last.decl.End()))
	}
	return from, to
}

func sectionOf(src string) string {
	from, to := importSection(src)
	return src[from:to] + "\n"
}

func withSection(src, section string) string {
	from, to := importSection(src)
	return src[:from] + strings.TrimSuffix(section, "\n") + src[to:]
}

// mergeImports merges the imports as sets, since their order and groups mean nothing.
// It returns base and ours with those imports settled, and whether that took more than git's merge.
func mergeImports(base, ours, theirs string) (newBase, newOurs string, byRule bool) {
	b, o, t := sectionOf(base), sectionOf(ours), sectionOf(theirs)
	if b == o || b == t || strings.Contains(b+o+t, `"C"`) { // the comment above that one is C code
		return base, ours, false
	}
	const header = "package p"
	inBase, inOurs, text := Imports(base), Imports(ours), header+t
	for _, l := range importLines(ours) {
		if !slices.Contains(inBase, l.Import) && !slices.Contains(Imports(text), l.Import) {
			text = addLikeOurs(text, ours, l, inBase)
		}
	}
	for _, i := range inBase {
		if !slices.Contains(inOurs, i) {
			text = ReplaceImport(text, i, Import{})
		}
	}
	merged := sectionOf(text)
	byLines, conflicts := Lines(b, o, t)
	if conflicts == 0 && maps.Equal(counts(Imports(header+byLines)), counts(Imports(text))) {
		return withSection(base, t), withSection(ours, byLines), false
	}
	if !keepsComments(header+b, header+o, text) {
		return base, ours, false
	}
	return withSection(base, t), withSection(ours, merged), true
}

// keepsComments reports whether the result has each comment that we add, and none that we remove.
func keepsComments(base, ours, result string) bool {
	comments := func(src string) (all []string) {
		for _, group := range parseImports(src).Comments {
			for _, c := range group.List {
				all = append(all, c.Text)
			}
		}
		return all
	}
	has := comments(result)
	for comment, n := range gained(comments(base), comments(ours)) {
		if n != 0 && slices.Contains(has, comment) != (n > 0) {
			return false
		}
	}
	return true
}

// addLikeOurs adds one of our imports to the group that we put it in, as far as the text has that group.
func addLikeOurs(text, ours string, added importLine, inBase []Import) string {
	code, have, mine := ours[added.from:added.to], importLines(text), importLines(ours)
	find := func(l importLine) int {
		return slices.IndexFunc(have, func(h importLine) bool { return h.Path == l.Path })
	}
	at := slices.IndexFunc(mine, func(l importLine) bool { return l.from == added.from })
	above := slices.Clone(mine[:at])
	slices.Reverse(above)
	newGroup := true
	for _, l := range slices.Concat(above, mine[at+1:]) {
		if l.group != added.group {
			continue
		}
		if n := find(l); n >= 0 && isStandard(l.Path) == isStandard(added.Path) {
			return have[n].insert(text, "", "\n\t"+code)
		}
		newGroup = newGroup && !slices.Contains(inBase, l.Import)
	}
	if newGroup && !isStandard(added.Path) {
		for _, l := range above {
			if n := find(l); n >= 0 {
				for n+1 < len(have) && have[n+1].group == have[n].group {
					n++
				}
				return have[n].insert(text, "", "\n\n\t"+code)
			}
		}
	}
	return addImport(text, added.Import, code)
}

// settleImports mends what a merge of the text cannot see: one side dropped an
// import that the other's new code needs, or between them they took its last use.
// It leaves alone an import whose name neither side shows.
func (p *porter) settleImports(name, result, ours, theirs string) string {
	if !parses(result, ours, theirs) {
		return result
	}
	ofOurs, ofTheirs, used := importNames(ours), importNames(theirs), qualifiers(result)
	var kept []Import
	var provided []string
	for _, i := range Imports(result) {
		called := cmp.Or(ofTheirs[i], ofOurs[i])
		if slices.Contains(kept, i) || called != "" && !used[called] && (qualifiers(ours)[called] || qualifiers(theirs)[called]) {
			result = ReplaceImport(result, i, Import{})
			p.note(name, Note{Rule: RuleImports, Detail: "removed " + i.String()})
			continue
		}
		kept, provided = append(kept, i), append(provided, cmp.Or(called, i.Names()[0]))
	}
	for _, side := range []struct {
		src, other        string
		names, otherNames map[Import]string
	}{{theirs, ours, ofTheirs, ofOurs}, {ours, theirs, ofOurs, ofTheirs}} {
		for _, i := range Imports(side.src) {
			called := side.names[i]
			if !used[called] || slices.Contains(provided, called) || slices.ContainsFunc(kept, func(k Import) bool { return k.Path == i.Path && k.Name != "_" }) {
				continue
			}
			if qualifiers(side.other)[called] && !slices.Contains(slices.Collect(maps.Values(side.otherNames)), called) {
				continue // to the other side, the name means something else
			}
			if side.src == ours {
				i = p.followPackage(name, i)
				p.supplied[name] = append(p.supplied[name], i.Path)
			}
			result, kept, provided = AddImport(result, i), append(kept, i), append(provided, called)
			p.note(name, Note{Rule: RuleImports, Detail: "added " + i.String()})
		}
	}
	return result
}
