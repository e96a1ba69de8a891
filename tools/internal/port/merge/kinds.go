package merge

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// listKind says what a list's order and separators mean.
type listKind int

const (
	statements listKind = iota // also the cases of a switch that tries them in turn
	sequence                   // constants that iota numbers
	arguments                  // also the values of a struct literal with no field names
	parameters
	declarations // from here on, order has no meaning that a merge could spoil
	imports
	members // fields, methods, grouped declarations, cases
	keyed   // elements with a key
	rows    // elements of a slice or array
)

func (k listKind) ordered() bool { return k < declarations }

// wraps reports whether an item can be put inside a new one: a statement in a block, an argument in a call.
func (k listKind) wraps() bool { return k == statements || k == arguments }

func (k listKind) commas() bool { return k == arguments || k == parameters || k == keyed || k == rows }

func nodes[T ast.Node](typed []T) []ast.Node {
	var all []ast.Node
	for _, n := range typed {
		if _, empty := ast.Node(n).(*ast.EmptyStmt); !empty {
			all = append(all, n)
		}
	}
	return all
}

func findLists(decl ast.Node) map[int]span {
	spans := map[int]span{}
	add := func(open, end token.Pos, kind listKind, items []ast.Node) {
		if _, known := spans[offset(open)+1]; !known && open.IsValid() { // a parent knows better
			spans[offset(open)+1] = span{kind: kind, end: offset(end), nodes: items}
		}
	}
	block := func(b *ast.BlockStmt, kind listKind) { add(b.Lbrace, b.Rbrace, kind, nodes(b.List)) }
	ast.Inspect(decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStmt:
			block(n, statements)
		case *ast.SelectStmt:
			block(n.Body, members)
		case *ast.SwitchStmt:
			if n.Tag != nil && !fallsThrough(n.Body) {
				block(n.Body, members)
			}
		case *ast.CaseClause:
			add(n.Colon, n.End(), statements, nodes(n.Body))
		case *ast.CommClause:
			add(n.Colon, n.End(), statements, nodes(n.Body))
		case *ast.StructType:
			add(n.Fields.Opening, n.Fields.Closing, members, nodes(n.Fields.List))
		case *ast.InterfaceType:
			add(n.Methods.Opening, n.Methods.Closing, members, nodes(n.Methods.List))
		case *ast.FieldList:
			add(n.Opening, n.Closing, parameters, nodes(n.List))
		case *ast.CallExpr:
			s := span{kind: arguments, end: offset(n.Rparen), nodes: nodes(n.Args)}
			if n.Ellipsis.IsValid() {
				s.lastEnd = offset(n.Ellipsis) + len("...")
			}
			spans[offset(n.Lparen)+1] = s
		case *ast.CompositeLit:
			add(n.Lbrace, n.Rbrace, literalKind(n), nodes(n.Elts))
		case *ast.GenDecl:
			add(n.Lparen, n.Rparen, groupKind(n), nodes(n.Specs))
		}
		return true
	})
	return spans
}

func fallsThrough(body *ast.BlockStmt) bool {
	for n := range ast.Preorder(body) {
		if branch, ok := n.(*ast.BranchStmt); ok && branch.Tok == token.FALLTHROUGH {
			return true
		}
	}
	return false
}

func literalKind(literal *ast.CompositeLit) listKind {
	if _, isSlice := literal.Type.(*ast.ArrayType); isSlice {
		return rows
	}
	if len(literal.Elts) == 0 {
		return keyed
	}
	if _, hasKey := literal.Elts[0].(*ast.KeyValueExpr); hasKey {
		return keyed
	}
	return arguments
}

func groupKind(decl *ast.GenDecl) listKind {
	if decl.Tok == token.IMPORT {
		return imports
	}
	for n := range ast.Preorder(decl) {
		if name, ok := n.(*ast.Ident); ok && name.Name == "iota" {
			return sequence
		}
	}
	return members
}

// keyOf is the name by which an item is known in its list, or "".
func keyOf(n ast.Node, kind listKind, src string) string {
	text := func(n ast.Node) string { return squeeze(src[offset(n.Pos()):offset(n.End())]) }
	switch n := n.(type) {
	case *ast.FuncDecl:
		if n.Recv != nil && len(n.Recv.List) == 1 {
			return "func " + strings.TrimPrefix(text(n.Recv.List[0].Type), "*") + "." + n.Name.Name
		}
		if n.Name.Name != "init" {
			return "func " + n.Name.Name
		}
	case *ast.GenDecl:
		if !n.Lparen.IsValid() && n.Tok != token.IMPORT {
			if name := keyOf(n.Specs[0], kind, src); name != "" {
				return n.Tok.String() + " " + name
			}
		}
	case *ast.TypeSpec:
		return n.Name.Name
	case *ast.ValueSpec:
		return strings.TrimPrefix(n.Names[0].Name, "_")
	case *ast.ImportSpec:
		return text(n)
	case *ast.Field:
		if len(n.Names) > 0 {
			return strings.TrimPrefix(n.Names[0].Name, "_")
		}
		if kind == members {
			return text(n.Type)
		}
	case *ast.KeyValueExpr:
		return text(n.Key)
	case *ast.CaseClause:
		return squeeze(src[offset(n.Pos()):offset(n.Colon)])
	case *ast.CommClause:
		return squeeze(src[offset(n.Pos()):offset(n.Colon)])
	case *ast.CompositeLit:
		if kind == rows {
			return describes(n)
		}
	}
	return ""
}

// nameOf is the one name that a statement defines, or the description of a test, or "".
func nameOf(n ast.Node) string {
	switch n := n.(type) {
	case *ast.AssignStmt, *ast.DeclStmt:
		// These two say nothing about the statement that defines them.
		if names := introduces(n); len(names) == 1 && names[0] != "err" && names[0] != "ok" {
			return names[0]
		}
	case *ast.ExprStmt:
		return nameOf(n.X)
	case *ast.GenDecl: // var _ = Describe("...", func() {})
		if len(n.Specs) == 1 {
			if spec, ok := n.Specs[0].(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				return nameOf(spec.Values[0])
			}
		}
	case *ast.CallExpr:
		hasBody := slices.ContainsFunc(n.Args, func(arg ast.Expr) bool { _, is := arg.(*ast.FuncLit); return is })
		if hasBody || len(n.Args) > 0 && isSpec(n) {
			if literal, ok := n.Args[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				return literal.Value
			}
		}
	}
	return ""
}

var specNode = regexp.MustCompile(`^(ginkgo\.)?(It|Specify|Context|When|Describe|DescribeTable|Entry)$`)

// isSpec reports whether a node declares a Ginkgo test, which does not run where it stands.
func isSpec(n ast.Node) bool {
	if statement, ok := n.(*ast.ExprStmt); ok {
		n = statement.X
	}
	call, ok := n.(*ast.CallExpr)
	return ok && specNode.MatchString(types.ExprString(call.Fun))
}

// describes is the string that opens a table's row, by which the row goes, or "".
func describes(row *ast.CompositeLit) string {
	if len(row.Elts) == 0 {
		return ""
	}
	first := row.Elts[0]
	if pair, ok := first.(*ast.KeyValueExpr); ok {
		first = pair.Value
	}
	if literal, ok := first.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		return literal.Value
	}
	return ""
}

func hasCondition(it *item) bool {
	switch it.node.(type) {
	case *ast.IfStmt, *ast.ForStmt:
		return true
	}
	return false
}

// inert reports whether a statement only names constants or functions, or declares
// a test, so that no other statement can tell whether it runs before or after it.
func inert(it *item) bool {
	var values []ast.Expr
	switch n := it.node.(type) {
	case nil:
	case *ast.AssignStmt:
		if values = n.Rhs; n.Tok != token.DEFINE || len(n.Lhs) != 1 { // with several, := may assign
			return false
		}
	case *ast.DeclStmt:
		for inner := range ast.Preorder(n) {
			if spec, ok := inner.(*ast.ValueSpec); ok {
				values = append(values, spec.Values...)
			}
		}
	default:
		return isSpec(n)
	}
	return !slices.ContainsFunc(values, func(value ast.Expr) bool {
		name, isName := value.(*ast.Ident)
		_, isLiteral := value.(*ast.BasicLit)
		_, isFunc := value.(*ast.FuncLit)
		return !isLiteral && !isFunc && (!isName || name.Name != "true" && name.Name != "false" && name.Name != "nil")
	})
}

// declared lists the names that a statement introduces into its block.
func declared(it *item) []string {
	if assign, ok := it.node.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
		return assigned(it)
	}
	return introduces(it.node)
}

// assigned lists the variables and fields on the left of an assignment.
func assigned(it *item) []string {
	var names []string
	if assign, ok := it.node.(*ast.AssignStmt); ok {
		for _, left := range assign.Lhs {
			names = append(names, word.FindAllString(types.ExprString(left), -1)...)
		}
	}
	return names
}
