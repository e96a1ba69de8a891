package merge

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestOutlineKeepsEveryTopLevelName(t *testing.T) {
	texts := map[string]string{"odd": "package p\n\n/*\nfunc inComment() {\n*/\nvar a, b = `\n}\nfunc inString() {`, '}'\n" +
		"const c = \"\\\"{\\\\\" /* } */\nconst d = 4 / 2 // {\nvar e = []struct{ f int }{{1}}\n" +
		"func g(struct /* */ { h int }) interface{ i() } { return func() { _ = '\\'' } }\nfunc j[T interface{ ~int }](...T) {}\n"}
	for _, name := range must(filepath.Glob("*.go")) {
		texts[name] = string(must(os.ReadFile(name)))
	}
	for name, src := range texts {
		parts, whole, got := outlines(src), declarationsOf(src), map[string]arity{}
		for _, part := range parts {
			maps.Copy(got, declarationsOf(part))
		}
		maps.DeleteFunc(whole, func(what string, _ arity) bool { // a type inside a function
			_, kept := got[what]
			return !kept && strings.HasPrefix(what, ".")
		})
		if !parses(src) || !parses(parts...) || len(parts) < 2 || !maps.Equal(got, whole) {
			t.Errorf("%s: got %v, want %v, from\n%s", name, got, whole, parts)
		}
	}
}

func TestOutlineLeavesAnUnclosedTextAlone(t *testing.T) {
	for _, rest := range []string{"func f() { g()", "func f() { g() }}", "func f() { `", "func f() { \"\\", "func f() { g() } /*"} {
		if src := "package p\n" + rest; !slices.Equal(outlines(src), []string{src}) {
			t.Errorf("%q became %q", src, outlines(src))
		}
	}
}
