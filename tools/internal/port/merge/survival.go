package merge

import (
	"go/ast"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// checkSurvival refuses a merge by syntax that lacks a change of either side, or
// has it in the wrong place. It does not use the merge's pairing of items: it counts
// the tokens in the file, and in each thing that has the same name in all four versions.
func (p *porter) checkSurvival(name, base, ours, theirs, result string) {
	var scopes [4]map[string][]*item
	for i, src := range []string{base, ours, theirs, result} {
		f, err := parseFile(src)
		if err != nil {
			return
		}
		scopes[i] = namedScopes(f)
	}
	// Inner scopes first, as they say best where the loss is.
	for _, scope := range slices.Backward(slices.Sorted(maps.Keys(scopes[0]))) {
		var versions [4][]*item
		for i := range versions {
			versions[i] = scopes[i][scope]
		}
		if scope != "" && slices.ContainsFunc(versions[:], func(items []*item) bool { return len(items) != 1 }) {
			continue
		}
		if lost, side := lostToken(versions); lost != "" {
			p.conflict(name, "the merge would lose or misplace a change of %s that involves %q%s", side, lost, strings.ReplaceAll(scope, "\x00", ", in "))
			return
		}
	}
}

// namedScopes maps the path of each named item to the items that have it. The path "" is the file without its imports.
func namedScopes(f *file) map[string][]*item {
	scopes := map[string][]*item{}
	var visit func(l *list, scope string)
	visit = func(l *list, scope string) {
		for _, it := range l.items {
			inner := scope
			if decl, ok := it.node.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
				continue
			}
			if l.kind == declarations {
				scopes[""] = append(scopes[""], it)
			}
			if name := it.key + it.name; name != "" && l.kind != keyed && l.kind != parameters {
				inner += "\x00" + name
				scopes[inner] = append(scopes[inner], it)
			}
			for _, a := range it.atoms {
				if a.list != nil {
					visit(a.list, inner)
				}
			}
		}
	}
	visit(f.decls, "")
	return scopes
}

// lostToken returns a token whose number in the result is not what the two sides' changes add up to.
func lostToken(versions [4][]*item) (lost, side string) {
	same := func(a, b *item) bool { return a.print == b.print }
	if slices.EqualFunc(versions[0], versions[1], same) && slices.EqualFunc(versions[2], versions[3], same) {
		return "", ""
	}
	var all [4][]string
	for i, items := range versions {
		all[i] = tokens(nil, items)
	}
	b, o, t := counts(all[0]), counts(all[1]), counts(all[2])
	surplus := counts(all[3])
	tally(surplus, all[0], 1)
	tally(surplus, all[1], -1)
	tally(surplus, all[2], -1)
	if maps.DeleteFunc(surplus, func(_ string, n int) bool { return n == 0 }); len(surplus) == 0 {
		return "", ""
	}
	// A change that both sides made is in the result only once.
	ourRemoved, ourAdded := changedTokens(all[0], all[1])
	theirRemoved, theirAdded := changedTokens(all[0], all[2])
	for _, s := range slices.Sorted(maps.Keys(surplus)) {
		if n := surplus[s]; n > min(ourRemoved[s], theirRemoved[s]) || -n > min(ourAdded[s], theirAdded[s]) {
			if t[s] != b[s] || o[s] == b[s] {
				return s, "the target"
			}
			return s, "the patch"
		}
	}
	return "", ""
}

func changedTokens(old, now []string) (removed, added map[string]int) {
	removed, added = map[string]int{}, map[string]int{}
	for _, e := range linediff.Diff(old, now) {
		tally(removed, old[e.A0:e.A1], 1)
		tally(added, now[e.B0:e.B1], 1)
	}
	return removed, added
}

// tokens appends the words and operators of items, with their directives and no other comments.
func tokens(all []string, items []*item) []string {
	for _, it := range items {
		all = append(all, it.directives()...)
		for _, a := range it.atoms {
			if a.list != nil {
				all = tokens(all, a.list.items)
			} else if !strings.HasPrefix(a.text, "//") && !strings.HasPrefix(a.text, "/*") {
				all = append(all, symbol.FindAllString(a.text, -1)...)
			}
		}
	}
	return all
}

// directive matches a comment that a tool reads: //go:embed, //nolint, // +optional, //export and their like.
var directive = regexp.MustCompile(`//(\w+:\S+|export \w+| ?nolint\S*| ?\+\w\S*| ?#nosec| gofail:.*)`)

func (it *item) directives() []string {
	if it.doc == "" && it.remark == "" {
		return nil
	}
	return directive.FindAllString(it.doc+it.remark, -1)
}

// sameCode reports whether two items differ in no more than layout and ordinary comments.
func sameCode(a, b *item) bool {
	return a.print == b.print && slices.Equal(a.directives(), b.directives())
}
