package merge

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"sync"
)

// readings are the parsed forms of one text. The merge and each of its checks
// read the same few texts, so each form is made once.
type readings struct {
	tree func() (*ast.File, error)
	file func() (*file, error)
}

// read holds readings by their text, until a port ends.
var read sync.Map

// readDeclarations holds, by its text, a function that reads a top-level declaration once. The versions of a file share most of them.
var readDeclarations sync.Map

func forgetReadings() {
	read.Clear()
	readDeclarations.Clear()
}

func parsed(src string) *readings {
	if r, known := read.Load(src); known {
		return r.(*readings)
	}
	r, _ := read.LoadOrStore(src, &readings{
		tree: sync.OnceValues(func() (*ast.File, error) { return parser.ParseFile(token.NewFileSet(), "", src, 0) }),
		file: sync.OnceValues(func() (*file, error) { return readFile(src) }),
	})
	return r.(*readings)
}

func parseFile(src string) (*file, error) { return parsed(src).file() }

// parseFiles parses the three versions of a file side by side.
func parseFiles(base, ours, theirs string) (b, o, t *file, err error) {
	var errs [3]error
	var all sync.WaitGroup
	all.Go(func() { b, errs[0] = parseFile(base) })
	all.Go(func() { o, errs[1] = parseFile(ours) })
	t, errs[2] = parseFile(theirs)
	all.Wait()
	return b, o, t, errors.Join(errs[:]...)
}

// parseTree returns as much of the file as parses.
func parseTree(src string) *ast.File {
	tree, _ := parsed(src).tree()
	return tree
}

// parses reports whether all of the texts are Go files.
func parses(texts ...string) bool {
	for _, src := range texts {
		if _, err := parsed(src).tree(); err != nil {
			return false
		}
	}
	return true
}

// declarationOf returns the node that declares a name within its own file, or nil.
// The parser cannot tell a struct literal's key from a variable, so do not ask about keys.
func declarationOf(name *ast.Ident) any {
	if name.Obj == nil {
		return nil
	}
	return name.Obj.Decl
}

// freeNames lists the uses of names that the file does not declare: packages,
// built-in names, and what other files declare.
func freeNames(tree *ast.File) []*ast.Ident {
	return tree.Unresolved //nolint:staticcheck // go/types would need every imported package
}

// selectorsOnFreeNames lists the expressions x.y in which x may be a package.
func selectorsOnFreeNames(tree *ast.File) []*ast.SelectorExpr {
	var all []*ast.SelectorExpr
	for n := range ast.Preorder(tree) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && declarationOf(name) == nil {
				all = append(all, selector)
			}
		}
	}
	return all
}

func qualifier(selector *ast.SelectorExpr) *ast.Ident { return selector.X.(*ast.Ident) }
