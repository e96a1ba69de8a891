package typecheck

import (
	"go/format"
	"maps"
	"strings"
	"testing"

	"github.com/onsi/gomega"
)

var libraries = files{
	"logr/logr.go": "type Logger struct{}\n\nfunc (Logger) Info(string) {}",
	"log/log.go": `import ("context"; "example.com/m/logr")
		type Logger = logr.Logger
		func FromContext(context.Context) Logger { return Logger{} }
		func TODO() Logger { return Logger{} }
		func LoggerWithName(l Logger, name string) Logger { return l }
		func NewTestContext(any) (Logger, context.Context) { return Logger{}, nil }`,
	"set/set.go": `type Of[T comparable] map[T]bool
		type Strings map[string]bool
		func New[T comparable](...T) Of[T] { return nil }
		func NewStrings(...string) Strings { return nil }
		func List[T comparable](Of[T]) []T { return nil }
		func (Strings) List() []string { return nil }
		const Fast, Slow = 1, 2`,
	"moved/moved.go": "func Help() {}",
}

// goFile makes a file of package a that imports what its code names.
func goFile(t *testing.T, code string) string {
	text := "package a\n\n"
	for _, path := range []string{"context", "example.com/m/log", "example.com/m/moved", "example.com/m/set"} {
		if strings.Contains(code, path[strings.LastIndexByte(path, '/')+1:]+".") {
			text += "import \"" + path + "\"\n"
		}
	}
	formatted, err := format.Source([]byte(text + "\n" + code + "\n"))
	expect(t, err).To(gomega.Succeed())
	return string(formatted)
}

func TestRepair(t *testing.T) {
	builder := newBuilder(t)
	// The change puts `inside` at the mark in upstream's file, and `added` in a new one.
	const mark = "// here"
	for _, tc := range []struct {
		name, source, target, inside, added string
		want                                string // empty if nothing may be rewritten
	}{
		{name: "context in scope", source: "func f(int) {}", target: "func f(context.Context, int) {}",
			added: "func g(c context.Context) { f(1) }", want: "f(c, 1)"},
		{name: "context from nowhere", source: "func f() {}", target: "func f(context.Context) {}",
			added: "func g() { f() }", want: "f(context.TODO())"},
		{name: "which of two contexts", source: "func f() {}", target: "func f(context.Context) {}",
			added: "func g(a, b context.Context) { f() }"},
		{name: "logger for context", source: "func f(context.Context, ...int) {}", target: "func f(log.Logger, ...int) {}",
			added: "func g(c context.Context) { f(c, 1, 2) }", want: "f(log.FromContext(c), 1, 2)"},
		{name: "logger dropped", source: "func f(log.Logger, int) {}", target: "func f(int) {}",
			added: "func g(c context.Context) {\nl := log.FromContext(c)\nf(l, 1)\n}", want: "{\n\tf(1)\n}"},
		{name: "logger dropped from two calls", source: "func f(log.Logger, int) int { return 0 }", target: "func f(int) int { return 0 }",
			added: "func g(c context.Context) {\nl := log.FromContext(c)\n_ = f(l, 1) + f(l, 1)\nf(l, 1)\n}", want: "{\n\t_ = f(1) + f(1)\n\tf(1)\n}"},
		{name: "test's logger dropped", source: "func f(log.Logger, int) {}", target: "func f(int) {}",
			added: "func g(t int) {\nlogger, _ := log.NewTestContext(t)\nf(logger, 1)\nf(logger, 1)\n}", want: "{\n\tf(1)\n\tf(1)\n}"},
		{name: "test's logger dropped, and its context kept", source: "func f(log.Logger) {}", target: "func f() {}",
			added: "func g(t int) {\nlogger, ctx := log.NewTestContext(t)\nf(logger)\nctx.Done()\n}", want: "_, ctx := log.NewTestContext(t)\n\tf()"},
		{name: "named logger dropped", source: "func f(log.Logger) {}", target: "func f() {}",
			added: "func g() {\nl := log.LoggerWithName(log.TODO(), \"g\")\nf(l)\n}", want: "{\n\tf()\n}"},
		{name: "logger whose making has an effect", source: "func f(log.Logger) {}", target: "func f() {}",
			added: "func next() string { return \"\" }\nfunc g() { f(log.LoggerWithName(log.TODO(), next())) }"},
		{name: "copy of upstream's call", source: "func f(int) {}\nfunc u(n int, on bool) {\nf(n)\nprintln()\n// here\n}",
			target: "func f(int, bool) {}\nfunc u(n int, on bool) {\nf(n, on)\nprintln()\n// here\n}", inside: "f(n)", want: "// here\n\tf(n, on)"},
		{name: "copy of a call in another function", source: "func f(int) {}\nfunc u(n int, on bool) { f(n) }",
			target: "func f(int, bool) {}\nfunc u(n int, on bool) { f(n, on) }", added: "func g(n int, on bool) { f(n) }"},
		{name: "copy of calls that upstream changed differently", source: "func f(int) {}\nfunc u(n int, a, b bool) {\nf(n)\nf(n)\n// here\n}",
			target: "func f(int, bool) {}\nfunc u(n int, a, b bool) {\nf(n, a)\nf(n, b)\n// here\n}", inside: "f(n)"},
		{name: "upstream repeats its call", source: "func f(int) {}\nfunc u() { f(7) }",
			target: "func f(int, int) {}\nfunc u() { f(7, set.Fast); f(7, set.Fast) }", added: "func g() { f(3) }", want: "f(3, set.Fast)"},
		{name: "deadline is not dropped", source: "func f(context.Context) {}", target: "func f() {}",
			added: "func g(c context.Context) {\nc, stop := context.WithTimeout(c, 1)\ndefer stop()\nf(c)\n}"},
		{name: "argument that upstream dropped", source: "func f(context.Context, int, int) {}\nfunc u(c context.Context) { f(c, 7, set.Fast) }",
			target: "func f(int) {}\nfunc u() { f(7) }", added: "func g() { f(context.TODO(), 3, set.Fast) }", want: "f(3)"},
		{name: "another argument is not dropped", source: "func f(int, int) {}\nfunc u() { f(7, set.Fast) }",
			target: "func f(int) {}\nfunc u() { f(7) }", added: "func g() { f(3, set.Slow) }"},
		{name: "argument that upstream added", source: "func f(int) {}\nfunc u() { f(7) }",
			target: "func f(int, int) {}\nfunc u() { f(7, set.Fast) }", added: "func g() { f(3) }", want: "f(3, set.Fast)"},
		{name: "upstream added different ones", source: "func f(int) {}\nfunc u() { f(7); f(8) }",
			target: "func f(int, bool) {}\nfunc u() { f(7, true); f(8, false) }", added: "func g() { f(3) }"},
		{name: "new result", source: "func f() int { return 0 }", target: "func f() (int, error) { return 0, nil }", added: "var v = f()"},
		{name: "logger variable", source: "func u(c context.Context) {\nlogger := log.FromContext(c)\n// here\n}",
			target: "func u(l log.Logger) {\n// here\n}", inside: `logger.Info("x")`, want: `l.Info("x")`},
		{name: "context variable and import", source: "func u(ctx context.Context) {\n// here\n}", target: "func u() {\n// here\n}",
			inside: "g(ctx)", added: "func g(context.Context) {}", want: "g(context.TODO())"},
		{name: "variable of another kind", source: "func u(ctx int) {\n// here\n}", target: "func u() {\n// here\n}", inside: "_ = ctx"},
		{name: "variable with a deadline", source: "func u() {\nctx, _ := context.WithTimeout(nil, 1)\n// here\n}", target: "func u() {\n// here\n}", inside: "_ = ctx"},
		{name: "generic to its forerunner", source: "var s set.Of[string] = set.New[string]()", target: "var s set.Strings = set.NewStrings()",
			added: "func g() []string {\nvar x set.Of[string] = set.New(\"a\")\ns = x\nreturn set.List(s)\n}",
			want:  "var x set.Strings = set.NewStrings(\"a\")\n\ts = x\n\treturn s.List()"},
		{name: "forerunner to generic", source: "var s set.Strings = set.NewStrings()", target: "var s set.Of[string] = set.New[string]()",
			added: "func g() []string {\ns = set.NewStrings()\nreturn s.List()\n}", want: "s = set.New[string]()\n\treturn set.List(s)"},
		{name: "another constant is no rename", source: "var v int = set.Fast", target: "var v string\nvar w int = set.Slow", added: "func g() { v = set.Fast }"},
		{name: "field", source: "type T struct{ old int }", target: "type T struct{ fresh int }", added: "var v = T{old: 1}.old", want: "T{fresh: 1}.fresh"},
		{name: "function", source: "func old() int { return 1 }", target: "func fresh() int { return 1 }", added: "var v = old()", want: "fresh()"},
		{name: "function with another meaning", source: "func on() bool { return true }", target: "func off() bool { return false }", added: "var v = on()"},
		{name: "constant in another unit", source: "const seconds = 1", target: "const millis = 1000", added: "var v = seconds"},
		{name: "moved", source: "func u() { Help() }\nfunc Help() {}", target: "func u() { moved.Help() }", added: "func g() { Help() }", want: "moved.Help()"},
		{name: "method gains a context", source: "type I interface{ M(int) }", target: "type I interface{ M(context.Context, int) }",
			added: "type t struct{}\nfunc (t) M(n int) {}\nvar _ I = t{}", want: "M(ctx context.Context, n int)"},
		{name: "method loses a context", source: "type I interface{ M(context.Context) }", target: "type I interface{ M() }",
			added: "type t struct{ next I }\nfunc (x *t) M(c context.Context) { x.next.M(c) }\nvar _ I = &t{}", want: "M() { x.next.M() }"},
		{name: "method needs its context", source: "type I interface{ M(context.Context) }", target: "type I interface{ M() }",
			added: "type t struct{}\nfunc (t) M(c context.Context) { <-c.Done() }\nvar _ I = t{}"},
		{name: "upstream's line stays", source: "func u() { g() }", target: "func u() { g() }", added: "func g(context.Context) {}"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			base := func(code string) files {
				f := maps.Clone(libraries)
				f["a/a.go"] = goFile(t, code)
				return f
			}
			change := func(code string) files {
				return files{"a/a.go": goFile(t, strings.Replace(code, mark, mark+"\n"+tc.inside, 1)), "a/new.go": goFile(t, tc.added)}
			}
			_, source := base(tc.source).module(t)
			dir, target := base(tc.target).module(t)
			result := change(tc.target).over(target)
			tree, notes, problems, err := ForDir(builder, dir).Repair(t.Context(), Change{source, change(tc.source).over(source), target, result})
			expect(t, err).To(gomega.Succeed())
			if tc.want == "" {
				expect(t, problems).NotTo(gomega.BeEmpty())
				expect(t, notes).To(gomega.BeEmpty())
				expect(t, tree.Digest()).To(gomega.Equal(result.Digest()))
				return
			}
			expect(t, problems).To(gomega.BeEmpty())
			expect(t, notes).NotTo(gomega.BeEmpty())
			var all string
			for _, name := range tree.Touched() {
				f, err := tree.Read(name)
				expect(t, err).To(gomega.Succeed())
				formatted, err := format.Source(f.Data)
				expect(t, err).To(gomega.Succeed())
				expect(t, string(f.Data)).To(gomega.Equal(string(formatted)))
				all += string(f.Data)
			}
			expect(t, all).To(gomega.ContainSubstring(tc.want))
		})
	}
}
