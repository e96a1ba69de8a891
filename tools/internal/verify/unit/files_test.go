package unit

import (
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

func proofFiles(t *testing.T, code string) ProofFiles {
	t.Helper()
	empty := patch.NewTree(fstest.MapFS{})
	tree := empty.Clone()
	tree.Set("p/a"+series.ProofSuffix, &patch.File{Data: []byte("package p\n" + code + "\n"), Mode: patch.Regular})
	p, err := patch.Between(patch.Header{}, empty, tree)
	if err != nil {
		t.Fatal(err)
	}
	files, err := ReadProofFiles(tree, series.NewEntry("a", p), "p")
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAffectOtherTests(t *testing.T) {
	for code, want := range map[string]bool{
		"func TestA() {}":                        false,
		"type fake int; func (*fake) Start() {}": false,
		"var _ Manager = fake{}":                 false,
		"func init() {}":                         true,
		"func TestMain() {}":                     true,
		"var _ = register()":                     true,
		`import _ "plugin"`:                      true,
		"func (*manager) String() (s string) {}": true,
		"func {":                                 true,
	} {
		if got := proofFiles(t, code).AffectOtherTests(); got != want {
			t.Errorf("%s: got %v, want %v", code, got, want)
		}
	}
}

func TestNeed(t *testing.T) {
	other := proofFiles(t, "func helper() {}; func TestB() {}; var _ Manager = nil")
	for _, c := range []struct {
		code, test string
		want       bool
	}{
		{"func TestA() { _ = x.helper() }", "TestA", false},
		{"func TestA() { helper() }", "TestA", true},
		{"func TestA() {}", "TestB", true},
	} {
		if got := proofFiles(t, c.code).Need(other, c.test); got != c.want {
			t.Errorf("%s, run as %s: got %v, want %v", c.code, c.test, got, c.want)
		}
	}
}
