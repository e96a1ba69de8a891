package merge

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// maxWitnesses bounds the files that are read to learn where a package went.
const maxWitnesses = 1500

// findFile returns the target's file that a missing one has become, or "". As
// with git, it must be new there and share over half of its lines.
func (p *porter) findFile(name string) string {
	old := counts(linediff.Split(p.text(p.source, name)))
	found, best, tied := "", changedLikeness, false
	for _, candidate := range p.list(p.result, ".") {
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
	rest := ours
	for i, b := range parsed[0].items {
		if b.key == "" || inTheirs[i] != gone {
			continue
		}
		if inOurs[i] == gone {
			if home, t := p.findDeclaration(path.Dir(name), b); t != nil && home != name {
				p.conflict(name, "the patch removes or moves %s, which the target has in %s", b.key, home)
			}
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
		p.finish(home, strings.Replace(there, t.doc+t.code+t.remark, result.lines, 1), ours, there, m)
		p.note(name, Note{Rule: RuleMoved, Detail: b.key + " is " + t.key + " in " + home})
		rest = strings.Replace(rest, o.doc+o.code+o.remark, b.doc+b.code+b.remark, 1)
	}
	return rest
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

// followPackages rewrites the imports that we add to a file of dir, where
// upstream's own files show that the package has another path on the target.
func (p *porter) followPackages(name, dir, base, ours, theirs string) string {
	known := slices.Concat(Imports(base), Imports(theirs))
	for _, i := range Imports(ours) {
		if first, _, _ := strings.Cut(i.Path, "/"); slices.Contains(known, i) || !strings.Contains(first, ".") {
			continue
		}
		if moved := p.findPackage(dir, i.Path); moved != "" {
			replacement := Import{Name: i.Name, Path: moved}
			ours = ReplaceImport(ours, i, replacement)
			p.note(name, Note{Rule: RuleMoved, Detail: "package " + i.Path + " is " + moved})
		}
	}
	return ours
}

func (p *porter) findPackage(dir, importPath string) string {
	inner, isOwn := strings.CutPrefix(importPath, modfile.ModulePath([]byte(p.text(p.source, "go.mod")))+"/")
	if !isOwn {
		if p.importedBy(p.target, p.goFiles(p.target, dir), importPath) != nil {
			return ""
		}
		return p.heirOf(importPath, p.goFiles(p.source, dir))
	}
	if len(p.goFiles(p.target, inner)) > 0 || len(p.goFiles(p.source, inner)) == 0 {
		return ""
	}
	for scope := dir; scope != "."; scope = path.Dir(scope) {
		witnesses := slices.DeleteFunc(slices.Clone(p.list(p.source, scope)), func(name string) bool { return !gofmt.Covers(name) })
		if len(witnesses) > maxWitnesses {
			break
		}
		if heir := p.heirOf(importPath, witnesses); heir != "" {
			return heir
		}
	}
	if moved := p.findDir(inner); moved != "" && path.Base(moved) == path.Base(inner) {
		return strings.TrimSuffix(importPath, inner) + moved
	}
	return ""
}

// importedBy maps those of the files that import a path to that import. It is nil if none does.
func (p *porter) importedBy(tree *patch.Tree, files []string, importPath string) map[string]Import {
	var users map[string]Import
	for _, name := range files {
		if _, read := p.imports[treePath{tree, name}]; !read {
			p.imports[treePath{tree, name}] = Imports(p.text(tree, name))
		}
		for _, i := range p.imports[treePath{tree, name}] {
			if i.Path == importPath {
				if users == nil {
					users = map[string]Import{}
				}
				users[name] = i
			}
		}
	}
	return users
}

// heirOf is the path that every witness which imported the old one has put under the same name.
func (p *porter) heirOf(importPath string, witnesses []string) string {
	heir := ""
	for name, old := range p.importedBy(p.source, witnesses, importPath) {
		for _, i := range Imports(p.text(p.target, name)) {
			if i.sharesName(old) && old.Name != "_" && old.Name != "." && (Import{Path: i.Path}).sharesName(Import{Path: importPath}) {
				if heir != "" && heir != i.Path {
					return ""
				}
				heir = i.Path
			}
		}
	}
	return heir
}
