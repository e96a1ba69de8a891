package patch_test

import (
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

const (
	hunk   = "@@ -2,3 +2,3 @@\n a\n-b\n+B\n c\n"
	change = "--- a/f\n+++ b/f\n" + hunk
)

func create(name string) string { return "--- /dev/null\n+++ " + name + "\n@@ -0,0 +1 @@\n+x\n" }

func createLink(name, target string) string {
	return "diff --git a/" + name + " b/" + name + "\nnew file mode 120000\n--- /dev/null\n+++ b/" + name +
		"\n@@ -0,0 +1 @@\n+" + target + "\n\\ No newline at end of file\n"
}

func TestPlacement(t *testing.T) {
	for _, c := range []struct{ name, file, want, refusal string }{
		{"at its line", "0 a b c", "0 a B c", ""},
		{"at an offset", "0 1 2 a b c 3", "0 1 2 a B c 3", ""},
		{"at its line and elsewhere", "0 a b c a b c", "0 a B c a b c", ""},
		{"at two offsets", "0 1 a b c a b c", "", "fits in 2 places (lines 3 and 6"},
		{"no fuzz", "0 a b C", "", "at line 4\n  expected: \"c\"\n  found:    \"C\""},
		{"white space counts", "0 a\t b c", "", `"a\t"`},
		{"past the end", "0 a b", "", "the end of the file"},
		{"applied already", "0 1 a B c", "", "applied already"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree := files{"f": lines(c.file)}.tree()
			err := apply(tree, create("b/new")+change)
			if c.refusal == "applied already" {
				err = apply(tree, change)
			}
			if c.refusal != "" {
				wantError(t, err, c.refusal)
				wantFiles(t, tree, files{"f": lines(c.file)})
				return
			}
			must(t, err)
			wantFiles(t, tree, files{"f": lines(c.want), "new": lines("x")})
		})
	}
}

func TestNearestPlacement(t *testing.T) {
	for stated, want := range map[string]string{
		"3": "0 a B c 1 2 3 a b c 4", "5": "0 a B c 1 2 3 a b c 4", "6": "0 a b c 1 2 3 a B c 4", "99": "0 a b c 1 2 3 a B c 4",
	} {
		p, err := patch.Parse([]byte(strings.ReplaceAll(change, "2,3", stated+",3")))
		must(t, err)
		tree := files{"f": lines("0 a b c 1 2 3 a b c 4")}.tree()
		must(t, tree.ApplyWith(p, patch.Nearest))
		wantFiles(t, tree, files{"f": lines(want)})
	}
}

func TestSavedForms(t *testing.T) {
	const mail = "From: A <a@example.com>\nSubject: [PATCH v2 1/3] Do\n it\n\nWhy.\n---\n f | 2 +-\n 1 file changed\n\n" +
		"diff --git a/f b/f\nindex 1234567..89abcde 100644\n" + change + "-- \n2.39.5\n\n"
	for name, text := range map[string]string{
		"mail":         mail,
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(mail, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(mail, "\n", "\r"),
		"UTF-16":       "\xff\xfe" + strings.Join(strings.Split(mail, ""), "\x00") + "\x00",
		"mail headers": "Received: by x\n\tfor y\nMessage-ID: <1@example.com>\n" + mail,
		"a remark":     "# ours\n\nFrom 1234 Mon Sep 17 00:00:00 2001\n" + mail,
		"DEP-3":        "Description: Do it\n Why.\nAuthor: A <a@example.com>\n\nIndex: x/f\n" + change,
		"git show":     "commit 1234\nAuthor: A <a@example.com>\n\n    Do it\n\n    Why.\n\n" + strings.TrimSuffix(change, "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			p, err := patch.Parse([]byte(text))
			must(t, err)
			if want := (patch.Header{Author: "A", Email: "a@example.com", Subject: "Do it", Body: "Why."}); p.Header != want {
				t.Errorf("the header is %+v", p.Header)
			}
			tree := files{"f": lines("0 a b c")}.tree()
			must(t, tree.Apply(p))
			wantFiles(t, tree, files{"f": lines("0 a B c")})
		})
	}
}

var refusals = []struct{ text, want string }{
	{"", "no unified diff"},
	{strings.ReplaceAll(change, "\n", " "), "lost its line breaks"},
	{hunk, "line 1: a hunk with no"},
	{strings.TrimSuffix(change, " c\n"), "cut short"},
	{change + "+extra\n", "line 8: the hunk at line 3 is longer"},
	{strings.Replace(change, " a\n", "a\n", 1), "lacks its leading space"},
	{strings.Replace(change, "-2,3", "-2,x", 1), "malformed hunk header"},
	{strings.Replace(change, "-2,3", "-2,99999999999999999999", 1), "number of lines"},
	{strings.ReplaceAll(change, "/f", "/absent"), "no such file"},
	{create("b/f"), "creates f, which exists"},
	{create("b/dir"), "creates dir, which is a directory"},
	{create("b/f/x"), "f is a file"},
	{create("b/../x"), "leaves the tree"},
	{create("/x"), "leaves the tree"},
	{create("b/.GIT/config"), "leaves the tree"},
	{create("b/link/x"), "leaves the tree"},
	{createLink("l", "/x"), "leaves the tree"},
	{createLink("dir/l", "../../x"), "leaves the tree"},
	{createLink("l", "link/../x"), "leaves the tree"},
	{createLink("l", "dir") + create("b/l/x"), "leaves the tree"},
	{"diff --git a/f b/../x\nrename from f\nrename to ../x\n", "leaves the tree"},
	{"diff --git a/m b/m\nnew file mode 160000\n", "neither a file nor a link"},
	{"diff --git a/f b/f\ndeleted file mode 100644\n", "holds more than"},
	{"diff --git a/f b/f\nindex 1234567..89abcde 100644\nBinary files a/f and b/f differ\n", "--binary"},
}

func sample() files { return files{"f": lines("0 a b c"), "dir/g": lines("g"), "link": link("dir")} }

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		t.Run(c.want, func(t *testing.T) {
			tree := sample().tree()
			wantError(t, apply(tree, c.text), c.want)
			wantFiles(t, tree, sample())
		})
	}
}

func TestLimits(t *testing.T) {
	_, err := patch.Parse(make([]byte, patch.MaxSize+1))
	wantError(t, err, "limit of 128 MiB")
	binary := string(between(t, patch.Header{}, nil, files{"b": regular("\x00")}))
	wantError(t, apply(files{}.tree(), strings.Replace(binary, "literal 1\n", "literal 999999999999\n", 1)), "limit of 128 MiB")
}

// FuzzApply wants any text refused with nothing changed, or applied inside the tree.
func FuzzApply(f *testing.F) {
	f.Add(change)
	f.Add(createLink("dir/l", "../f"))
	for _, c := range refusals {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree := sample().tree()
		if apply(tree, text) != nil {
			wantFiles(t, tree, sample())
		}
		for _, name := range tree.Touched() {
			must(t, patch.CheckPath(name))
		}
	})
}
