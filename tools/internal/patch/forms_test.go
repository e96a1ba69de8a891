package patch_test

import (
	"bytes"
	"encoding/base64"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
)

const (
	fromLine   = "From 0123456789012345678901234567890123456789 Mon Sep 17 00:00:00 2001\n"
	mailTop    = fromLine + "From: A <a@example.com>\nSubject: [PATCH] Do it\n"
	gitChange  = "diff --git a/f b/f\nindex 1234567..89abcde 100644\n" + change
	firstMail  = mailTop + "\nWhy.\n---\n" + gitChange + "-- \n2.39.5\n\n"
	secondMail = fromLine + "From: B <b@example.com>\nDate: Sun, 9 Sep 2001 01:46:40 +0000\nSubject: [PATCH 2/2] Go on\n\nBecause.\n\nSigned-off-by: B <b@example.com>\n---\n" +
		"--- a/f\n+++ b/f\n@@ -3,2 +3,2 @@\n B\n-c\n+C\n"
	coverLetter = fromLine + "From: A <a@example.com>\nSubject: [PATCH 0/2] Both\n\nAll of it.\n\n"
	indented    = "--- a/code\n+++ b/code\n@@ -1,5 +1,5 @@\n {\n \tx\n-\ty\n+\tY\n \tz\n \n"
	epoch       = "\t1970-01-01 01:00:00.000000000 +0100\n"
	today       = "\t2020-02-03 04:05:06.000000000 +0100\n"
)

func crlf(text string) string   { return strings.ReplaceAll(text, "\n", "\r\n") }
func utf16(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }

func formsBase() files {
	return files{
		"f": lines("0 a b c"), "dir/g": lines("g"), "a b": lines("s"), "code": regular("{\n\tx\n\ty\n\tz\n\n"),
		"dos": regular("a\r\n"), "latin": regular("caf\xe9\n"), "bare": regular("x"),
	}
}

var (
	changed     = files{"f": lines("0 a B c")}
	codeChanged = files{"code": regular("{\n\tx\n\tY\n\tz\n\n")}
	// newBinary is what git writes for a file of one zero byte.
	newBinary = "diff --git a/bin b/bin\nnew file mode 100644\nindex " + strings.Repeat("0", 40) + "..f76dd238ade08917e6712764a16a22005a50573d\n" +
		"GIT binary patch\nliteral 1\nIcmZPo000310RR91\n\nliteral 0\nHcmV?d00001\n\n"
)

// diffForms has each form of diff, and what it does to formsBase. A nil file is deleted.
var diffForms = []struct {
	name, text string
	strip      int
	want       files
}{
	{"plain", change, 1, changed},
	{"git", gitChange, 1, changed},
	{"-p0", "--- f\n+++ ./f\n" + hunk, 0, changed},
	{"-p0 git", "diff --git a b a b\nold mode 100644\nnew mode 100755\n", 0, files{"a b": {Data: []byte("s\n"), Mode: patch.Executable}}},
	{"-p2", "--- x/y//f\n+++ x/y//f\n" + hunk, 2, changed},
	{".orig file", "--- x/f.orig" + today + "+++ x/f" + today + hunk, 1, changed},
	{".orig directory", "diff -ru x.orig/f x/f\n--- x.orig/f" + today + "+++ x/f" + today + hunk + "Only in x: y\n", 1, changed},
	{".new file", "--- a/f" + today + "+++ b/f.new" + today + hunk, 1, changed},
	{"spaces before the date", strings.ReplaceAll("--- a/f"+today+"+++ b/f"+today, "\t", "   ") + hunk, 1, changed},
	{"a changed file from 1970", "--- a/f" + epoch + "+++ b/f" + epoch + hunk, 1, changed},
	{"diff -N", "--- a/n" + epoch + "+++ b/n" + today + "@@ -0,0 +1 @@\n+n\n--- a/dir/g" + today + "+++ b/dir/g" + epoch + "@@ -1 +0,0 @@\n-g\n", 1, files{"n": lines("n"), "dir/g": nil}},
	{"diff -N, old dates", "--- a/dir/g\tMon Feb  3 04:05:06 2020\n+++ b/dir/g\tWed Dec 31 19:00:00 1969\n@@ -1 +0,0 @@\n-g\n", 1, files{"dir/g": nil}},
	{"deletion", "diff --git a/dir/g b/dir/g\ndeleted file mode 100644\n--- a/dir/g\n+++ /dev/null\n@@ -1 +0,0 @@\n-g\n", 1, files{"dir/g": nil}},
	{"new file with no mode", "diff --git a/n b/n\n" + create("b/n"), 1, files{"n": lines("x")}},
	{"new file with an old name", "diff --git a/n b/n\nnew file mode 100644\n--- a/n\n+++ b/n\n@@ -0,0 +1 @@\n+n\n", 1, files{"n": lines("n")}},
	{"rename", "diff --git a/f b/h\nsimilarity index 75%\nrename from f\nrename to h\n--- a/f\n+++ b/h\n" + hunk, 1, files{"f": nil, "h": changed["f"]}},
	{"rename, -p0", "diff --git f dir/h\nrename from f\nrename to dir/h\n--- f\n+++ dir/h\n" + hunk, 0, files{"f": nil, "dir/h": changed["f"]}},
	{"copy", "diff --git a/dir/g b/h\nsimilarity index 100%\ncopy from dir/g\ncopy to h\n", 1, files{"h": lines("g")}},
	{"mode", "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n" + change, 1, files{"f": {Data: changed["f"].Data, Mode: patch.Executable}}},
	{"symlink", createLink("dir/l", "../f"), 1, files{"dir/l": link("../f")}},
	{"binary", newBinary, 1, files{"bin": regular("\x00")}},
	{"binary, trimmed", strings.TrimSpace(newBinary), 1, files{"bin": regular("\x00")}},
	{"space in a name", "--- a/a b\t\n+++ b/a b\t\n@@ -1 +1 @@\n-s\n+S\n", 1, files{"a b": lines("S")}},
	{"quoted name", create(`"b/caf\303\251"`), 1, files{"café": lines("x")}},
	{"blank context without its space", strings.Replace(indented, "\n \n", "\n\n", 1), 1, codeChanged},
	{"indented context without its space", strings.ReplaceAll(indented, "\n \t", "\n\t"), 1, codeChanged},
	{"blank context trimmed off the end", strings.TrimSpace(indented), 1, codeChanged},
	{"no newline in the file", "--- a/bare\n+++ b/bare\n@@ -1 +1 @@\n-x\n\\ No newline at end of file\n+y\n\\ No newline at end of file\n", 1, files{"bare": regular("y")}},
	{"no newline in the patch", strings.TrimSpace(change), 1, changed},
	{"not UTF-8", "--- a/latin\n+++ b/latin\n@@ -1 +1 @@\n-caf\xe9\n+\xff\xfe\n", 1, files{"latin": regular("\xff\xfe\n")}},
	{"a file with CRLF", "--- a/dos\n+++ b/dos\n@@ -1 +1 @@\n-a\r\n+b\r\n", 1, files{"dos": regular("b\r\n")}},
	{"several commits", firstMail + secondMail, 1, files{"f": lines("0 a B C")}},
}

// savings are the ways to save a file that must not change its meaning.
var savings = map[string]func(string) string{
	"as it is":     func(text string) string { return text },
	"CRLF and BOM": func(text string) string { return "\ufeff" + crlf(text) },
	"CRLF twice":   func(text string) string { return crlf(crlf(text)) },
}

func TestDiffForms(t *testing.T) {
	for _, c := range diffForms {
		t.Run(c.name, func(t *testing.T) {
			want := formsBase()
			maps.Copy(want, c.want)
			maps.DeleteFunc(want, func(_ string, f *patch.File) bool { return f == nil })
			var canonical []byte
			for how, save := range savings {
				p, err := patch.ParseStripped([]byte(save(c.text)), c.strip)
				if err != nil {
					t.Fatalf("%s: %v", how, err)
				}
				tree := formsBase().tree()
				must(t, tree.Apply(p))
				wantFiles(t, tree, want)
				if canonical != nil && !bytes.Equal(canonical, p.Format()) {
					t.Errorf("%s gives\n%s\nand another way\n%s", how, p.Format(), canonical)
				}
				canonical = p.Format()
			}
			repo := git.Repo{Dir: t.TempDir()}
			must(t, formsBase().tree().WriteDir(repo.Dir, "."))
			_, err := repo.Run(t.Context(), bytes.NewReader(canonical), "apply")
			must(t, err)
			wantFiles(t, patch.NewTree(os.DirFS(repo.Dir)), want)
		})
	}
}

func TestJoinedFilesKeepTheirLineEnds(t *testing.T) {
	tree := formsBase().tree()
	must(t, apply(tree, change+crlf(create("b/n"))+"--- a/dos\n+++ b/dos\n@@ -1 +1 @@\n-a\r\n+b\r\n"))
	want := formsBase()
	maps.Copy(want, files{"f": changed["f"], "n": lines("x"), "dos": regular("b\r\n")})
	wantFiles(t, tree, want)
}

func byA(body string) patch.Header {
	return patch.Header{Author: "A", Email: "a@example.com", Subject: "Do it", Body: body}
}

// headerForms each end in a diff that makes the usual change.
var headerForms = []struct {
	name, text string
	want       patch.Header
}{
	{"folded and RFC 2047", "From: =?ISO-8859-1?Q?Zo=EB?=\n <z@example.com>\nSubject: [PATCH v2 1/3] =?UTF-8?q?Gr=C3=B6?=\n =?UTF-8?b?w59l?= of\n\tit\n\n" + change,
		patch.Header{Author: "Zoë", Email: "z@example.com", Subject: "Größe of it"}},
	{"a line break in a name", "From: =?UTF-8?q?A=0ATo:_b?= <a@example.com>\nSubject: Do it\n\n" + change,
		patch.Header{Author: "A To: b", Email: "a@example.com", Subject: "Do it"}},
	{"--- in the message", mailTop + "\nAbove.\n---\nBelow.\n---\n f | 2 +-\n 1 file changed\n\n" + gitChange, byA("Above.\n---\nBelow.")},
	{"a mail in the message", mailTop + "\nIt was:\n" + fromLine + "From: B <b@example.com>\n---\n" + change, byA("It was:\n" + fromLine + "From: B <b@example.com>")},
	{"in-body fields", "From: S <s@example.com>\nSubject: Fwd\n\nFrom: A <a@example.com>\nSubject: Do it\n\nWhy.\n---\n" + change, byA("Why.")},
	{"prose that looks like a field", mailTop + "\nFrom: 1.2 to 1.3\n---\n" + change, byA("From: 1.2 to 1.3")},
	{"a remark above", "Rebased for 1.30.\n\n" + firstMail, byA("Why.\n\nRebased for 1.30.")},
	{"DEP-3", "Description: Do it\n Why.\n .\n More.\nAuthor: A <a@example.com>\nAuthor: B <b@example.com>\nForwarded: no\n---\n" + change,
		byA("Why.\n\nMore.\n\nAuthor: B <b@example.com>\nForwarded: no")},
	{"a charset", mailTop + "Content-Type: text/plain; charset=KOI8-R\n\n\xc4\xc1\n---\n" + change, byA("да")},
	{"no charset", mailTop + "\ncaf\xe9\n---\n" + change, byA("café")},
	{"quoted-printable", mailTop + "Content-Transfer-Encoding: quoted-printable\n\ncaf=C3=A9 x=3D=\n1\n---\n" + strings.Replace(change, "+B", "+=\n=42", 1), byA("café x=1")},
	{"quoted-printable, decoded already", mailTop + "Content-Transfer-Encoding: quoted-printable\n\nx=10, y == 2\n---\n" + change, byA("x=10, y == 2")},
	{"base64", mailTop + "Content-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(crlf("Why.\n---\n"+change))) + "\n", byA("Why.")},
	{"an attachment", mailTop + "Content-Type: multipart/mixed; boundary=\"cut\"\n\nIn parts.\n--cut\nContent-Type: text/plain\n\nWhy.\n---\n\n--cut\n" +
		"Content-Type: text/x-patch\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(gitChange)) + "\n--cut--\n", byA("Why.")},
	{"a cover letter", coverLetter + firstMail, byA("Why.\n\nAlso in this patch: Both\nAuthor: A <a@example.com>\n\nAll of it.")},
}

func TestHeaderForms(t *testing.T) {
	for _, c := range headerForms {
		for how, save := range savings {
			t.Run(c.name+", "+how, func(t *testing.T) {
				p, err := patch.Parse([]byte(save(c.text)))
				must(t, err)
				if p.Header != c.want {
					t.Errorf("the header is %#v, want %#v", p.Header, c.want)
				}
				tree := files{"f": lines("0 a b c")}.tree()
				must(t, tree.Apply(p))
				wantFiles(t, tree, changed)
			})
		}
	}
}

func TestSeveralCommitsLoseNothing(t *testing.T) {
	want := byA("Why.\n\nAlso in this patch: Go on\nAuthor: B <b@example.com>\nDate: " + time.Unix(1e9, 0).UTC().Format("Mon, 2 Jan 2006 15:04:05 -0700") +
		"\n\nBecause.\n\nSigned-off-by: B <b@example.com>")
	for _, text := range []string{firstMail + secondMail, strings.ReplaceAll(firstMail+secondMail, fromLine, "")} {
		for range 2 { // as it came, and as it is written
			p, err := patch.Parse([]byte(text))
			must(t, err)
			if p.Header != want || len(p.Files) != 2 {
				t.Errorf("%d files under %#v", len(p.Files), p.Header)
			}
			text = string(p.Format())
		}
	}
}

func TestSplitMails(t *testing.T) {
	quoting := mailTop + "\nIt was:\n" + fromLine + "From: B <b@example.com>\n---\n" + create("b/n") + "--- a/m\n+++ b/m\n@@ -1 +1 @@\n-" + fromLine + "+To: x\n"
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"a diff":         {change, []string{change}},
		"quoted":         {quoting, []string{quoting}},
		"a cover letter": {coverLetter + firstMail + secondMail, []string{coverLetter, firstMail, secondMail}},
		"CRLF and BOMs":  {"\ufeff" + crlf(firstMail) + "\ufeff" + crlf(secondMail), []string{crlf(firstMail), crlf(secondMail)}},
		"UTF-16":         {"\xff\xfe" + utf16(firstMail+secondMail), []string{firstMail, secondMail}},
		"UTF-16, no BOM": {utf16(firstMail + secondMail), []string{firstMail, secondMail}},
	} {
		got := patch.SplitMails([]byte(c.text))
		if !slices.EqualFunc(got, c.want, func(a []byte, b string) bool { return string(a) == b }) {
			t.Errorf("%s is cut into %q", name, got)
		}
	}
}

var damagedForms = []struct{ name, text, want string }{
	{"breaks to spaces", strings.ReplaceAll(firstMail, "\n", " "), "lost its line breaks"},
	{"breaks to nothing", strings.ReplaceAll(firstMail, "\n", ""), "lost its line breaks"},
	{"breaks lost in a hunk", "--- a/f\n+++ b/f\n" + strings.ReplaceAll(hunk, "\n", " "), "lost its line breaks"},
	{"breaks lost in one diff of two", indented + strings.ReplaceAll(gitChange, "\n", " "), "line 10: the patch has lost its line breaks"},
	{"a web page", "\n<!DOCTYPE html>\n<html><pre>\n" + change + "</pre></html>\n", "web page (HTML)"},
	{"tabs to spaces", strings.ReplaceAll(indented, "\t", "    "), "spaces where the file has tabs"},
	{"tabs to no-break spaces", strings.ReplaceAll(indented, "\t", "\u00a0\u00a0"), "no-break spaces"},
	{"leading no-break spaces", strings.ReplaceAll(change, "\n ", "\n\u00a0"), "line 4: the patch has no-break spaces"},
	{"all no-break spaces", strings.ReplaceAll(change, " ", "\u00a0"), "no-break spaces"},
	{"CR lost", "--- a/dos\n+++ b/dos\n@@ -1 +1 @@\n-a\n+b\n", "has CRLF line ends"},
	{"quoted", "> " + strings.ReplaceAll(change, "\n", "\n> "), "indented or quoted"},
	{"coloured", "\x1b[1m--- a/f\x1b[m\n\x1b[1m+++ b/f\x1b[m\n\x1b[36m@@ -1 +1 @@\x1b[m\n", "--no-color"},
	{"compressed", "\x1f\x8b\x08\x00", "compressed"},
	{"a context diff after a unified one", change + "*** a/g\n--- b/g\n***************\n*** 1 ****\n! g\n--- 1 ----\n! G\n", "context diff"},
	{"cut in a header", change + "diff --git a/g b/g\nindex 1234567..89abcde 100644\n", "cut short"},
	{"cut above a hunk", change + "diff --git a/g b/g\n--- a/g\n+++ b/g\n", "cut short"},
	{"a bad second commit", firstMail + strings.Replace(secondMail, " B\n-", "B\n-", 1), "line 31: the hunk at line 30"},
}

func TestDamagedForms(t *testing.T) {
	for _, c := range damagedForms {
		t.Run(c.name, func(t *testing.T) {
			tree := formsBase().tree()
			wantError(t, apply(tree, c.text), c.want)
			wantFiles(t, tree, formsBase())
		})
	}
}

// FuzzParse wants any text refused, or read as changes that stay in the tree and are the same once written and read again.
func FuzzParse(f *testing.F) {
	for _, c := range diffForms {
		f.Add(c.text, uint8(c.strip))
	}
	for _, c := range headerForms {
		f.Add(crlf(c.text), uint8(1))
	}
	for _, c := range damagedForms {
		f.Add(c.text, uint8(1))
	}
	f.Fuzz(func(t *testing.T, text string, strip uint8) {
		p, err := patch.ParseStripped([]byte(text), int(strip%3))
		if err != nil {
			return
		}
		for _, name := range p.Paths() {
			must(t, patch.CheckPath(name))
		}
		written := p.Format()
		again, err := patch.Parse(written)
		if err != nil || again.FormatDiff() != p.FormatDiff() || !slices.Equal(again.Paths(), p.Paths()) || len(patch.SplitMails(written)) != 1 {
			t.Fatalf("%q is not read back as it is: %v", written, err)
		}
	})
}
