package gofmt

import (
	"strings"
	"testing"
)

const old = "package p\n\nvar  inherited = 1\n\nfunc f() {}\n"

func TestCheck(t *testing.T) {
	for _, c := range []struct{ name, old, changed, want string }{
		{"a clean change to an unclean file", old, old + "\nvar x = 1\n", ""},
		{"an unclean change", old, old + "\nvar x=1\n", "7: not gofmt-clean"},
		{"a new file inherits nothing", "", old, "3: not gofmt-clean"},
		{"bad syntax", old, old + "func {\n", "6:"},
		{"a fragment", "", "var x = 1\n", "expected 'package'"},
	} {
		err := Check([]byte(c.old), []byte(c.changed))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestChangeFormatsOnlyNewLines(t *testing.T) {
	if got, err := Change([]byte(old), []byte(old+"\nvar x=1\n")); err != nil || string(got) != old+"\nvar x = 1\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

// The quick path may give up, but must never pass what the whole file would fail.
func TestQuickCheckAgreesWithWholeFile(t *testing.T) {
	const old = "package p\n\nimport \"fmt\"\n\n// A is first.\nfunc A() {\n\tfmt.Println()\n}\n\nvar (\n\tx = 1\n)\n\ntype T struct {\n\ta int\n}\n\nfunc B() {}\n"
	inserts := []string{"\n", "}\n", "\tlonger string\n", "\tb int\n", "func C() {}\n", "// note\n", "import \"os\"\n", "  y := 1\n", "func D() {\n"}
	lines, clean := strings.SplitAfter(old, "\n"), 0
	for at := range len(lines) - 1 {
		for _, insert := range inserts {
			for _, removed := range []int{0, 1} {
				changed := []byte(strings.Join(lines[:at], "") + insert + strings.Join(lines[at+removed:], ""))
				if string(changed) != old && changesAreClean([]byte(old), changed) {
					if clean++; !isClean(changed) {
						t.Errorf("the quick path passed:\n%s", changed)
					}
				}
			}
		}
	}
	if clean == 0 {
		t.Error("the quick path passed nothing")
	}
}
