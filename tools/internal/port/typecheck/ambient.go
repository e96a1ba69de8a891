package typecheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

// ambient is a kind of value that is passed along, and does not decide what a function does.
type ambient int

const (
	notAmbient ambient = iota
	aContext
	aLogger
)

var usualName = map[ambient]string{aContext: "ctx", aLogger: "logger"}

// wants is the kind of a parameter.
func wants(t types.Type) ambient {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		switch object := named.Obj(); {
		case object.Pkg().Path() == "context" && object.Name() == "Context":
			return aContext
		case object.Pkg().Name() == "logr" && object.Name() == "Logger":
			return aLogger
		}
	}
	return notAmbient
}

// offers is the kind of a value, which may be of a type that extends a context.
func offers(t types.Type) ambient {
	if !isValid(t) || wants(t) != notAmbient {
		return wants(t)
	}
	for _, name := range []string{"Deadline", "Done", "Err", "Value"} {
		if _, ok := member(t, name).(*types.Func); !ok {
			return notAmbient
		}
	}
	return aContext
}

func isValid(t types.Type) bool { return t != nil && t != types.Typ[types.Invalid] }

func member(t types.Type, name string) types.Object {
	object, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	return object
}

// kindOf is the kind of an expression, or of the source's variable of its name.
func (s *site) kindOf(x ast.Expr) ambient {
	if name, ok := x.(*ast.Ident); ok && s.lookup(name.Name, x.Pos()) == nil {
		return offers(s.sourceVariable(name.Name))
	}
	return offers(s.info.TypeOf(x))
}

// sourceVariable is the type of a variable that upstream's version of the enclosing
// function has on the source: a parameter, or what a function of another package
// returns. A context that is made from another has a purpose, and does not count.
func (s *site) sourceVariable(name string) types.Type {
	function := enclosing[*ast.FuncDecl](s)
	if function == nil {
		return nil
	}
	old, imports := s.history.sourceFunction(s.dir(), functionName(function))
	if old == nil {
		return nil
	}
	resolve := func(x ast.Expr) types.Type {
		if selector, ok := x.(*ast.SelectorExpr); ok {
			for _, i := range imports {
				if slices.Contains(i.Names(), types.ExprString(selector.X)) {
					if pkg := s.onTarget(i.Path); pkg != nil && pkg.Scope().Lookup(selector.Sel.Name) != nil {
						return pkg.Scope().Lookup(selector.Sel.Name).Type()
					}
				}
			}
		}
		return nil
	}
	var found []types.Type
	for n := range ast.Preorder(old) {
		switch n := n.(type) {
		case *ast.Field:
			if slices.ContainsFunc(n.Names, func(id *ast.Ident) bool { return id.Name == name }) {
				found = append(found, resolve(n.Type))
			}
		case *ast.AssignStmt:
			if at := slices.IndexFunc(n.Lhs, func(x ast.Expr) bool { return types.ExprString(x) == name }); at >= 0 {
				var t types.Type
				if call, ok := n.Rhs[0].(*ast.CallExpr); ok && len(n.Rhs) == 1 {
					if f, ok := resolve(call.Fun).(*types.Signature); ok && at < f.Results().Len() && !derives(f) {
						t = f.Results().At(at).Type()
					}
				}
				found = append(found, t)
			}
		}
	}
	if len(found) == 0 || slices.ContainsFunc(found, func(t types.Type) bool { return offers(t) != offers(found[0]) }) {
		return nil
	}
	return found[0]
}

// derives reports whether a function makes a context from a context, as for a deadline.
func derives(f *types.Signature) bool {
	isContext := func(v *types.Var) bool { return offers(v.Type()) == aContext }
	return slices.ContainsFunc(slices.Collect(f.Params().Variables()), isContext) && slices.ContainsFunc(slices.Collect(f.Results().Variables()), isContext)
}

// isProvided reports whether x is a call that only hands out a context or logger.
func (s *site) isProvided(x ast.Expr) bool {
	call, ok := x.(*ast.CallExpr)
	if !ok {
		return false
	}
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if ok && slices.Contains(loggerMakers, selector.Sel.Name) && s.givesLogger(call) {
		hasEffect := func(x ast.Expr) bool { return !isInert(x) && !s.isProvided(x) }
		return !hasEffect(selector.X) && !slices.ContainsFunc(call.Args, hasEffect)
	}
	if !ok || !slices.Contains(providers, selector.Sel.Name) || len(call.Args) > 1 {
		return false
	}
	pkg := s.packageOf(selector.X)
	if pkg == nil || pkg.Scope().Lookup(selector.Sel.Name) == nil {
		return false
	}
	f, ok := pkg.Scope().Lookup(selector.Sel.Name).Type().(*types.Signature)
	return ok && f.Results().Len() == 1 && wants(f.Results().At(0).Type()) != notAmbient && (len(call.Args) == 0 || s.isDroppable(call.Args[0]))
}

// givesLogger reports whether a call's first result is a logger.
func (s *site) givesLogger(call *ast.CallExpr) bool {
	f, ok := s.info.TypeOf(call.Fun).(*types.Signature)
	return ok && f.Results().Len() > 0 && wants(f.Results().At(0).Type()) == aLogger
}

// isDroppable reports whether a context or logger can go with no loss: the change
// does nothing to compute it, and has given it no deadline.
func (s *site) isDroppable(x ast.Expr) bool {
	switch x := x.(type) {
	case *ast.Ident:
		function := enclosing[*ast.FuncDecl](s)
		if function == nil {
			return true
		}
		for n := range ast.Preorder(function) {
			assign, ok := n.(*ast.AssignStmt)
			if !ok || !s.adds(assign) || !slices.ContainsFunc(assign.Lhs, func(left ast.Expr) bool { return types.ExprString(left) == x.Name }) {
				continue
			}
			if call, ok := assign.Rhs[0].(*ast.CallExpr); ok && s.kindOf(x) == aContext {
				if f, ok := s.info.TypeOf(call.Fun).(*types.Signature); !ok || derives(f) {
					return false
				}
			}
		}
		return true
	case *ast.SelectorExpr:
		return s.isDroppable(x.X)
	}
	return s.isProvided(x)
}

// providers are the customary names of the functions that hand out a context or logger.
var providers = []string{"FromContext", "TODO", "Background"}

// loggerMakers are the customary names of those that make a logger from another, or for a test.
var loggerMakers = []string{"Logger", "V", "WithName", "WithValues", "LoggerWithName", "LoggerWithValues", "NewTestContext"}

// supply finds a value of an ambient type. A logger comes from the context `from`, if that is given.
func (s *site) supply(t types.Type, name, from string, pos token.Pos) (expression, bool) {
	kind := offers(t)
	if found, sure := s.inScope(kind, name, pos); found != "" || !sure {
		return expression{code: found}, sure
	}
	if from == "" && kind == aLogger {
		from, _ = s.inScope(aContext, "", pos)
	}
	// Those that the file imports come first, then those of its package, then theirs.
	var packages []*types.Package
	for _, spec := range s.file.Imports {
		if at := slices.IndexFunc(s.pkg.Imports(), func(p *types.Package) bool { return p.Path() == importOf(spec).Path }); at >= 0 {
			packages = append(packages, s.pkg.Imports()[at])
		}
	}
	packages = append(packages, s.nearbyPackages()[1:]...)
	if kind == aContext {
		packages = []*types.Package{s.onTarget("context")}
	}
	for i, provider := range providers {
		argument := ""
		if i == 0 {
			argument = from
		}
		for _, pkg := range packages {
			if pkg == nil || pkg.Scope().Lookup(provider) == nil {
				continue
			}
			f, ok := pkg.Scope().Lookup(provider).Type().(*types.Signature)
			if !ok || f.Results().Len() != 1 || wants(f.Results().At(0).Type()) != kind || f.Params().Len() != min(len(argument), 1) {
				continue
			}
			if e, ok := s.qualify(pkg, provider+"("+argument+")", pos); ok {
				return e, true
			}
		}
	}
	return expression{}, false
}

// inScope names the local variable of a kind. Of several it takes the one with the
// wanted or the usual name; failing that it is not sure.
func (s *site) inScope(kind ambient, wanted string, pos token.Pos) (name string, sure bool) {
	var names []string
	for scope := s.pkg.Scope().Innermost(pos); scope != nil && scope != s.pkg.Scope(); scope = scope.Parent() {
		for _, name := range scope.Names() {
			if v, ok := scope.Lookup(name).(*types.Var); ok && s.lookup(name, pos) == v && offers(v.Type()) == kind {
				names = append(names, name)
			}
		}
	}
	for _, name := range []string{wanted, usualName[kind]} {
		if slices.Contains(names, name) {
			return name, true
		}
	}
	if len(names) == 1 {
		return names[0], true
	}
	return "", len(names) == 0
}

// variable supplies a context or logger that the source's function had in a variable.
func (s *site) variable() []rewrite {
	name, ok := s.nodes[0].(*ast.Ident)
	if !ok || s.Message != "undefined: "+name.Name {
		return nil
	}
	t := s.sourceVariable(name.Name)
	if offers(t) == notAmbient {
		return nil
	}
	if value, ok := s.supply(t, name.Name, "", name.Pos()); ok {
		return []rewrite{s.replace(RuleVariable, name, value)}
	}
	return nil
}

// unused removes an import, or a variable with a context or logger, that nothing uses any more.
func (s *site) unused() []rewrite {
	if !notUsed.MatchString(s.Message) {
		return nil
	}
	if spec := enclosing[*ast.ImportSpec](s); spec != nil && s.adds(spec) {
		return []rewrite{{needs: []need{{s.name, importOf(spec), true}}}}
	}
	if len(s.nodes) < 3 {
		return nil
	}
	assign, ok := s.nodes[1].(*ast.AssignStmt)
	if _, inBlock := s.nodes[2].(*ast.BlockStmt); !ok || !inBlock || len(assign.Rhs) != 1 || !s.isProvided(assign.Rhs[0]) {
		return nil
	}
	if slices.ContainsFunc(assign.Lhs, func(x ast.Expr) bool { return x != s.nodes[0] && types.ExprString(x) != "_" }) {
		return []rewrite{s.replace(RuleVariable, s.nodes[0], expression{code: "_"})}
	}
	removal := s.edit(assign.Pos(), assign.End(), "")
	if s.text[removal.to] == '\n' {
		removal.to++
	}
	return []rewrite{{notes: []merge.Note{note(RuleVariable, s.name, s.code(assign), "nothing, as it is unused")}, edits: []edit{removal}}}
}
