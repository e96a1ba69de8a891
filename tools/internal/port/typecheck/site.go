package typecheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

// document is a type-checked file that the change touches.
type document struct {
	*repairer
	*report
	state      *state
	name, text string
	file       *ast.File
	added      []bool // by line, from 0
}

// site is an error in a document.
type site struct {
	*document
	typeError
	nodes []ast.Node // those around it, innermost first
}

func (r *repairer) document(s *state, name string) *document {
	d := &document{repairer: r, report: s.reportOf(name), state: s, name: name, text: r.read(s.tree, name)}
	if d.report != nil {
		d.file = d.syntax[name]
	}
	lines := linediff.Split(d.text)
	d.added = make([]bool, len(lines)+1)
	// A line that gofmt has only realigned is still upstream's.
	for _, e := range linediff.Diff(unspaced(linediff.Split(r.read(r.Target, name))), unspaced(lines)) {
		for i := e.B0; i < e.B1; i++ {
			d.added[i] = true
		}
	}
	return d
}

func unspaced(lines []string) []string {
	bare := make([]string, len(lines))
	for i, line := range lines {
		bare[i] = strings.Join(strings.Fields(line), " ")
	}
	return bare
}

// documents lists the changed files that are part of the build.
func (r *repairer) documents(s *state) []*document {
	var all []*document
	for _, name := range r.names {
		if s.reportOf(name) != nil {
			all = append(all, r.document(s, name))
		}
	}
	return all
}

func (r *repairer) sites(s *state) []*site {
	var all []*site
	for _, d := range r.documents(s) {
		for _, e := range s.errors {
			if e.File == d.name && e.in == d.report && e.pos.IsValid() {
				nodes, _ := astutil.PathEnclosingInterval(d.file, e.pos, e.pos+1)
				all = append(all, &site{d, e, nodes})
			}
		}
	}
	return all
}

func (d *document) offset(pos token.Pos) int { return int(pos - d.file.FileStart) }

func (d *document) code(n ast.Node) string { return d.text[d.offset(n.Pos()):d.offset(n.End())] }

// isAdded reports whether all these bytes are on lines that the change adds.
func (d *document) isAdded(from, to int) bool {
	first := strings.Count(d.text[:from], "\n")
	return !slices.Contains(d.added[first:first+strings.Count(d.text[from:max(from, to-1)], "\n")+1], false)
}

func (d *document) adds(n ast.Node) bool {
	return d.isAdded(d.offset(n.Pos()), d.offset(n.Pos())+1)
}

func (d *document) edit(from, to token.Pos, text string) edit {
	return edit{d.name, d.offset(from), d.offset(to), text}
}

// replace is the rewrite of one node.
func (d *document) replace(rule string, n ast.Node, with expression) rewrite {
	return rewrite{[]merge.Note{note(rule, d.name, d.code(n), with.code)}, []edit{d.edit(n.Pos(), n.End(), with.code)}, with.needs}
}

// expression is code with the imports that it needs.
type expression struct {
	code  string
	needs []need
}

// lookup is what a name means at a place, or nil.
func (d *document) lookup(name string, pos token.Pos) types.Object {
	_, object := d.pkg.Scope().Innermost(pos).LookupParent(name, pos)
	return object
}

// qualify names a package's member at a place, unless the package's name means something else there.
func (d *document) qualify(pkg *types.Package, member string, pos token.Pos) (expression, bool) {
	if pkg.Path() == d.pkg.Path() {
		return expression{code: member}, d.lookup(member, pos) == d.pkg.Scope().Lookup(member)
	}
	wanted := merge.Import{Path: pkg.Path()}
	for _, i := range merge.Imports(d.text) {
		if i.Path == pkg.Path() {
			wanted = i
		}
	}
	name := wanted.Name
	if name == "" {
		name = pkg.Name()
	}
	known := d.lookup(name, pos)
	imported, _ := known.(*types.PkgName)
	free := known == nil || imported != nil && imported.Imported().Path() == pkg.Path()
	return expression{name + "." + member, []need{{file: d.name, Import: wanted}}}, free && token.IsIdentifier(name) && name != "_"
}

// packageOf is the package that a qualifier names, or nil.
func (d *document) packageOf(x ast.Expr) *types.Package {
	if name, ok := x.(*ast.Ident); ok {
		if imported, ok := d.info.Uses[name].(*types.PkgName); ok {
			return imported.Imported()
		}
	}
	return nil
}

// onTarget loads a package as the target has it, or returns nil.
func (d *document) onTarget(importPath string) *types.Package {
	pkg, err := d.declarations(d.ctx, d.state.tree, importPath)
	d.fail(err)
	return pkg
}

func (d *document) dir() string { return path.Dir(d.name) }

func importOf(spec *ast.ImportSpec) merge.Import {
	var i merge.Import
	i.Path, _ = strconv.Unquote(spec.Path.Value) // it has been parsed
	if spec.Name != nil {
		i.Name = spec.Name.Name
	}
	return i
}

// enclosing is the innermost node of a kind around the error, or nil.
func enclosing[N ast.Node](s *site) (none N) {
	for _, n := range s.nodes {
		if found, ok := n.(N); ok {
			return found
		}
	}
	return none
}

// lastName is the name that an expression such as a.b.c ends in, or nil.
func lastName(x ast.Expr) *ast.Ident {
	switch x := x.(type) {
	case *ast.Ident:
		return x
	case *ast.SelectorExpr:
		return x.Sel
	case *ast.StarExpr:
		return lastName(x.X)
	case *ast.IndexExpr:
		return lastName(x.X)
	case *ast.IndexListExpr:
		return lastName(x.X)
	}
	return nil
}

// functionName tells apart the functions and methods of a package.
func functionName(f *ast.FuncDecl) string {
	if f.Recv != nil && len(f.Recv.List) > 0 {
		return lastName(f.Recv.List[0].Type).String() + "." + f.Name.Name
	}
	return f.Name.Name
}
