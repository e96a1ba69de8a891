package typecheck

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

// methodOrFunction turns x.F(a) into p.F(x, a) or the reverse, where p declares the type of x.
func (s *site) methodOrFunction() []rewrite {
	call := enclosing[*ast.CallExpr](s)
	if call == nil {
		return nil
	}
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	name := selector.Sel.Name
	rest := func(args []ast.Expr) string {
		if len(args) == 0 {
			return ""
		}
		return s.text[s.offset(args[0].Pos()):s.offset(call.Rparen)]
	}
	if pkg := s.packageOf(selector.X); pkg != nil {
		if len(call.Args) == 0 || lastName(call.Args[0]) == nil && !is[*ast.CallExpr](call.Args[0]) || is[*ast.StarExpr](call.Args[0]) {
			return nil
		}
		t := s.typeOf(call.Args[0])
		if declarer(t) != pkg || !is[*types.Func](member(t, name)) {
			return nil
		}
		return []rewrite{s.replace(RuleMethod, call, expression{code: s.code(call.Args[0]) + "." + name + "(" + rest(call.Args[1:]) + ")"})}
	}
	pkg := declarer(s.info.TypeOf(selector.X))
	if pkg == nil || s.Symbol != name || !is[*types.Func](pkg.Scope().Lookup(name)) {
		return nil
	}
	function, ok := s.qualify(pkg, name, call.Pos())
	if !ok {
		return nil
	}
	function.code += "(" + strings.TrimSuffix(s.code(selector.X)+", "+rest(call.Args), ", ") + ")"
	return []rewrite{s.replace(RuleMethod, call, function)}
}

// typeOf also knows the types in a call that go/types has given up on.
func (s *site) typeOf(x ast.Expr) types.Type {
	if t := s.info.TypeOf(x); isValid(t) {
		return t
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	_ = types.CheckExpr(s.files, s.pkg, x.Pos(), x, info) // then it has no type
	return info.TypeOf(x)
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

// signatures gives a method of a type that the change adds the leading context
// or logger that its interface has, or takes away one that it does not use.
func (s *site) signatures() []rewrite {
	var all []rewrite
	for _, d := range s.documents(s.state) {
		for _, decl := range d.file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || f.Recv == nil || f.Body == nil || !strings.Contains(s.Message, "wrong type for method "+f.Name.Name+")") {
				continue
			}
			receiver, _, _ := strings.Cut(functionName(f), ".")
			method, ok := d.info.Defs[f.Name].(*types.Func)
			if !ok || !strings.Contains(s.Message, receiver+" does not implement") || !d.addsType(receiver) {
				continue
			}
			for _, want := range s.wantedMethods(f.Name.Name) {
				if w, ok := d.adapt(f, method.Signature(), want); ok {
					all = append(all, w)
				}
			}
		}
	}
	return all
}

func (d *document) addsType(name string) bool {
	return !slices.ContainsFunc(d.history.pairs(d.dir()), func(pair filePair) bool { return slices.Contains(pair.target.essences(name), "type") })
}

// wantedMethods finds the interface that the error names, and in it a method.
func (s *site) wantedMethods(name string) []*types.Signature {
	_, wanted, _ := strings.Cut(s.Message, "does not implement ")
	wanted, _, _ = strings.Cut(wanted, " ")
	wanted = wanted[strings.LastIndexByte(wanted, '.')+1:]
	var all []*types.Signature
	for _, pkg := range s.nearbyPackages() {
		if object := pkg.Scope().Lookup(wanted); object != nil && types.IsInterface(object.Type()) {
			if method, _, _ := types.LookupFieldOrMethod(object.Type(), false, pkg, name); method != nil {
				all = append(all, method.Type().(*types.Signature))
			}
		}
	}
	return all
}

// nearbyPackages is the package, those that it imports, and theirs.
func (d *document) nearbyPackages() []*types.Package {
	all := append([]*types.Package{d.pkg}, d.pkg.Imports()...)
	for _, direct := range d.pkg.Imports() {
		for _, pkg := range direct.Imports() {
			if !slices.Contains(all, pkg) {
				all = append(all, pkg)
			}
		}
	}
	return all
}

func (d *document) adapt(f *ast.FuncDecl, have, want *types.Signature) (rewrite, bool) {
	leading := func(signature *types.Signature) (ambient, int) {
		if n := signature.Params().Len(); n > 0 && wants(signature.Params().At(0).Type()) != notAmbient {
			return wants(signature.Params().At(0).Type()), n - 1
		}
		return notAmbient, signature.Params().Len()
	}
	had, others := leading(have)
	wanted, wantedOthers := leading(want)
	if had == wanted || others != wantedOthers {
		return rewrite{}, false
	}
	params := f.Type.Params
	from, to, rest := params.Opening+1, params.Opening+1, params.List
	if had != notAmbient {
		if len(rest[0].Names) > 1 || slices.Contains(slices.Collect(maps.Values(d.info.Uses)), types.Object(have.Params().At(0))) {
			return rewrite{}, false
		}
		from, to, rest = rest[0].Pos(), params.Closing, rest[1:]
	}
	if len(rest) > 0 {
		from, to = params.List[0].Pos(), rest[0].Pos()
	}
	var param expression
	if wanted != notAmbient {
		object := types.Unalias(want.Params().At(0).Type()).(*types.Named).Obj()
		if alias, ok := want.Params().At(0).Type().(*types.Alias); ok {
			object = alias.Obj()
		}
		var ok bool
		if param, ok = d.qualify(object.Pkg(), object.Name(), f.Pos()); !ok {
			return rewrite{}, false
		}
		if len(rest) == 0 || len(rest[0].Names) > 0 {
			param.code = freeName(f, usualName[wanted]) + " " + param.code
		}
		if len(rest) > 0 {
			param.code += ", "
		}
	}
	head, tail := d.text[d.offset(f.Name.Pos()):d.offset(from)], d.text[d.offset(to):d.offset(params.End())]
	before := d.text[d.offset(f.Name.Pos()):d.offset(params.End())]
	return rewrite{[]merge.Note{note(RuleSignature, d.name, before, head+param.code+tail)}, []edit{d.edit(from, to, param.code)}, param.needs}, true
}

// freeName is name, or the blank one if the function has a use for name already.
func freeName(f *ast.FuncDecl, name string) string {
	for n := range ast.Preorder(f) {
		if id, ok := n.(*ast.Ident); ok && id.Name == name {
			return "_"
		}
	}
	return name
}

// missingImport imports a package that an added line names, from where the source's
// file has it. One that the target lacks is taken from where upstream's files,
// which had it too, have it on the target.
func (s *site) missingImport() []rewrite {
	if spec := enclosing[*ast.ImportSpec](s); spec != nil && s.Symbol != "" && s.adds(spec) {
		return s.movedImport(importOf(spec), need{s.name, importOf(spec), true})
	}
	selector := enclosing[*ast.SelectorExpr](s)
	if selector == nil || !s.adds(selector) || s.pos != selector.Pos() || s.Symbol != types.ExprString(selector.X) {
		return nil
	}
	for _, i := range merge.Imports(s.read(s.Patched, s.name)) {
		if !slices.Contains(i.Names(), s.Symbol) {
			continue
		}
		if s.onTarget(i.Path) == nil {
			return s.movedImport(i)
		}
		return []rewrite{{needs: []need{{file: s.name, Import: i}}}}
	}
	return nil
}

func (s *site) movedImport(old merge.Import, also ...need) []rewrite {
	var all []rewrite
	for _, pair := range s.history.pairs(s.dir()) {
		if !slices.Contains(pair.source.imports, old) {
			continue
		}
		for _, i := range pair.target.imports {
			if i != old && slices.Contains(old.Names(), i.Names()[len(i.Names())-1]) && !slices.Contains(pair.source.imports, i) {
				all = append(all, rewrite{needs: append(slices.Clone(also), need{file: s.name, Import: i})})
			}
		}
	}
	return all
}
