package typecheck

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

// history is how upstream changed between the source and the target.
type history struct {
	*repairer
	files    map[string][]filePair   // by directory
	replaced map[string]replacements // by directory
}

// filePair is a file on both bases. Where it is absent it is empty.
type filePair struct{ source, target version }

type version struct {
	text    string
	syntax  *ast.File
	imports []merge.Import
}

func (h *history) pairs(dir string) []filePair {
	if pairs, ok := h.files[dir]; ok {
		return pairs
	}
	names := map[string]bool{}
	for _, tree := range []*patch.Tree{h.Source, h.Target} {
		found, err := filesIn(tree, dir)
		h.fail(err)
		for _, name := range found {
			names[name] = true
		}
	}
	parse := func(text string) version {
		syntax, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution) // whatever parses will do
		return version{text, syntax, merge.Imports(text)}
	}
	var pairs []filePair
	for _, name := range slices.Sorted(maps.Keys(names)) {
		pairs = append(pairs, filePair{parse(h.read(h.Source, name)), parse(h.read(h.Target, name))})
	}
	h.files[dir] = pairs
	return pairs
}

func (v version) functions() map[string]*ast.FuncDecl {
	all := map[string]*ast.FuncDecl{}
	for _, decl := range v.syntax.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok {
			all[functionName(f)] = f
		}
	}
	return all
}

// sourceFunction is a function as the source has it, with its file's imports.
func (h *history) sourceFunction(dir, name string) (*ast.FuncDecl, []merge.Import) {
	for _, pair := range h.pairs(dir) {
		if f := pair.source.functions()[name]; f != nil {
			return f, pair.source.imports
		}
	}
	return nil, nil
}

// callPair is the arguments of one of upstream's calls on both bases.
type callPair struct {
	caller, callee string
	before, after  []string
	imports        []merge.Import // of the target's file
}

// calls pairs the calls of a name, in the functions that make as many on both bases.
func (h *history) calls(dirs []string, callee string) []callPair {
	in := func(f *ast.FuncDecl) (calls []*ast.CallExpr) {
		for n := range ast.Preorder(f) {
			if call, ok := n.(*ast.CallExpr); ok && lastName(call.Fun).String() == callee {
				calls = append(calls, call)
			}
		}
		return calls
	}
	alike := func(a, b *ast.CallExpr) bool { return types.ExprString(a) == types.ExprString(b) }
	var all []callPair
	for _, dir := range dirs {
		for _, pair := range h.pairs(dir) {
			targets := pair.target.functions()
			for _, decl := range pair.source.syntax.Decls {
				f, ok := decl.(*ast.FuncDecl)
				if !ok || targets[functionName(f)] == nil {
					continue
				}
				before, after := in(f), in(targets[functionName(f)])
				if len(before) != len(after) { // it does not matter how often one call is repeated
					if before, after = slices.CompactFunc(before, alike), slices.CompactFunc(after, alike); len(before) != 1 || len(after) != 1 {
						continue
					}
				}
				for i := range before {
					all = append(all, callPair{functionName(f), types.ExprString(before[i].Fun), argumentsOf(before[i]), argumentsOf(after[i]), pair.target.imports})
				}
			}
		}
	}
	return all
}

func argumentsOf(call *ast.CallExpr) (args []string) {
	for _, arg := range call.Args {
		args = append(args, types.ExprString(arg))
	}
	return args
}
