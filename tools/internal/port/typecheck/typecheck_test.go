package typecheck

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

func expect(t *testing.T, actual any) gomega.Assertion { return gomega.NewWithT(t).Expect(actual) }

// files maps a path to its text. A Go file gets its directory's package clause unless it has one.
type files map[string]string

func (f files) over(tree *patch.Tree) *patch.Tree {
	tree = tree.Clone()
	for name, text := range f {
		if strings.HasSuffix(name, ".go") && !strings.Contains(text, "package ") {
			text = "package " + filepath.Base(filepath.Dir(name)) + "\n\n" + text + "\n"
		}
		tree.Set(name, &patch.File{Data: []byte(text), Mode: patch.Regular})
	}
	return tree
}

// module writes the files into a directory, as the module example.com/m.
func (f files) module(t *testing.T) (string, *patch.Tree) {
	dir := t.TempDir()
	all := files{"go.mod": "module example.com/m\n\ngo 1.20\n"}
	maps.Copy(all, f)
	expect(t, all.over(patch.NewTree(os.DirFS(dir))).WriteDir(dir, ".")).To(gomega.Succeed())
	return dir, patch.NewTree(os.DirFS(dir))
}

func newBuilder(t *testing.T) *build.Builder {
	t.Setenv("GOPROXY", "off")
	return &build.Builder{Cache: cache.Cache{Dir: t.TempDir()}, Log: progress.New(io.Discard)}
}

func TestCheck(t *testing.T) {
	builder := newBuilder(t)
	dir, target := files{
		"a/a.go":          "type I interface{ M() }\n\nfunc F() {}",
		"a/help_test.go":  "func Helper() {}",
		"b/b.go":          "import \"example.com/m/a\"\n\ntype J interface{ a.I }",
		"c/c_test.go":     "import \"example.com/m/b\"\n\ntype fake struct{}\n\nfunc (fake) M() {}\n\nvar _ b.J = fake{}",
		"old/old.go":      "var _ = broken",
		"b/internal/i.go": "const I = 1",
	}.module(t)
	checker := ForDir(builder, dir)
	for _, tc := range []struct {
		name                  string
		change                files
		file, message, symbol string
	}{
		{name: "sound", change: files{"a/new.go": "import \"errors\"\n\nvar _ = errors.New(\"\")"}},
		{name: "the target's own error", change: files{"old/old.go": "var x = 1\n\nvar _ = broken"}},
		{name: "a file for another system", change: files{"a/a_windows.go": "var _ = nothing"}},
		{name: "external test sees in-package tests", change: files{"a/x_test.go": "package a_test\nimport \"example.com/m/a\"\nvar _ = a.Helper"}},
		{"that error once more", files{"old/old.go": "var _ = broken\nvar _ = broken"}, "old/old.go", "undefined", "broken"},
		{"in-package test", files{"a/new_test.go": "func f() { F(1) }"}, "a/new_test.go", "too many arguments", ""},
		{"external test", files{"a/x_test.go": "package a_test\nimport \"example.com/m/a\"\nvar _ = a.G"}, "a/x_test.go", "undefined", "a.G"},
		{"code that needs its tests", files{"a/new.go": "var _ = Helper"}, "a/new.go", "undefined", "Helper"},
		{"missing method", files{"a/new.go": "func f(i I) { i.N() }"}, "a/new.go", "no field or method", "N"},
		{"language version", files{"a/new.go": "func f(n int) int { return max(n, 2) }"}, "a/new.go", "go1.21", ""},
		{"module that is not required", files{"a/new.go": "import _ \"example.org/x\""}, "a/new.go", "could not import", "example.org/x"},
		{"no such standard package", files{"a/new.go": "import _ \"nosuch\""}, "a/new.go", "could not import", "nosuch"},
		{"internal package", files{"a/new.go": "import _ \"example.com/m/b/internal\""}, "a/new.go", "internal package", ""},
		{"cycle", files{"b/internal/n.go": "import _ \"example.com/m/b/internal\""}, "b/internal/n.go", "import cycle", ""},
		{"syntax", files{"a/new.go": "func f() { if }"}, "a/new.go", "expected operand", ""},
		{"indirect importer's test", files{"a/a.go": "type I interface{ M(); N() }"}, "c/c_test.go", "does not implement", "N"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			problems, err := checker.Check(t.Context(), Change{Target: target, Result: tc.change.over(target)})
			expect(t, err).To(gomega.Succeed())
			if tc.file == "" {
				expect(t, problems).To(gomega.BeEmpty())
				return
			}
			expect(t, problems).NotTo(gomega.BeEmpty())
			expect(t, problems[0].File).To(gomega.Equal(tc.file))
			expect(t, problems[0].Message).To(gomega.ContainSubstring(tc.message))
			expect(t, problems[0].Symbol).To(gomega.Equal(tc.symbol))
		})
	}

	t.Run("a file that is left out gets a note", func(t *testing.T) {
		_, notes, _, err := checker.Repair(t.Context(), Change{Target: target, Result: files{"a/a_windows.go": ""}.over(target)})
		expect(t, err).To(gomega.Succeed())
		expect(t, notes).To(gomega.HaveLen(1))
		expect(t, notes[0].Rule).To(gomega.Equal(RuleUnchecked))
	})
}

func TestUsersOutsideTheKubelet(t *testing.T) {
	const api = "type Manager interface{ AllocateDevices() }\n\ntype Config struct{ Limit int; hidden bool }\n\nfunc Run(Manager) {}\n\nfunc Stop() {}"
	const imports = "import \"k8s.io/kubernetes/pkg/kubelet/cm\"\n\n"
	dir, target := files{
		"go.mod":                 "module k8s.io/kubernetes\n\ngo 1.20\n\nrequire example.org/dep v1.0.0\n",
		"pkg/kubelet/cm/cm.go":   api,
		"cmd/kubeadm/stop/a.go":  imports + "func F() { cm.Stop() }",
		"cmd/kubeadm/fake/a.go":  imports + "type fake struct{}\n\nfunc (fake) AllocateDevices() {}\n\nfunc F() { cm.Run(fake{}) }",
		"pkg/wrapper/a.go":       imports + "var C cm.Config",
		"cmd/kubeadm/limit/a.go": "import \"k8s.io/kubernetes/pkg/wrapper\"\n\nvar _ int = wrapper.C.Limit",
		"test/unobtainable/a.go": "import _ \"example.org/dep\"\n" + imports + "func F() { cm.Stop() }",
	}.module(t)
	checker := ForDir(newBuilder(t), dir)
	for _, tc := range []struct{ old, changed, broken, unchecked string }{
		{"Stop()", "Stop(int)", "cmd/kubeadm/stop/a.go", "test/unobtainable"},
		{"AllocateDevices()", "AllocateDevices(); Free()", "cmd/kubeadm/fake/a.go", ""},
		{"Limit int", "Limit string", "cmd/kubeadm/limit/a.go", ""},
	} {
		result := files{"pkg/kubelet/cm/cm.go": strings.Replace(api, tc.old, tc.changed, 1)}.over(target)
		_, notes, problems, err := checker.Repair(t.Context(), Change{Target: target, Result: result})
		expect(t, err).To(gomega.Succeed())
		expect(t, problems).To(gomega.ConsistOf(gomega.HaveField("File", tc.broken)))
		if tc.unchecked == "" { // an importer that does not name the change is not loaded
			expect(t, notes).To(gomega.BeEmpty())
		} else {
			expect(t, notes).To(gomega.ConsistOf(gomega.HaveField("File", tc.unchecked)))
		}
	}
}

func TestDependencies(t *testing.T) {
	builder := newBuilder(t)
	check := func(f files) ([]Problem, error) {
		dir, target := f.module(t)
		result := files{"a/a.go": "import \"example.org/dep\"\n\nvar _ string = dep.N"}.over(target)
		return ForDir(builder, dir).Check(t.Context(), Change{Target: target, Result: result})
	}
	const requires = "module example.com/m\n\ngo 1.20\n\nrequire example.org/dep v1.0.0\n"
	const replaces = requires + "\nreplace example.org/dep => ./dep\n"

	_, err := check(files{"go.mod": requires})
	expect(t, err).To(gomega.MatchError(gomega.ContainSubstring("cannot be had")))
	expect(t, fault.ExitCode(err)).To(gomega.Equal(fault.ExitCode(fault.HostLacks(""))))

	_, err = check(files{"go.mod": replaces})
	expect(t, err).To(gomega.MatchError(gomega.ContainSubstring("--no-typecheck")))

	for _, f := range []files{
		{"go.mod": replaces, "dep/go.mod": "module example.org/dep\n", "dep/dep.go": "const N = 1"},
		{"go.mod": requires, "vendor/modules.txt": "# example.org/dep v1.0.0\n## explicit\nexample.org/dep\n", "vendor/example.org/dep/dep.go": "const N = 1"},
	} {
		problems, err := check(f)
		expect(t, err).To(gomega.Succeed())
		expect(t, problems).To(gomega.HaveLen(1))
		expect(t, problems[0].Message).To(gomega.ContainSubstring("cannot use dep.N"))
	}
}
