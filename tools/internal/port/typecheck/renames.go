package typecheck

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// use is a name on an added line.
type use struct {
	*document
	node ast.Expr
	symbol
	inferred string         // type arguments that are not written out
	object   types.Object   // nil if the target lacks it
	owner    *types.Package // where it is, or would be, declared
}

// families renames as upstream did, all the uses of one package's members at once:
// a type and its constructor must change together. Each family is tried on the
// whole change, then on one directory, then on one line with an error.
func (r *repairer) families(s *state, sites []*site) []rewrite {
	whole, byDir, byLine := map[string]rewrite{}, map[string]rewrite{}, map[string]rewrite{}
	wanted := map[string]bool{}
	for _, d := range r.documents(s) {
		for _, u := range d.uses() {
			w, ok := u.rename()
			if !ok {
				continue
			}
			family := cmp.Or(u.pkg, "."+u.symbol.name)
			whole[family], byDir[family+" "+d.dir()] = join(whole[family], w), join(byDir[family+" "+d.dir()], w)
			for _, at := range sites {
				wanted[family] = wanted[family] || at.dir() == d.dir()
				if at.File == d.name && at.Line == r.files.PositionFor(u.node.Pos(), false).Line {
					id := family + " " + at.File + at.Message
					byLine[id] = join(byLine[id], w)
					break
				}
			}
		}
	}
	var all []rewrite
	for _, group := range []map[string]rewrite{whole, byDir, byLine} {
		for _, id := range slices.Sorted(maps.Keys(group)) {
			if family, _, _ := strings.Cut(id, " "); wanted[family] {
				all = append(all, group[id])
			}
		}
	}
	return all
}

func join(a, b rewrite) rewrite {
	a.edits, a.needs = append(a.edits, b.edits...), append(a.needs, b.needs...)
	for _, n := range b.notes {
		if !slices.Contains(a.notes, n) {
			a.notes = append(a.notes, n)
		}
	}
	return a
}

// uses lists the members of other packages, and the names that the target lacks.
func (d *document) uses() []use {
	var all []use
	ast.PreorderStack(d.file, nil, func(n ast.Node, stack []ast.Node) bool {
		name, ok := n.(*ast.Ident)
		if !ok || !d.adds(name) {
			return true
		}
		u := use{document: d, node: name, symbol: symbol{name: name.Name}, object: d.info.Uses[name], owner: d.pkg}
		switch parent := stack[len(stack)-1].(type) {
		case *ast.SelectorExpr:
			if parent.Sel != name {
				break
			}
			if u.owner = d.packageOf(parent.X); u.owner == nil {
				u.owner = declarer(d.info.TypeOf(parent.X))
				break
			}
			u.node, u.pkg, u.object = parent, u.owner.Path(), u.owner.Scope().Lookup(name.Name)
			if index, ok := stack[len(stack)-2].(*ast.IndexExpr); ok && index.X == parent {
				u.node, u.instance = index, "["+types.ExprString(index.Index)+"]"
			} else if args := d.info.Instances[name].TypeArgs; args.Len() == 1 {
				u.inferred = "[" + types.TypeString(args.At(0), (*types.Package).Name) + "]"
			}
		case *ast.KeyValueExpr:
			if literal, ok := stack[len(stack)-2].(*ast.CompositeLit); ok && parent.Key == name {
				u.owner = declarer(d.info.TypeOf(literal))
			}
		}
		if u.pkg != "" || u.owner != nil && slices.ContainsFunc(d.state.errors, func(e typeError) bool { return e.pos == name.Pos() && e.Symbol != "" }) {
			all = append(all, u)
		}
		return true
	})
	return all
}

// declarer is the package of a named type or a pointer to one, or nil.
func declarer(t types.Type) *types.Package {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj().Pkg()
	}
	return nil
}

// rename follows upstream, if it left one successor that means the same.
func (u use) rename() (rewrite, bool) {
	home, inModule := u.module.dirOf(u.owner.Path())
	successors := map[symbol]bool{}
	for _, dir := range slices.Concat(u.related(u.owner), u.dirs) {
		replaced := u.history.replacements(dir)
		maps.Copy(successors, replaced[u.symbol])
		if u.inferred != "" {
			maps.Copy(successors, replaced[symbol{u.pkg, u.symbol.name, u.inferred}])
		}
		if u.pkg != "" && dir == home {
			for bare := range replaced[symbol{name: u.symbol.name}] {
				successors[symbol{cmp.Or(bare.pkg, u.pkg), bare.name, bare.instance}] = true
			}
		}
	}
	var found []expression
	for next := range successors {
		if next.pkg == "" {
			if u.pkg == "" && inModule && u.history.isRenamed(home, u.symbol.name, next.name) {
				found = append(found, expression{code: next.name})
			}
			continue
		}
		pkg := u.onTarget(next.pkg)
		if pkg == nil || pkg.Scope().Lookup(next.name) == nil {
			continue
		}
		successor := pkg.Scope().Lookup(next.name)
		var same bool
		switch {
		case u.object != nil:
			same = equivalent(instantiate(u.object, u.instance+u.inferred), instantiate(successor, next.instance))
		case next.name == u.symbol.name: // it has moved
			same = true
		case inModule:
			same = next.pkg == u.pkg && u.history.isRenamed(home, u.symbol.name, next.name)
		default: // the dependency's declarations are not at hand, so only for a generic and its forerunner
			same = next.pkg == u.pkg && (u.instance == "") != (next.instance == "")
		}
		if e, ok := u.qualify(pkg, next.name+next.instance, u.node.Pos()); ok && same {
			found = append(found, e)
		}
	}
	// Where upstream left type arguments to inference in one place, prefer them written out.
	slices.SortFunc(found, func(a, b expression) int { return len(b.code) - len(a.code) })
	if len(found) == 0 || slices.ContainsFunc(found[1:], func(e expression) bool { return !strings.HasPrefix(found[0].code, e.code+"[") }) {
		return rewrite{}, false
	}
	return u.replace(RuleRenamed, u.node, found[0]), true
}

// instantiate is the type of a type or function with one predeclared type argument or none. It is nil for anything else.
func instantiate(object types.Object, instance string) types.Type {
	switch object.(type) {
	case *types.TypeName, *types.Func:
	default:
		return nil
	}
	if instance == "" {
		return object.Type()
	}
	generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList })
	argument := types.Universe.Lookup(strings.Trim(instance, "[]"))
	if !ok || argument == nil || generic.TypeParams().Len() != 1 {
		return nil
	}
	t, _ := types.Instantiate(nil, object.Type(), []types.Type{argument.Type()}, true) // nil if it does not fit
	return t
}

// equivalent reports whether two types are a generic's instance and a type of the
// same structure, or two functions make such types from the same arguments. When
// the target has both, that is the one substitution that keeps the meaning.
func equivalent(a, b types.Type) bool {
	switch a := a.(type) {
	case *types.Named:
		b, ok := b.(*types.Named)
		return ok && a.TypeArgs().Len()+b.TypeArgs().Len() == 1 && types.Identical(a.Underlying(), b.Underlying())
	case *types.Signature:
		b, ok := b.(*types.Signature)
		return ok && types.Identical(a.Params(), b.Params()) && a.Results().Len() == 1 && b.Results().Len() == 1 &&
			equivalent(a.Results().At(0).Type(), b.Results().At(0).Type())
	}
	return false
}
