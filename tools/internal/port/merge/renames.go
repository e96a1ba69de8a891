package merge

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// followNames gives base and ours the names that the target has for the same
// imports, receivers and parameters. Such a rename changes no meaning, so it should
// cause no conflict, and our new lines need the new names.
func (p *porter) followNames(name, base, ours, theirs string) (newBase, newOurs string) {
	if !parses(base, ours, theirs) {
		return base, ours
	}
	texts := [2]string{base, ours}
	var edits [2][]textEdit
	add := func(old, now string, found [2][]textEdit) {
		for side := range edits {
			edits[side] = append(edits[side], found[side]...)
		}
		if old != now && changesLineWith(base, ours, found) {
			p.note(name, Note{Rule: RuleRenamed, Detail: old + " is " + now})
		}
	}
	renameImports(texts, theirs, add)
	renameParameters(texts, theirs, add)
	return applyEdits(base, edits[0]), applyEdits(ours, edits[1])
}

type textEdit struct {
	from, to int
	text     string
}

func replacing(n ast.Node, text string) textEdit {
	return textEdit{offset(n.Pos()), offset(n.End()), text}
}

func applyEdits(src string, edits []textEdit) string {
	slices.SortFunc(edits, func(a, b textEdit) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(src[done:e.from] + e.text)
		done = e.to
	}
	return out.String() + src[done:]
}

// changesLineWith reports whether a rename touches a line that only one of base and ours has.
func changesLineWith(base, ours string, edits [2][]textEdit) bool {
	for side, pair := range [][2]string{{base, ours}, {ours, base}} {
		for _, e := range edits[side] {
			line, _, _ := strings.Cut(pair[0][strings.LastIndexByte(pair[0][:e.from], '\n')+1:], "\n")
			if strings.Count(pair[0], line) != strings.Count(pair[1], line) {
				return true
			}
		}
	}
	return false
}

// onlyImport returns a file's import of a path if it has just one, and the number that it has.
func onlyImport(src, importPath string) (spec *ast.ImportSpec, n int) {
	for _, s := range parseTree(src).Imports {
		if importOf(s).Path == importPath {
			spec, n = s, n+1
		}
	}
	return spec, n
}

func renameImports(texts [2]string, theirs string, add func(old, now string, edits [2][]textEdit)) {
	ourNames, theirNames := importNames(texts[1]), importNames(theirs)
	for _, wanted := range Imports(theirs) {
		mine, n := onlyImport(texts[1], wanted.Path)
		inBase, inBaseCount := onlyImport(texts[0], wanted.Path)
		if _, inTheirs := onlyImport(theirs, wanted.Path); n != 1 || inTheirs != 1 || inBaseCount > 1 || importOf(mine) == wanted || inBase != nil && importOf(inBase) != importOf(mine) {
			continue
		}
		old, now := ourNames[importOf(mine)], theirNames[wanted]
		if old == "" || now == "" || old != now && (mentions(parseTree(texts[0]), now) || mentions(parseTree(texts[1]), now)) {
			continue
		}
		var edits [2][]textEdit
		for side, spec := range []*ast.ImportSpec{inBase, mine} {
			if spec == nil {
				continue
			}
			edits[side] = append(edits[side], replacing(spec, wanted.String()))
			for _, selector := range selectorsOnFreeNames(parseTree(texts[side])) {
				if qualifier(selector).Name == old {
					edits[side] = append(edits[side], replacing(selector.X, now))
				}
			}
		}
		add(old, now, edits)
	}
}

// mentions reports whether a name occurs in a node, other than after a dot.
func mentions(root ast.Node, name string) bool {
	found := false
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			found = found || mentions(n.X, name)
			return false
		case *ast.Ident:
			found = found || n.Name == name
		}
		return !found
	})
	return found
}

// parameter is a function's receiver or one of its parameters.
type parameter struct {
	name  *ast.Ident
	field *ast.Field
}

// soleParameters maps each type that only one parameter has to that parameter.
func soleParameters(f *ast.FuncDecl) map[string]parameter {
	sole := map[string]parameter{}
	for prefix, fields := range map[string]*ast.FieldList{"receiver ": f.Recv, "": f.Type.Params} {
		if fields == nil {
			continue
		}
		for _, field := range fields.List {
			typ := prefix + types.ExprString(field.Type)
			if _, twice := sole[typ]; twice || len(field.Names) != 1 || field.Names[0].Name == "_" {
				sole[typ] = parameter{}
			} else {
				sole[typ] = parameter{field.Names[0], field}
			}
		}
	}
	return sole
}

func functionsOf(src string) map[string]*ast.FuncDecl {
	all := map[string]*ast.FuncDecl{}
	for _, decl := range parseTree(src).Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
			all[keyOf(f, declarations, src)] = f
		}
	}
	delete(all, "")
	return all
}

func renameParameters(texts [2]string, theirs string, add func(old, now string, edits [2][]textEdit)) {
	inBase, inOurs, inTheirs := functionsOf(texts[0]), functionsOf(texts[1]), functionsOf(theirs)
	for _, key := range slices.Sorted(maps.Keys(inBase)) {
		functions := [2]*ast.FuncDecl{inBase[key], inOurs[key]}
		if functions[1] == nil || inTheirs[key] == nil {
			continue
		}
		before, mine, after := soleParameters(functions[0]), soleParameters(functions[1]), soleParameters(inTheirs[key])
		for _, typ := range slices.Sorted(maps.Keys(before)) {
			old, now := before[typ].name, after[typ].name
			if old == nil || now == nil || old.Name == now.Name || mine[typ].name == nil || mine[typ].name.Name != old.Name || mentions(inTheirs[key].Body, old.Name) {
				continue
			}
			inOld, oldOK := renameIn(functions[0], before[typ], now.Name)
			inMine, mineOK := renameIn(functions[1], mine[typ], now.Name)
			if oldOK && mineOK {
				add(old.Name, now.Name, [2][]textEdit{inOld, inMine})
			}
		}
	}
}

// renameIn renames a parameter throughout its function, unless the new name is taken or a use is unclear.
func renameIn(f *ast.FuncDecl, param parameter, now string) (edits []textEdit, ok bool) {
	if mentions(f.Body, now) {
		return nil, false
	}
	for n := range ast.Preorder(f) {
		switch n := n.(type) {
		case *ast.KeyValueExpr: // a field or the parameter: only its type would tell
			if key, isName := n.Key.(*ast.Ident); isName && key.Name == param.name.Name {
				return nil, false
			}
		case *ast.Field:
			if slices.ContainsFunc(n.Names, func(name *ast.Ident) bool { return name.Name == now }) {
				return nil, false
			}
		case *ast.Ident:
			if n == param.name || n.Name == param.name.Name && declarationOf(n) == any(param.field) {
				edits = append(edits, replacing(n, now))
			}
		}
	}
	return edits, true
}
