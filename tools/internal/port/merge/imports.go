package merge

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Import is one import of a Go file.
type Import struct {
	Name string // empty unless it is written out
	Path string
}

func (i Import) String() string { return strings.TrimSpace(i.Name + " " + strconv.Quote(i.Path)) }

var majorVersion = regexp.MustCompile(`^v\d+$`)

// Names lists what the file may call the package. A last element such as v2 is
// the package's name in some paths and its module's version in others.
func (i Import) Names() []string {
	if i.Name != "" {
		return []string{i.Name}
	}
	names := []string{path.Base(i.Path)}
	if majorVersion.MatchString(names[0]) {
		names = append(names, path.Base(path.Dir(i.Path)))
	}
	return names
}

func (i Import) sharesName(other Import) bool {
	return slices.ContainsFunc(i.Names(), func(name string) bool {
		return slices.Contains(other.Names(), name) && (!majorVersion.MatchString(name) || i.Name != "" || other.Name != "" || path.Base(path.Dir(i.Path)) == path.Base(path.Dir(other.Path)))
	})
}

func parseImports(src string) *ast.File {
	tree, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.ImportsOnly|parser.SkipObjectResolution) // whatever parses will do
	return tree
}

func importOf(spec *ast.ImportSpec) Import {
	var i Import
	i.Path, _ = strconv.Unquote(spec.Path.Value)
	if spec.Name != nil {
		i.Name = spec.Name.Name
	}
	return i
}

// Imports lists a file's imports.
func Imports(src string) []Import {
	var all []Import
	for _, spec := range parseImports(src).Imports {
		all = append(all, importOf(spec))
	}
	return all
}

// AddImport puts an import beside the one whose path is most like it. Gofmt sorts it in.
func AddImport(src string, added Import) string {
	tree := parseImports(src)
	at, closest := offset(tree.Name.End()), -1
	text := "\n\nimport " + added.String()
	isStandard := func(p string) bool { return !strings.Contains(strings.Split(p, "/")[0], ".") }
	for _, decl := range tree.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || !group.Lparen.IsValid() {
			continue
		}
		for _, spec := range group.Specs {
			other, closeness := importOf(spec.(*ast.ImportSpec)).Path, 0
			for closeness < min(len(other), len(added.Path)) && other[closeness] == added.Path[closeness] {
				closeness++
			}
			if isStandard(other) == isStandard(added.Path) {
				closeness += len(added.Path)
			}
			if end := offset(spec.End()); closeness > closest && strings.Contains(src[end:offset(group.Rparen)], "\n") {
				at, closest, text = end+strings.IndexByte(src[end:], '\n'), closeness, "\n\t"+added.String()
			}
		}
	}
	return src[:at] + text + src[at:]
}

// ReplaceImport puts one import in the place of another, or for a zero one removes it.
func ReplaceImport(src string, old, replacement Import) string {
	for _, decl := range parseImports(src).Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			if importOf(spec.(*ast.ImportSpec)) != old {
				continue
			}
			from, to := offset(spec.Pos()), offset(spec.End())
			if replacement.Path != "" {
				return src[:from] + replacement.String() + src[to:]
			}
			if len(group.Specs) == 1 {
				from, to = offset(group.Pos()), offset(group.End())
			}
			return strings.TrimSuffix(strings.TrimRight(src[:from], " \t"), "\n") + src[to:]
		}
	}
	return src
}

// qualifiers lists the names that stand before a dot, or is nil if the file does not parse.
func qualifiers(src string) map[string]bool {
	tree, err := parsed(src).tree()
	if err != nil {
		return nil
	}
	names := map[string]bool{}
	for n := range ast.Preorder(tree) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				names[name.Name] = true
			}
		}
	}
	return names
}

func (i Import) usedIn(names map[string]bool) bool {
	return slices.ContainsFunc(i.Names(), func(name string) bool { return names[name] })
}

// settleImports mends what a merge of the text cannot see: one side dropped an
// import that the other's new code needs, or between them they took its last use.
func settleImports(result, ours, theirs string) (string, []Note) {
	have, ofOurs, ofTheirs := Imports(result), Imports(ours), Imports(theirs)
	used := qualifiers(result)
	if used == nil {
		return result, nil
	}
	var notes []Note
	for n, i := range have {
		// An import whose name cannot be told from its path seems unused on both sides.
		if slices.Contains(have[:n], i) || !i.usedIn(used) && (i.usedIn(qualifiers(ours)) || i.usedIn(qualifiers(theirs))) {
			result, notes = ReplaceImport(result, i, Import{}), append(notes, Note{Rule: RuleImports, Detail: "removed " + i.String()})
		}
	}
	for _, i := range slices.Concat(ofTheirs, ofOurs) {
		if i.usedIn(used) && !slices.ContainsFunc(have, i.sharesName) && usesAsPackage(result, i, ours, theirs) {
			result, notes, have = AddImport(result, i), append(notes, Note{Rule: RuleImports, Detail: "added " + i.String()}), append(have, i)
		}
	}
	return result, notes
}

// usesAsPackage tells a package from a variable of its name: the result has a
// selector on it that the side which lacks the import does not have.
func usesAsPackage(result string, i Import, sides ...string) bool {
	for _, name := range i.Names() {
		for _, selector := range regexp.MustCompile(`(^|[^\w.])`+regexp.QuoteMeta(name)+`\.\pL\w*`).FindAllString(result, -1) {
			selector = selector[strings.Index(selector, name):]
			if !slices.ContainsFunc(sides, func(side string) bool {
				return !slices.Contains(Imports(side), i) && strings.Count(side, selector) >= strings.Count(result, selector)
			}) {
				return true
			}
		}
	}
	return false
}
