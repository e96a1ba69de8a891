package merge

import (
	"fmt"
	"go/ast"
	"go/types"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// Gap is a use of something that a merged tree plainly does not have.
type Gap struct {
	File string
	// Symbol is the name that nothing declares. If it is empty, Reason says what is wrong.
	Symbol, Reason string
}

// Gaps stands in for a type check. It lists the names, packages and calls that have no
// answer in tree, which is the result or an edited form of it, though they had on both sides.
// It reads only declarations, so it misses much: exported fields and methods, other modules, and types.
func (r *Result) Gaps(tree *patch.Tree) ([]Gap, error) {
	defer forgetReadings()
	p := r.porter
	p.result = tree
	var gaps []Gap
	for _, name := range p.filesAtRisk() {
		found := p.gapsIn(p.result, name, p.text(p.target, name), nil)
		// What a side lacks by itself is not the port's doing, and may be something that we cannot see.
		forgive := func(tree *patch.Tree, name string) {
			if len(found) > 0 {
				inherited := p.gapsIn(tree, name, "", found)
				found = slices.DeleteFunc(found, func(g Gap) bool {
					return slices.ContainsFunc(inherited, func(old Gap) bool { return old.Symbol == g.Symbol && old.Reason == g.Reason })
				})
			}
		}
		forgive(p.target, name)
		for _, changed := range p.changed {
			if gofmt.Covers(changed) {
				forgive(p.patched, changed)
			}
		}
		gaps = slices.Concat(gaps, found, p.missingPackages(name))
	}
	return gaps, p.err
}

func (p *porter) changedGoFiles(before, after *patch.Tree) []string {
	names, err := before.Differences(after)
	if p.err == nil {
		p.err = err
	}
	return slices.DeleteFunc(names, func(name string) bool { return !gofmt.Covers(name) })
}

// filesAtRisk lists the changed files, and the others of their packages that mention a declaration that is gone or has another signature.
func (p *porter) filesAtRisk() []string {
	names := p.changedGoFiles(p.target, p.result)
	for _, name := range slices.Clone(names) {
		now := declarationsOf(p.text(p.result, name))
		for what, old := range declarationsOf(p.text(p.target, name)) {
			if kept, ok := now[what]; ok && kept == old {
				continue
			}
			p.altered[strings.TrimPrefix(what, ".")] = true
			for _, other := range p.goFiles(p.result, path.Dir(name)) {
				if !slices.Contains(names, other) && strings.Contains(p.text(p.result, other), what) {
					names = append(names, other)
				}
			}
		}
	}
	slices.Sort(names)
	return names
}

func (p *porter) missingPackages(name string) []Gap {
	var gaps []Gap
	dir, had := path.Dir(name), Imports(p.text(p.target, name))
	for _, i := range Imports(p.text(p.result, name)) {
		switch {
		case slices.Contains(had, i):
		case p.lacks(dir, i.Path):
			gaps = append(gaps, Gap{File: name, Reason: "the target lacks the package " + i.Path})
		case slices.Contains(p.supplied[name], i.Path) && !p.offers(p.result, dir, i.Path) && !p.isImportedIn(dir, i.Path) && p.moduleOf(p.result, dir).path != "":
			gaps = append(gaps, Gap{File: name, Reason: "the patch needs the package " + i.Path + ", and nothing shows that the target has it"})
		}
	}
	return gaps
}

// arity is the shape of a function. It is zero for anything else.
type arity struct {
	isFunc, variadic bool
	params, results  int
}

func arityOf(f *ast.FuncType) arity {
	a := arity{isFunc: true, params: f.Params.NumFields(), results: f.Results.NumFields()}
	if a.params > 0 {
		_, a.variadic = f.Params.List[len(f.Params.List)-1].Type.(*ast.Ellipsis)
	}
	return a
}

// declarationsOf lists a file's top-level names, and its fields and methods with a dot before them.
func declarationsOf(src string) map[string]arity {
	all, tree := map[string]arity{}, parseTree(src)
	for _, decl := range tree.Decls {
		if f, ok := decl.(*ast.FuncDecl); !ok {
			for _, name := range introduces(decl) {
				all[name] = arity{}
			}
		} else if f.Recv == nil {
			all[f.Name.Name] = arityOf(f.Type)
		} else {
			all["."+f.Name.Name] = arity{}
		}
	}
	for n := range ast.Preorder(tree) {
		var members *ast.FieldList
		switch n := n.(type) {
		case *ast.StructType:
			members = n.Fields
		case *ast.InterfaceType:
			members = n.Methods
		default:
			continue
		}
		for _, field := range members.List {
			names := introduces(field)
			if len(field.Names) == 0 { // an embedded field has the name of its type
				names = word.FindAllString(types.ExprString(field.Type), -1)
			}
			for _, name := range names {
				all["."+name] = arity{}
			}
		}
	}
	return all
}

// lookUp yields a name's declarations outside the functions of a directory.
func (p *porter) lookUp(tree *patch.Tree, dir, pkg, what string) iter.Seq[arity] {
	return func(yield func(arity) bool) {
		for _, name := range handWrittenFirst(p.goFiles(tree, dir)) {
			text := p.text(tree, name)
			if !mayDeclare(text, what) {
				continue
			}
			if p.outlines[text] == nil {
				p.outlines[text] = outlines(text)
			}
			if pkg != "" && parseTree(p.outlines[text][0]).Name.Name != pkg {
				continue
			}
			for _, part := range p.outlines[text] {
				if a, ok := p.declaredIn(part, what); ok && !yield(a) {
					return
				}
			}
		}
	}
}

// declaredIn finds a name's declaration in a text. One that does not parse may declare anything.
func (p *porter) declaredIn(text, what string) (arity, bool) {
	if !mayDeclare(text, what) {
		return arity{}, false
	}
	if p.declared[text] == nil {
		p.declared[text] = declarationsOf(text)
	}
	a, ok := p.declared[text][what]
	return a, ok || !parses(text)
}

// handWrittenFirst puts tests and generated files last: they are the largest, and seldom have what is looked for.
func handWrittenFirst(names []string) []string {
	var first, last []string
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(path.Base(name), "generated") {
			last = append(last, name)
		} else {
			first = append(first, name)
		}
	}
	return append(first, last...)
}

// mayDeclare spares the parsing of a file that lacks a name, or has it only after a dot.
func mayDeclare(text, what string) bool {
	name, isMember := strings.CutPrefix(what, ".")
	for {
		before, after, found := strings.Cut(text, name)
		if !found {
			return false
		}
		if text = after; before != "" && after != "" && !isWordByte(before[len(before)-1]) && !isWordByte(after[0]) && (isMember || before[len(before)-1] != '.') {
			return true
		}
	}
}

func isWordByte(c byte) bool {
	return c == '_' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
}

func (p *porter) declares(tree *patch.Tree, dir, pkg, what string) bool {
	for range p.lookUp(tree, dir, pkg, what) {
		return true
	}
	// An outline lacks the members of the types inside functions.
	return strings.HasPrefix(what, ".") && slices.ContainsFunc(p.goFiles(tree, dir), func(name string) bool {
		_, ok := p.declaredIn(p.text(tree, name), what)
		return ok && (pkg == "" || parseTree(p.text(tree, name)).Name.Name == pkg)
	})
}

// gapsIn checks one file. What the older form of the file has in the same words, it takes as sound.
// If only is not nil, it looks for no other gaps than those.
func (p *porter) gapsIn(tree *patch.Tree, name, older string, only []Gap) []Gap {
	src, dir := p.text(tree, name), path.Dir(name)
	mentioned := func(g Gap) bool { return strings.Contains(src, g.Symbol) }
	if only != nil && !slices.ContainsFunc(only, mentioned) || !parses(src) {
		return nil
	}
	file, gaps := parseTree(src), map[Gap]bool{}
	sound := usesOf(older)
	maps.DeleteFunc(sound, func(use string, _ bool) bool { return p.altered[strings.TrimPrefix(use, ".")] })
	own := declarationsOf(src)
	lacking := func(what string) bool {
		_, here := own[what]
		return !here && !sound[what] && !p.declares(tree, dir, file.Name.Name, what)
	}
	packages := map[string]string{}
	for i, called := range importNames(src) {
		packages[called] = i.Path
	}
	dotImportsOwn := slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		return importOf(spec).Name == "." && p.packageDir(tree, dir, importOf(spec).Path) != ""
	})
	for _, use := range slices.Sorted(maps.Keys(usesOf(src))) {
		pkg, member, isSelector := strings.Cut(use, ".")
		switch {
		case only != nil && !slices.ContainsFunc(only, func(g Gap) bool { return g.Symbol == strings.TrimPrefix(use, ".") }):
		case !isSelector:
			if packages[use] == "" && types.Universe.Lookup(use) == nil && (!dotImportsOwn || !ast.IsExported(use)) && lacking(use) {
				gaps[Gap{File: name, Symbol: use}] = true
			}
		case pkg == "":
			if lacking(use) && lacking(member) { // the key of a literal may be a constant
				gaps[Gap{File: name, Symbol: member}] = true
			}
		case packages[pkg] != "" && !sound[use]:
			home := p.packageDir(tree, dir, packages[pkg])
			if home != "" && len(p.goFiles(tree, home)) > 0 && !p.declares(tree, home, "", member) {
				gaps[Gap{File: name, Symbol: use}] = true
			}
		}
	}
	if only == nil || slices.ContainsFunc(only, func(g Gap) bool { return g.Reason != "" }) {
		for _, reason := range p.misfits(tree, dir, src, older) {
			gaps[Gap{File: name, Reason: reason}] = true
		}
	}
	return slices.SortedFunc(maps.Keys(gaps), func(a, b Gap) int { return strings.Compare(a.Symbol+a.Reason, b.Symbol+b.Reason) })
}

// usesOf lists what a file needs from elsewhere, as "name", "package.Name" or ".member".
// Only an unexported member is sure to come from the file's own package.
func usesOf(src string) map[string]bool {
	uses, tree := map[string]bool{}, parseTree(src)
	for _, name := range freeNames(tree) {
		uses[name.Name] = true
	}
	for _, selector := range selectorsOnFreeNames(tree) {
		uses[qualifier(selector).Name+"."+selector.Sel.Name] = true
	}
	for n := range ast.Preorder(tree) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if x, isName := n.X.(*ast.Ident); !n.Sel.IsExported() && (!isName || x.Name != "C") {
				uses["."+n.Sel.Name] = true
			}
		case *ast.KeyValueExpr:
			if key, ok := n.Key.(*ast.Ident); ok && !key.IsExported() && declarationOf(key) == nil && types.Universe.Lookup(key.Name) == nil {
				uses["."+key.Name] = true
			}
		}
	}
	return uses
}

// misfits finds calls of the package's functions, and returns, with the wrong number of values.
func (p *porter) misfits(tree *patch.Tree, dir, src, older string) (reasons []string) {
	file := parseTree(src)
	callee := func(e ast.Expr) (string, arity) {
		if call, ok := e.(*ast.CallExpr); ok {
			name, ok := call.Fun.(*ast.Ident)
			if !ok || types.Universe.Lookup(name.Name) != nil {
				return "", arity{}
			}
			if f, here := declarationOf(name).(*ast.FuncDecl); here {
				return name.Name, arityOf(f.Type)
			}
			line, _, _ := strings.Cut(src[strings.LastIndexByte(src[:offset(e.Pos())], '\n')+1:], "\n")
			if declarationOf(name) == nil && (p.altered[name.Name] || !strings.Contains(older, line+"\n")) {
				if found := slices.Compact(slices.Collect(p.lookUp(tree, dir, file.Name.Name, name.Name))); len(found) == 1 {
					return name.Name, found[0]
				}
			}
		}
		return "", arity{}
	}
	// A call alone in a list may stand for several values.
	countable := func(values []ast.Expr) bool {
		if len(values) != 1 {
			return true
		}
		_, isCall := ast.Unparen(values[0]).(*ast.CallExpr)
		return !isCall
	}
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			if name, a := callee(n); a.isFunc && countable(n.Args) && len(n.Args) != a.params && (!a.variadic || len(n.Args) < a.params-1) {
				reasons = append(reasons, fmt.Sprintf("the number of arguments in a call of %s would be %d, and it takes %d", name, len(n.Args), a.params))
			}
		case *ast.AssignStmt:
			if name, a := callee(n.Rhs[0]); a.isFunc && len(n.Rhs) == 1 && len(n.Lhs) != a.results {
				reasons = append(reasons, fmt.Sprintf("the number of values taken from %s would be %d, and it returns %d", name, len(n.Lhs), a.results))
			}
		case *ast.ReturnStmt:
			if name, f := enclosingFunction(stack); len(n.Results) > 0 && countable(n.Results) && len(n.Results) != f.Results.NumFields() {
				reasons = append(reasons, fmt.Sprintf("the number of values in a return of %s would be %d, and it returns %d", name, len(n.Results), f.Results.NumFields()))
			}
		}
		return true
	})
	return reasons
}

func enclosingFunction(stack []ast.Node) (string, *ast.FuncType) {
	for _, n := range slices.Backward(stack) {
		switch n := n.(type) {
		case *ast.FuncLit:
			return "a function literal", n.Type
		case *ast.FuncDecl:
			return n.Name.Name, n.Type
		}
	}
	return "", &ast.FuncType{}
}
