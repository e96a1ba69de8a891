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
