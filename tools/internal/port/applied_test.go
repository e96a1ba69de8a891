package port

import (
	"reflect"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

func TestApplied(t *testing.T) {
	const (
		check  = "\tif b {\n\t\treturn\n\t}\n"
		before = "package p\n\nfunc f() {\n\tif a {\n\t\treturn\n\t}\n"
		after  = "\trun(1)\n\tstop()\n\tlog()\n}\n"
		adds   = "+\tif b {\n+\t\treturn\n+\t}\n"
		short  = "@@ -5,3 +5,6 @@\n \t\treturn\n \t}\n" + adds + " \trun(1)\n"
	)
	for _, c := range []struct {
		name, hunks, text string
		want              Presence
		result            string
	}{
		{"absent", short, before + after, NotApplied, before + check + after},
		{"the context fits again", short, before + check + after, FullyApplied, ""},
		{"only context below", "@@ -7,1 +7,4 @@\n" + adds + " \trun(1)\n", before + check + after, FullyApplied, ""},
		{"it does not apply again", "@@ -4,4 +4,7 @@\n \tif a {\n \t\treturn\n \t}\n" + adds + " \trun(1)\n", before + check + after, FullyApplied, ""},
		{"one hunk of two", short + "@@ -9,2 +12,2 @@\n-\tlog()\n+\tlog(2)\n }\n", before + check + after, PartlyApplied, before + check + strings.Replace(after, "log()", "log(2)", 1)},
		{"a repeat that the author saw", "@@ -7,2 +7,3 @@\n \trun(1)\n+\trun(1)\n \tstop()\n", before + after, NotApplied, before + "\trun(1)\n" + after},
		{"a look-alike elsewhere", "@@ -4,2 +4,2 @@\n-\tif b {\n+\tif a {\n \t\treturn\n", before + check + after, FullyApplied, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := must(patch.Parse([]byte("--- a/a.go\n+++ b/a.go\n" + c.hunks)))
			if got := must(Applied(p, tree(c.text))); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
			o := must(Port(t.Context(), Request{Patch: p, Source: tree(c.text), Target: tree(c.text)}))
			if got := string(must(o.Tree.Read("a.go")).Data); (o.Status == Present) != (c.result == "") || c.result != "" && (o.Status != Ported || got != c.result) {
				t.Errorf("%s, %v and\n%s", o.Status, o.Conflicts, got)
			}
		})
	}
}

func TestAFileIsNamedOnce(t *testing.T) {
	got := oncePerFile([]merge.Conflict{{File: "a", Reason: "marked", Hunks: 1}, {File: "b", Reason: "other"}, {File: "a", Reason: "twice"}, {File: "a", Reason: "marked", Hunks: 2}})
	if len(got) != 2 || !reflect.DeepEqual(got[0], merge.Conflict{File: "a", Reason: "twice\nmarked", Hunks: 3}) {
		t.Errorf("got %+v", got)
	}
}
