package typecheck

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

// arguments fits the calls around an error to their callees' parameters.
func (s *site) arguments() []rewrite {
	var all []rewrite
	for _, n := range s.nodes {
		if _, ok := n.(*ast.BlockStmt); ok {
			break
		}
		if call, ok := n.(*ast.CallExpr); ok && !s.info.Types[call.Fun].IsType() && !s.info.Types[call.Fun].IsBuiltin() && isValid(s.info.TypeOf(call.Fun)) {
			if callee, ok := s.info.TypeOf(call.Fun).Underlying().(*types.Signature); ok {
				if w, ok := s.fit(call, callee); ok {
					all = append(all, w)
				}
				if w, ok := s.likeItsTwin(call); ok {
					all = append(all, w)
				}
			}
		}
	}
	return all
}

func (s *site) fit(call *ast.CallExpr, callee *types.Signature) (rewrite, bool) {
	params := slices.Collect(callee.Params().Variables())
	open := callee.Variadic() && !call.Ellipsis.IsValid()
	if open {
		params = params[:len(params)-1]
	}
	dropped, gained := s.precedent(call, params)
	spare := map[ambient]string{} // what has been dropped may be wanted in another place or form
	var missing []int             // of the new arguments
	var args []expression
	var kept []int // for each new argument, its old index or -1
	next := 0
	skip := func(param *types.Var) {
		for ; next < len(call.Args); next++ {
			arg, kind := call.Args[next], s.kindOf(call.Args[next])
			fits := param != nil && (kind == wants(param.Type()) || isValid(s.info.TypeOf(arg)) && types.AssignableTo(s.info.TypeOf(arg), param.Type()))
			if !dropped[next] && (kind == notAmbient || fits || !s.isDroppable(arg)) {
				return
			}
			spare[kind] = s.code(arg)
		}
	}
	for j, param := range params {
		if code, ok := gained[j]; ok {
			args, kept = append(args, code), append(kept, -1)
			continue
		}
		skip(param)
		switch kind := wants(param.Type()); {
		case kind != notAmbient && (next == len(call.Args) || s.kindOf(call.Args[next]) != kind):
			missing, args, kept = append(missing, j), append(args, expression{}), append(kept, -1)
		case next == len(call.Args):
			return rewrite{}, false
		default:
			args, kept = append(args, expression{code: s.code(call.Args[next])}), append(kept, next)
			next++
		}
	}
	if open {
		skip(types.NewParam(token.NoPos, nil, "", callee.Params().At(len(params)).Type().(*types.Slice).Elem()))
		for ; next < len(call.Args); next++ {
			args, kept = append(args, expression{code: s.code(call.Args[next])}), append(kept, next)
		}
	}
	if skip(nil); next < len(call.Args) {
		return rewrite{}, false
	}
	for _, j := range missing {
		ok := true
		if args[j].code = spare[wants(params[j].Type())]; args[j].code == "" {
			from := spare[aContext]
			if s.isUndefined(from, call.Pos()) {
				from = ""
			}
			args[j], ok = s.supply(params[j].Type(), params[j].Name(), from, call.Pos())
		}
		if !ok {
			return rewrite{}, false
		}
	}
	return s.withArguments(call, args, kept)
}

// likeItsTwin gives a call that repeats one of upstream's in the same function the arguments that this one has on the target.
func (s *site) likeItsTwin(call *ast.CallExpr) (rewrite, bool) {
	function, name := enclosing[*ast.FuncDecl](s), lastName(call.Fun)
	if function == nil || name == nil {
		return rewrite{}, false
	}
	own, after := argumentsOf(call), []string(nil)
	for _, c := range s.history.calls([]string{s.dir()}, name.Name) {
		if c.caller != functionName(function) || c.callee != types.ExprString(call.Fun) || !slices.Equal(c.before, own) {
			continue
		}
		if after != nil && !slices.Equal(after, c.after) {
			return rewrite{}, false
		}
		after = append([]string{}, c.after...)
	}
	if after == nil {
		return rewrite{}, false
	}
	var args []expression
	var kept []int
	next := 0
	for _, code := range after {
		if i := slices.Index(own[next:], code); i >= 0 {
			args, kept, next = append(args, expression{code: code}), append(kept, next+i), next+i+1
		} else if x, err := parser.ParseExpr(code); err == nil && isInert(x) {
			args, kept = append(args, expression{code: code}), append(kept, -1)
		} else {
			return rewrite{}, false
		}
	}
	for i, arg := range call.Args {
		kind := s.kindOf(arg)
		if !slices.Contains(kept, i) && (kind == notAmbient && !isInert(arg) || kind != notAmbient && !s.isDroppable(arg)) {
			return rewrite{}, false
		}
	}
	return s.withArguments(call, args, kept)
}

func (s *site) isUndefined(code string, pos token.Pos) bool {
	return token.IsIdentifier(code) && s.lookup(code, pos) == nil
}

// withArguments edits only between the arguments that stay, which keeps their layout and comments.
func (s *site) withArguments(call *ast.CallExpr, args []expression, kept []int) (rewrite, bool) {
	var w rewrite
	var before, after, fresh []string
	for _, arg := range call.Args {
		before = append(before, s.brief(arg))
	}
	last := -1
	for i, old := range append(kept, len(call.Args)) {
		if old < 0 {
			fresh, after, w.needs = append(fresh, args[i].code), append(after, args[i].code), append(w.needs, args[i].needs...)
			continue
		}
		gone := call.Args[last+1 : old]
		switch inserted := strings.Join(fresh, ", "); {
		case len(gone) == 0 && len(fresh) == 0:
		case len(gone) > 0 && (len(fresh) > 0 || len(gone) == len(call.Args)):
			to := gone[len(gone)-1].End()
			if len(args) == 0 {
				to = call.Rparen
			}
			w.edits = append(w.edits, s.edit(gone[0].Pos(), to, inserted))
		case old < len(call.Args) && len(gone) > 0:
			w.edits = append(w.edits, s.edit(gone[0].Pos(), call.Args[old].Pos(), ""))
		case old < len(call.Args):
			w.edits = append(w.edits, s.edit(call.Args[old].Pos(), call.Args[old].Pos(), inserted+", "))
		case len(gone) > 0:
			w.edits = append(w.edits, s.edit(call.Args[last].End(), gone[len(gone)-1].End(), ""))
		case last >= 0:
			w.edits = append(w.edits, s.edit(call.Args[last].End(), call.Args[last].End(), ", "+inserted))
		default:
			w.edits = append(w.edits, s.edit(call.Rparen, call.Rparen, inserted))
		}
		if last, fresh = old, nil; old < len(call.Args) {
			after = append(after, before[old])
		}
	}
	show := func(args []string) string { return s.brief(call.Fun) + "(" + strings.Join(args, ", ") + ")" }
	w.notes = []merge.Note{note(RuleArguments, s.name, show(before), show(after))}
	return w, len(w.edits) > 0
}

// brief shortens a long literal.
func (d *document) brief(x ast.Expr) string {
	if strings.Contains(d.code(x), "\n") {
		return types.ExprString(x)
	}
	return d.code(x)
}

// precedent finds what upstream did to its own calls of the function, other than to
// contexts and loggers: the arguments that it dropped and that this call has too,
// or the constant that it passed for a new parameter in every call.
func (s *site) precedent(call *ast.CallExpr, params []*types.Var) (dropped map[int]bool, gained map[int]expression) {
	var ours, theirs []int // the places of the other arguments, and of the other parameters
	for i, arg := range call.Args {
		if s.kindOf(arg) == notAmbient {
			ours = append(ours, i)
		}
	}
	for j, param := range params {
		if wants(param.Type()) == notAmbient {
			theirs = append(theirs, j)
		}
	}
	name := lastName(call.Fun)
	if len(ours) == len(theirs) || name == nil || s.info.Uses[name] == nil {
		return nil, nil
	}
	for _, c := range s.history.calls(s.related(s.info.Uses[name].Pkg()), name.Name) {
		if len(c.before) != len(call.Args) || len(c.after) != len(params) {
			continue
		}
		lost := slices.DeleteFunc(slices.Clone(ours), func(i int) bool { return slices.Contains(c.after, c.before[i]) })
		if len(lost) == len(ours)-len(theirs) && !slices.ContainsFunc(lost, func(i int) bool {
			return c.before[i] != types.ExprString(call.Args[i]) || !isInert(call.Args[i])
		}) {
			dropped = map[int]bool{}
			for _, i := range lost {
				dropped[i] = true
			}
		}
		added := slices.DeleteFunc(slices.Clone(theirs), func(j int) bool { return slices.Contains(c.before, c.after[j]) })
		if len(ours) > len(theirs) {
			continue
		}
		if len(added) != len(theirs)-len(ours) {
			return nil, nil
		}
		agreed := gained
		gained = map[int]expression{}
		for _, j := range added {
			value, ok := s.constant(c.after[j], c.imports, call.Pos())
			if gained[j] = value; !ok || agreed != nil && agreed[j].code != value.code {
				return nil, nil
			}
		}
	}
	return dropped, gained
}

// isInert reports whether x is a literal or a name, so that nothing happens when it is evaluated.
func isInert(x ast.Expr) bool {
	switch x := x.(type) {
	case *ast.SelectorExpr:
		return isInert(x.X)
	case *ast.Ident, *ast.BasicLit:
		return true
	}
	return false
}

// constant takes upstream's expression to a place, if it is one that means the same everywhere.
func (s *site) constant(code string, imports []merge.Import, pos token.Pos) (expression, bool) {
	x, _ := parser.ParseExpr(code) // nil is none of the cases
	switch x := x.(type) {
	case *ast.BasicLit:
		return expression{code: code}, true
	case *ast.Ident:
		object := s.lookup(code, pos)
		_, isConst := object.(*types.Const)
		_, isNil := object.(*types.Nil)
		return expression{code: code}, isNil || isConst && (object.Parent() == types.Universe || object.Parent() == s.pkg.Scope())
	case *ast.SelectorExpr:
		for _, i := range imports {
			if slices.Contains(i.Names(), types.ExprString(x.X)) {
				if pkg := s.onTarget(i.Path); pkg != nil {
					if _, ok := pkg.Scope().Lookup(x.Sel.Name).(*types.Const); ok {
						return s.qualify(pkg, x.Sel.Name, pos)
					}
				}
			}
		}
	}
	return expression{}, false
}

// related lists the directories in which upstream's changes say something about a member of pkg.
func (d *document) related(pkg *types.Package) []string {
	if pkg != nil {
		if dir, ok := d.module.dirOf(pkg.Path()); ok && dir != d.dir() {
			return []string{d.dir(), dir}
		}
	}
	return []string{d.dir()}
}
