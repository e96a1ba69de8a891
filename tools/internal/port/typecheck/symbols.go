package typecheck

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// symbol is a name as upstream wrote it: bare, or a member of an imported package.
type symbol struct {
	pkg, name string
	instance  string // type arguments, such as [string]
}

// replacements has the symbols that upstream put in the place of each.
type replacements map[symbol]map[symbol]bool

// replacements compares the tokens of a directory's files.
func (h *history) replacements(dir string) replacements {
	if found, ok := h.replaced[dir]; ok {
		return found
	}
	found := replacements{}
	var negated [][2]symbol
	for _, pair := range withFunctions(h.pairs(dir)) {
		if pair.source.text == pair.target.text || pair.source.text == "" || pair.target.text == "" {
			continue
		}
		a, b := pair.source.words(), pair.target.words()
		for _, e := range linediff.Diff(spell(a), spell(b)) {
			old, fresh := a[e.A0:e.A1], b[e.B0:e.B1]
			switch {
			case len(old) == 1 && len(fresh) == 1 && token.IsIdentifier(old[0].name) && token.IsIdentifier(fresh[0].name):
				if found[old[0]] == nil {
					found[old[0]] = map[symbol]bool{}
				}
				found[old[0]][fresh[0]] = true
			case len(old)*len(fresh) == 2 && (old[0].name == "!" || fresh[0].name == "!"):
				negated = append(negated, [2]symbol{old[len(old)-1], fresh[len(fresh)-1]})
			}
		}
	}
	for _, pair := range negated {
		delete(found[pair[0]], pair[1])
	}
	h.replaced[dir] = found
	return found
}

// withFunctions adds each function that both bases have as a pair of its own,
// which a diff cannot confuse with its neighbours.
func withFunctions(pairs []filePair) []filePair {
	part := func(v version, f *ast.FuncDecl) version {
		return version{text: v.text[f.Pos()-v.syntax.FileStart : min(int(f.End()-v.syntax.FileStart), len(v.text))], imports: v.imports}
	}
	all := slices.Clone(pairs)
	for _, pair := range pairs {
		targets := pair.target.functions()
		for name, f := range pair.source.functions() {
			if other := targets[name]; other != nil {
				all = append(all, filePair{part(pair.source, f), part(pair.target, other)})
			}
		}
	}
	return all
}

func spell(words []symbol) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.pkg + " " + w.name + w.instance
	}
	return all
}

// words is a file's tokens, with each member of an imported package as one.
func (v version) words() []symbol {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(v.text)), []byte(v.text), nil, 0)
	var tokens []string
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if text == "" {
			text = kind.String()
		}
		tokens = append(tokens, text)
	}
	packages := map[string]string{}
	for _, i := range v.imports {
		for _, name := range i.Names() {
			packages[name] = i.Path
		}
	}
	var words []symbol
	for i := 0; i < len(tokens); i++ {
		word := symbol{name: tokens[i]}
		if pkg := packages[tokens[i]]; pkg != "" && i > 0 && tokens[i-1] != "." && i+2 < len(tokens) && tokens[i+1] == "." {
			i += 2
			word = symbol{pkg: pkg, name: tokens[i]}
			if rest := tokens[i+1:]; len(rest) > 0 && rest[0] == "[" {
				if end := slices.Index(rest, "]"); end > 1 && !slices.Contains(rest[1:end], "[") {
					word.instance, i = strings.Join(rest[:end+1], ""), i+end+1
				}
			}
		}
		words = append(words, word)
	}
	return words
}

// isRenamed reports whether a directory declares one name on the source and the other
// on the target, neither on both, and both with the same value or return statements.
func (h *history) isRenamed(dir, old, fresh string) bool {
	declared := func(name string, onTarget bool) (essences []string) {
		for _, pair := range h.pairs(dir) {
			v := pair.source
			if onTarget {
				v = pair.target
			}
			essences = append(essences, v.essences(name)...)
		}
		return slices.Compact(essences)
	}
	before := declared(old, false)
	return len(before) > 0 && len(declared(fresh, false)) == 0 && slices.Equal(before, declared(fresh, true))
}

// essences describes each of a file's declarations of a name by what would differ if it meant something else.
func (v version) essences(name string) []string {
	var all []string
	named := func(id *ast.Ident) bool { return id.Name == name }
	list := func(values []ast.Expr) (text string) {
		for _, x := range values {
			text += types.ExprString(x) + ","
		}
		return text
	}
	ast.Inspect(v.syntax, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if named(n.Name) {
				essence := "func "
				for inner := range ast.Preorder(n) {
					if r, ok := inner.(*ast.ReturnStmt); ok {
						essence += list(r.Results) + ";"
					}
				}
				all = append(all, essence)
			}
			return false
		case *ast.FuncType, *ast.FuncLit:
			return false
		case *ast.ValueSpec:
			if slices.ContainsFunc(n.Names, named) {
				all = append(all, "value "+list(n.Values))
			}
		case *ast.TypeSpec:
			if named(n.Name) {
				all = append(all, "type")
			}
		case *ast.Field:
			if slices.ContainsFunc(n.Names, named) {
				all = append(all, "field")
			}
		}
		return true
	})
	return all
}
