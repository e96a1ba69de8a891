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

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

func parseImports(src string) *ast.File {
	tree, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.ImportsOnly|parser.ParseComments|parser.SkipObjectResolution) // whatever parses will do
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

// importLine is an import with its place in the file.
type importLine struct {
	Import
	from, to int // with the comment that ends its line
	// group numbers the runs of imports that no blank line divides.
	group int
	decl  *ast.GenDecl
}

func importLines(src string) []importLine {
	var all []importLine
	group := 0
	for _, decl := range parseImports(src).Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for n, spec := range decl.Specs {
			spec := spec.(*ast.ImportSpec)
			line := importLine{Import: importOf(spec), from: offset(spec.Pos()), to: offset(spec.End()), decl: decl}
			if spec.Comment != nil {
				line.to = offset(spec.Comment.End())
			}
			if line.to > len(src) || line.to <= line.from { // after a syntax error
				return all
			}
			if n == 0 || strings.Contains(src[all[len(all)-1].to:line.from], "\n\n") {
				group++
			}
			line.group = group
			all = append(all, line)
		}
	}
	return all
}

// insert puts text, with the white space that divides it from this import, above or below it.
func (l importLine) insert(src, above, below string) string {
	if l.decl.Lparen.IsValid() {
		return src[:l.from] + above + src[l.from:l.to] + below + src[l.to:]
	}
	return src[:l.from] + "(\n\t" + above + src[l.from:l.to] + below + "\n)" + src[l.to:]
}

// AddImport puts an import beside the one whose path is most like it. Gofmt sorts it in.
func AddImport(src string, added Import) string { return addImport(src, added, added.String()) }

func addImport(src string, added Import, text string) string {
	lines := slices.DeleteFunc(importLines(src), func(l importLine) bool { return l.Path == "C" })
	if len(lines) == 0 {
		at := offset(parseImports(src).Name.End())
		at += len(strings.SplitN(src[at:], "\n", 2)[0])
		return src[:at] + "\n\nimport " + text + src[at:]
	}
	best, closest := -1, -1
	for n, l := range lines {
		common := 0
		for common < min(len(l.Path), len(added.Path)) && l.Path[common] == added.Path[common] {
			common++
		}
		if isStandard(l.Path) == isStandard(added.Path) && common > closest {
			best, closest = n, common
		}
	}
	switch {
	case best >= 0:
		return lines[best].insert(src, "", "\n\t"+text)
	case isStandard(added.Path):
		return lines[0].insert(src, text+"\n\n\t", "")
	}
	return lines[len(lines)-1].insert(src, "", "\n\n\t"+text)
}

// ReplaceImport puts one import in the place of another, or for a zero one removes it.
func ReplaceImport(src string, old, replacement Import) string {
	for _, l := range importLines(src) {
		if l.Import != old {
			continue
		}
		from, to := l.from, l.to
		if replacement.Path != "" {
			code := strings.Index(src[from:], old.Path) + len(old.Path) + len(`"`)
			return src[:from] + replacement.String() + src[from+code:]
		}
		if len(l.decl.Specs) == 1 {
			from, to = offset(l.decl.Pos()), max(to, min(offset(l.decl.End()), len(src)))
		}
		above, below := strings.TrimSuffix(strings.TrimRight(src[:from], " \t"), "\n"), src[to:]
		if strings.HasPrefix(below, "\n)") { // the last group may be empty now
			above = strings.TrimRight(above, "\n")
		}
		return above + below
	}
	return src
}

// importNames says what a file calls each package that it imports. A path does
// not determine a package's name, so the name must be written out or be seen in use.
// An import with neither is left out.
func importNames(src string) map[Import]string {
	tree, names := parseTree(src), map[Import]string{}
	unclaimed := qualifiers(src)
	var unnamed []Import
	for _, spec := range tree.Imports {
		switch i := importOf(spec); i.Name {
		case "":
			unnamed = append(unnamed, i)
		case "_", ".":
		default:
			names[i] = i.Name
			delete(unclaimed, i.Name)
		}
	}
	claim := func(fits func(i Import, name string) bool) {
		for _, i := range unnamed {
			var candidates []string
			for name := range unclaimed {
				if names[i] == "" && fits(i, name) {
					candidates = append(candidates, name)
				}
			}
			if len(candidates) == 1 {
				names[i] = candidates[0]
				delete(unclaimed, candidates[0])
			}
		}
	}
	claim(func(i Import, name string) bool {
		return name == path.Base(i.Path) && !majorVersion.MatchString(name)
	})
	// As multi in go-multi, yaml in yaml.v3, storev3 in store/v3, and v1 in core/v1.
	claim(func(i Import, name string) bool {
		last := strings.Join(word.FindAllString(path.Base(i.Path), -1), " ")
		if majorVersion.MatchString(last) {
			last = strings.Join(word.FindAllString(path.Base(path.Dir(i.Path)), -1), " ") + " " + last
		}
		return slices.Contains(strings.Fields(last), name) || name == strings.ReplaceAll(last, " ", "")
	})
	return names
}

// qualifiers lists the names that stand before a dot and that the file does not declare.
func qualifiers(src string) map[string]bool {
	names := map[string]bool{}
	for _, selector := range selectorsOnFreeNames(parseTree(src)) {
		names[qualifier(selector).Name] = true
	}
	return names
}
