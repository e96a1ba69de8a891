package unit

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// ProofFiles are the files with which one fix proves itself in one package.
type ProofFiles struct {
	files          map[string]*patch.File
	declared, used map[string]bool
	affectOthers   bool
}

// ReadProofFiles takes them from a tree that has the fix.
func ReadProofFiles(withFix *patch.Tree, e *series.Entry, dir string) (ProofFiles, error) {
	p := ProofFiles{files: map[string]*patch.File{}, declared: map[string]bool{}, used: map[string]bool{}}
	var receivers []string
	for _, name := range e.ProofFiles(dir) {
		f, err := withFix.Read(name)
		if err != nil {
			return p, err
		}
		p.files[name] = f
		parsed, err := parser.ParseFile(token.NewFileSet(), name, f.Bytes(), parser.SkipObjectResolution)
		if err != nil { // the compiler reports it
			p.affectOthers = true
			continue
		}
		receivers = append(receivers, p.noteDeclarations(parsed)...)
		ast.Inspect(parsed, p.noteUse)
	}
	// A method on one of the package's types can change which interfaces that type has.
	foreign := slices.ContainsFunc(receivers, func(name string) bool { return !p.declared[name] })
	p.affectOthers = p.affectOthers || foreign || p.declared["init"] || p.declared["TestMain"]
	return p, nil
}

// noteDeclarations returns the types on which the file declares methods.
func (p *ProofFiles) noteDeclarations(file *ast.File) (receivers []string) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv.NumFields() == 0 {
				p.declared[decl.Name.Name] = true
			} else {
				receivers = append(receivers, strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*"))
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.ImportSpec:
					p.affectOthers = p.affectOthers || spec.Name != nil && spec.Name.Name == "_"
				case *ast.TypeSpec:
					p.declared[spec.Name.Name] = true
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						p.declared[name.Name] = true
						// Without a type, a blank variable is there for the effect of its value.
						p.affectOthers = p.affectOthers || name.Name == "_" && spec.Type == nil
					}
				}
			}
		}
	}
	return receivers
}

func (p *ProofFiles) noteUse(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.SelectorExpr: // what follows the dot is not a name of this package
		ast.Inspect(node.X, p.noteUse)
		return false
	case *ast.Ident:
		p.used[node.Name] = node.Name != "_"
	}
	return true
}

// AddTo returns a copy of tree with the files in it.
func (p ProofFiles) AddTo(tree *patch.Tree) *patch.Tree {
	tree = tree.Clone()
	for name, f := range p.files {
		tree.Set(name, f)
	}
	return tree
}

// AffectOtherTests reports whether the files have code that takes effect whichever test runs.
func (p ProofFiles) AffectOtherTests() bool { return p.affectOthers }

// Need reports whether the files or their test may use something that only other declares.
func (p ProofFiles) Need(other ProofFiles, test string) bool {
	for name := range other.declared {
		if (p.used[name] || name == test) && !p.declared[name] {
			return true
		}
	}
	return false
}
