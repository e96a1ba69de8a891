package merge

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// Two sides can give one name to two things without coming near each other's
// lines. The type check may be skipped, and does not mind a row, a key that is
// no constant or a statement that is there twice.

// checkNames refuses a merged text that has a name twice where neither side has.
func (p *porter) checkNames(name, text, ours string) {
	twice := repeated(text)
	if len(twice) == 0 || ours == "" {
		return
	}
	ofOurs, ofTheirs := repeated(ours), repeated(p.text(p.result, name))
	for _, what := range slices.Sorted(maps.Keys(twice)) {
		if twice[what] > ofOurs[what]+ofTheirs[what] {
			p.conflict(name, "both sides added %s, so the result would have it twice", what)
		}
	}
}

// checkStatements refuses a merged text that runs a statement more often than a
// side that removed or moved it. That happens when the other side moved it too.
func (p *porter) checkStatements(name, base, ours, theirs, text string) {
	if revived := revivedStatements(base, ours, theirs, text); len(revived) > 0 {
		p.conflict(name, "one side moved %q, which the other removed, changed or moved elsewhere", slices.Min(revived))
	}
}

func revivedStatements(base, ours, theirs, text string) []string {
	b, o, t, result := simpleStatements(base), simpleStatements(ours), simpleStatements(theirs), simpleStatements(text)
	var revived []string
	for s, n := range b {
		if n == 1 && o[s] <= 1 && t[s] <= 1 && result[s] > min(o[s], t[s]) {
			revived = append(revived, s.code)
		}
	}
	return revived
}

// scoped is a statement in a function, or with no function anywhere in a file.
type scoped struct{ function, code string }

func simpleStatements(src string) map[scoped]int {
	all := map[scoped]int{}
	for _, decl := range parseTree(src).Decls {
		function := strings.Join(introduces(decl), ",") + "()"
		for n := range ast.Preorder(decl) {
			switch n.(type) {
			case *ast.ExprStmt, *ast.AssignStmt, *ast.IncDecStmt, *ast.DeferStmt, *ast.GoStmt, *ast.SendStmt, *ast.ReturnStmt, *ast.BranchStmt:
				if from, to := offset(n.Pos()), offset(n.End()); 0 <= from && from < to && to <= len(src) { // not so after a syntax error
					code := squeeze(src[from:to])
					all[scoped{function, code}]++
					all[scoped{code: code}]++
				}
			}
		}
	}
	return all
}

// checkPackages refuses a new declaration that the target has in another file of the package.
func (p *porter) checkPackages() {
	changed, err := p.target.Differences(p.result)
	if p.err == nil {
		p.err = err
	}
	for _, name := range changed {
		text := p.text(p.result, name)
		if !gofmt.Covers(name) || constrained(name, text) {
			continue
		}
		old := topNames(p.text(p.target, name))
		added := slices.DeleteFunc(topNames(text), func(what string) bool { return slices.Contains(old, what) })
		if len(added) == 0 {
			continue
		}
		for _, other := range p.goFiles(p.target, path.Dir(name)) {
			there := p.text(p.result, other)
			mentions := func(what string) bool { return strings.Contains(there, what[strings.LastIndexByte(what, '.')+1:]) }
			if other == name || !slices.ContainsFunc(added, mentions) || constrained(other, there) {
				continue
			}
			for _, what := range topNames(there) {
				if slices.Contains(added, what) && !p.hadTwice(what, name, other) {
					p.conflict(name, "the patch adds %s, which the target has in %s", what, other)
				}
			}
		}
	}
}

// hadTwice reports whether the patch itself leaves a name in both files, which is not the merge's doing.
func (p *porter) hadTwice(what, name, other string) bool {
	return slices.Contains(topNames(p.text(p.patched, name)), what) && slices.Contains(topNames(p.text(p.patched, other)), what)
}

var platformSuffix = regexp.MustCompile(`_(linux|windows|darwin|freebsd|amd64|arm64|arm|ppc64le|s390x)(_test)?\.go$`)

// constrained reports whether a file is left out of some builds, so that another may stand in for it.
func constrained(name, text string) bool {
	return platformSuffix.MatchString(name) || strings.Contains(text, "//go:build ") || strings.Contains(text, "// +build ")
}

// topNames lists what a file declares, as package.Name or package.Type.Method.
func topNames(src string) []string {
	tree := parseTree(src)
	var names []string
	for _, decl := range tree.Decls {
		for _, name := range introduces(decl) {
			names = append(names, tree.Name.Name+"."+name)
		}
	}
	return names
}

// repeated counts the names, keys and cases that a scope of a file has already.
func repeated(src string) map[string]int {
	twice := map[string]int{}
	for n := range ast.Preorder(parseTree(src)) {
		var scope []ast.Node
		switch n := n.(type) {
		case *ast.File:
			scope = slices.Concat(nodes(n.Imports), nodes(n.Decls))
		case *ast.FieldList:
			scope = nodes(n.List)
		case *ast.CompositeLit:
			scope = nodes(n.Elts)
		case *ast.BlockStmt:
			scope = nodes(n.List)
		case *ast.CaseClause:
			scope = nodes(n.Body)
		case *ast.CommClause:
			scope = nodes(n.Body)
		}
		seen := map[string]bool{}
		for _, member := range scope {
			for _, name := range introduces(member) {
				if seen[name] {
					twice[name]++
				}
				seen[name] = true
			}
		}
	}
	return twice
}

// introduces lists what a member of a scope takes for itself.
func introduces(n ast.Node) []string {
	var names []string
	add := func(prefix string, all ...ast.Node) {
		for _, e := range all {
			names = append(names, prefix+strings.TrimPrefix(types.ExprString(e.(ast.Expr)), "*"))
		}
	}
	switch n := n.(type) {
	case *ast.ImportSpec:
		if i := importOf(n); len(i.Names()) == 1 {
			names = i.Names()
		}
	case *ast.FuncDecl:
		if n.Recv != nil && len(n.Recv.List) == 1 {
			add("", n.Recv.List[0].Type)
			names[0] += "." + n.Name.Name
		} else if n.Name.Name != "init" {
			add("", n.Name)
		}
	case *ast.DeclStmt:
		return introduces(n.Decl)
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			if n.Tok != token.IMPORT {
				names = append(names, introduces(spec)...)
			}
		}
	case *ast.TypeSpec:
		add("", n.Name)
	case *ast.ValueSpec:
		add("", nodes(n.Names)...)
	case *ast.Field:
		add("", nodes(n.Names)...)
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE && len(n.Lhs) == 1 {
			add("", n.Lhs[0])
		}
	case *ast.KeyValueExpr:
		add("the key ", n.Key)
	case *ast.CompositeLit:
		if description := describes(n); description != "" {
			return []string{"the row " + description}
		}
	case *ast.CaseClause:
		if add("case ", nodes(n.List)...); n.List == nil {
			return []string{"a default case"}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" || name == "." })
}
