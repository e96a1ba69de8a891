package merge

import (
	"go/ast"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// findFile returns the target's file that a missing one has become, or "". As
// with git, it must be new there and share over half of its lines.
func (p *porter) findFile(name string) string {
	old := counts(linediff.Split(p.text(p.source, name)))
	if strings.Contains(name, "/testdata/") { // such files are often alike, so go by their package
		if home := p.findHome(name); home != "" && p.read(p.result, home) != nil {
			return home
		}
	}
	found, best, tied := "", changedLikeness, false
	for _, candidate := range p.list(p.target, ".") {
		related := path.Base(candidate) == path.Base(name) || path.Dir(candidate) == path.Dir(name) && path.Ext(candidate) == path.Ext(name)
		if related && p.read(p.source, candidate) == nil {
			if share := overlap(old, counts(linediff.Split(p.text(p.result, candidate)))); share >= best {
				found, best, tied = candidate, share, share == best
			}
		}
	}
	if tied {
		return ""
	}
	return found
}

// goFiles lists the Go files of one directory.
func (p *porter) goFiles(tree *patch.Tree, dir string) []string {
	if tree == p.result { // it changes, so its listing cannot be kept
		names := slices.Concat(p.goFiles(p.target, dir), tree.Touched())
		slices.Sort(names)
		return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
			return path.Dir(name) != dir || !gofmt.Covers(name) || tree.IsTouched(name) && p.read(tree, name) == nil
		})
	}
	return slices.DeleteFunc(slices.Clone(p.list(tree, dir)), func(name string) bool { return path.Dir(name) != dir || !gofmt.Covers(name) })
}

// findDir returns where the target has a package of the source: dir itself,
// another directory, or "" if it is gone.
func (p *porter) findDir(dir string) string {
	old := p.goFiles(p.source, dir)
	if len(old) == 0 || len(p.goFiles(p.target, dir)) > 0 {
		return dir
	}
	// The largest file is the least likely to have a look-alike.
	largest := slices.MaxFunc(old, func(a, b string) int { return len(p.text(p.source, a)) - len(p.text(p.source, b)) })
	if moved := p.findFile(largest); moved != "" {
		return path.Dir(moved)
	}
	return ""
}

// followDeclarations carries our changes of declarations that the target has in
// another file of the package. It returns ours without those changes.
func (p *porter) followDeclarations(name, base, ours, theirs string) string {
	var parsed [3]*list
	for i, src := range []string{base, ours, theirs} {
		f, err := parseFile(src)
		if err != nil {
			return ours
		}
		parsed[i] = f.decls
	}
	inOurs, inTheirs := align(parsed[0], parsed[1]), align(parsed[0], parsed[2])
	followMoves(parsed[0], parsed[2], inTheirs)
	p.checkRemovals(name, base, ours, theirs)
	rest := ours
	for i, b := range parsed[0].items {
		if b.key == "" || inTheirs[i] != gone || inOurs[i] == gone {
			continue
		}
		o := parsed[1].items[inOurs[i]]
		if o.fullPrint() == b.fullPrint() {
			continue
		}
		home, t := p.findDeclaration(path.Dir(name), b)
		if t == nil {
			continue
		}
		m := &merger{}
		result, ok := m.item(declarations, b, o, t)
		if !ok {
			continue
		}
		if result.lines == "" {
			result.lines = result.doc + result.code + result.remark
		}
		there := p.text(p.result, home)
		if m.conflicts == 0 {
			inFile := func(it *item) string { return "package p\n" + it.doc + it.code }
			p.checkSurvival(home, inFile(b), inFile(o), inFile(t), "package p\n"+result.lines)
		}
		p.finish(home, strings.Replace(there, t.doc+t.code+t.remark, result.lines, 1), ours, there, m)
		p.note(name, Note{Rule: RuleMoved, Detail: b.key + " is " + t.key + " in " + home})
		rest = strings.Replace(rest, o.doc+o.code+o.remark, b.doc+b.code+b.remark, 1)
	}
	return rest
}

// checkRemovals refuses to remove a declaration that has left this file on both sides, if the target has it in another.
func (p *porter) checkRemovals(name, base, ours, theirs string) {
	b, o, t, err := parseFiles(base, ours, theirs)
	if err != nil {
		return
	}
	inOurs, inTheirs := align(b.decls, o.decls), align(b.decls, t.decls)
	for i, old := range b.decls.items {
		if old.key == "" || inOurs[i] != gone || inTheirs[i] != gone || o.decls.find(old.key) != gone || t.decls.find(old.key) != gone {
			continue
		}
		if home, moved := p.findDeclaration(path.Dir(name), old); moved != nil && home != name && !p.patchedDeclares(home, moved.key) {
			p.conflict(home, "the patch takes %s out of %s, and the target has it here", old.key, name)
		}
	}
}

// patchedDeclares reports whether the patch too has a declaration in the file where the target has it.
func (p *porter) patchedDeclares(name, key string) bool {
	f, err := parseFile(p.text(p.patched, name))
	return err == nil && f.decls.find(key) != gone
}

// findDeclaration looks for the one declaration that is new to its file in the
// target's package, and has the old one's name or nearly all its words.
func (p *porter) findDeclaration(dir string, old *item) (string, *item) {
	type candidate struct {
		home string
		*item
	}
	var named, alike []candidate
	for _, name := range p.goFiles(p.result, dir) {
		now, err := parseFile(p.text(p.result, name))
		if err != nil {
			continue
		}
		earlier, _ := parseFile(p.text(p.source, name)) // nil for a new file
		for _, it := range now.decls.items {
			_, isFunc := it.node.(*ast.FuncDecl)
			switch {
			case it.key == "" || earlier != nil && earlier.decls.find(it.key) != gone:
			case it.key == old.key:
				named = append(named, candidate{name, it})
			case isFunc && mayBeRenamed(old, it):
				alike = append(alike, candidate{name, it})
			}
		}
	}
	if len(named) == 0 {
		named = alike
	}
	if len(named) != 1 {
		return "", nil
	}
	return named[0].home, named[0].item
}

// findHome returns the place on the target of a file that goes with a package and is
// not Go, such as test data. It returns "" for test data whose package is gone.
func (p *porter) findHome(name string) string {
	dir := path.Dir(name)
	before, _, isTestData := strings.Cut(name, "/testdata/")
	if isTestData {
		dir = before
	}
	if len(p.list(p.target, path.Dir(name))) > 0 {
		return name
	}
	switch moved := p.findDir(dir); {
	case moved != "" && moved != dir:
		return path.Join(moved, strings.TrimPrefix(name, dir+"/"))
	case moved == "" && isTestData:
		return ""
	}
	return name
}

// findTwin is for a file that the target lacks. It returns a file that the target has
// and in which the patch makes the very same change, context included, or "". That is
// how a patch fixes two copies of some code, of which the target has only one.
func (p *porter) findTwin(name string) string {
	hunksOf := func(name string) (all [][2][]string) {
		const context = 3
		old, changed := linediff.Split(p.text(p.source, name)), linediff.Split(p.text(p.patched, name))
		for _, e := range linediff.Diff(old, changed) {
			all = append(all, [2][]string{old[max(e.A0-context, 0):min(e.A1+context, len(old))], changed[max(e.B0-context, 0):min(e.B1+context, len(changed))]})
		}
		return all
	}
	hunks := hunksOf(name)
	twin := slices.IndexFunc(p.changed, func(other string) bool {
		return p.read(p.target, other) != nil && reflect.DeepEqual(hunksOf(other), hunks)
	})
	if twin < 0 || len(hunks) == 0 {
		return ""
	}
	// The second copy may live on in a file that is too different to count as moved.
	for _, other := range p.list(p.target, ".") {
		if _, old := slices.BinarySearch(p.list(p.source, "."), other); !old && path.Ext(other) == path.Ext(name) {
			text := p.text(p.target, other)
			if slices.ContainsFunc(hunks, func(h [2][]string) bool { return strings.Contains(text, longestLine(h[0])) }) {
				return ""
			}
		}
	}
	return p.changed[twin]
}
