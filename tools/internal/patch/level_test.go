package patch_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

func TestNewFileAtWrongLevel(t *testing.T) {
	base := fstest.MapFS{"pkg/kubelet/old.go": {Data: []byte("old\n")}, "README": {Data: []byte("old\n")}, "build/run.sh": {}}
	plain := func(name string) string { return "--- /dev/null\n+++ " + name + "\n@@ -0,0 +1 @@\n+new\n" }
	git := func(name string) string { return "diff --git " + name + " " + name + "\nnew file mode 100644\n" }
	change := func(name string) string { return "--- " + name + "\n+++ " + name + "\n@@ -1 +1 @@\n-old\n+new\n" }
	for name, c := range map[string]struct {
		text  string
		strip int
		want  string // the file that is added, or empty for a refusal
	}{
		"git, no prefix":              {git("pkg/kubelet/new.go") + plain("pkg/kubelet/new.go"), 1, ""},
		"git, no prefix, -p0":         {git("pkg/kubelet/new.go") + plain("pkg/kubelet/new.go"), 0, "pkg/kubelet/new.go"},
		"git, new top directory":      {git("contrib/new.sh") + plain("contrib/new.sh"), 1, ""},
		"git, empty file":             {git("pkg/empty"), 1, ""},
		"git, one prefix for both":    {git("k/pkg/new.go") + plain("k/pkg/new.go"), 1, "pkg/new.go"},
		"git, at the top":             {git("NEW") + plain("NEW"), 1, "NEW"},
		"plain, no prefix":            {plain("pkg/other/new.go"), 1, ""},
		"plain, -p2 is too much":      {plain("b/pkg/kubelet/new.go"), 2, ""},
		"beside a change at the top":  {change("README") + plain("pkg/new.go"), 1, ""},
		"quilt's prefix":              {plain("kubernetes-1.30/contrib/new.sh"), 1, "contrib/new.sh"},
		"a prefix that the tree has":  {plain("build/pkg/kubelet/new.go"), 1, "pkg/kubelet/new.go"},
		"a change confirms the level": {change("build/pkg/kubelet/old.go") + plain("build/NEW"), 1, "NEW"},
	} {
		for _, text := range []string{c.text, strings.ReplaceAll(c.text, "\n", "\r\n")} {
			p, err := patch.ParseStripped([]byte(text), c.strip)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			tree := patch.NewTree(base)
			switch err := tree.Apply(p); {
			case c.want == "" && (err == nil || !strings.Contains(err.Error(), "lower -pN")):
				t.Errorf("%s: it adds %q, with the error %v", name, tree.Touched(), err)
			case c.want != "" && !tree.IsTouched(c.want):
				t.Errorf("%s: it adds %q (%v), want %s", name, tree.Touched(), err, c.want)
			}
		}
	}
}
