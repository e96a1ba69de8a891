package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

func mail(subject, file string) string {
	return "From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001\nFrom: Packager <packager@example.com>\n" +
		"Date: Tue, 2 Jan 2024 03:04:05 +0100\nSubject: " + subject + "\n\nWhy.\n---\n--- a/" + file + "\n+++ b/" + file + "\n@@ -1 +1 @@\n-old\n+new\n"
}

func writeAll(t *testing.T, files map[string]string, save func(string) string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(save(text)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func asItIs(text string) string { return text }

func TestReadHoweverSaved(t *testing.T) {
	one, two := mail("[PATCH 1/2] One", "pkg/a"), mail("[PATCH 2/2] Two", "pkg/b")
	cover := mail("[PATCH 0/2] Both", "interdiff")
	files := map[string]string{
		"debian/patches/series": "# Why.\nsub/one.patch # Ours.\n\ntwo.diff -p1\n", "debian/patches/sub/one.patch": one, "debian/patches/two.diff": two,
		"numbered/0000-cover-letter.patch": cover, "numbered/9-one.patch": one, "numbered/10-two.patch": two, "numbered/README": "Hello.\n",
		"SPECS/k.spec": "Name: k\n# 100%% ours.\nPatch1: 0001-one.patch\nPatch2: 0002-two.patch\n", "SOURCES/0001-one.patch": one, "SOURCES/0002-two.patch": two,
		"mails": cover + "\n" + one + "\n" + two,
	}
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	ways := map[string]func(string) string{
		"clean": asItIs, "CRLF": crlf,
		"BOM":                func(text string) string { return "\ufeff" + text },
		"no last line break": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"backslashes":        strings.NewReplacer("sub/", `sub\`, "a/pkg/", `a\pkg\`, "b/pkg/", `b\pkg\`).Replace,
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return encoded
		},
	}
	var want []string
	for _, text := range []string{one, two} {
		p, err := patch.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		want = append(want, string(p.Format()))
	}
	for way, save := range ways {
		dir := writeAll(t, files, save)
		for path, summary := range map[string]string{
			".": "quilt # Why.\none # Ours. \ntwo", "debian": "quilt # Why.\none # Ours. \ntwo", "debian/patches/series": "quilt # Why.\none # Ours. \ntwo",
			"numbered": "directory one two", "SPECS/k.spec": "spec # 100% ours.\none two", "SPECS": "spec # 100% ours.\none two", "mails": "mbox one two",
		} {
			in, err := Read(filepath.Join(dir, path), ReadOptions{Strip: 1})
			if err != nil || len(in.patches) != len(want) {
				t.Errorf("%s, %s: got %+v, %v", way, path, in, err)
				continue
			}
			got := string(in.Kind)
			for i, it := range itemsOf(in) {
				if got += " " + it.above + it.name + it.beside; string(it.Format()) != want[i] {
					t.Errorf("%s, %s: got\n%s", way, path, it.Format())
				}
			}
			if got != summary {
				t.Errorf("%s, %s: got %q, want %q", way, path, got, summary)
			}
		}
	}
}

func TestReadRefuses(t *testing.T) {
	good := mail("One", "a")
	dir := writeAll(t, map[string]string{
		"outside.patch": good, "in/good.patch": good, "in/cut.patch": strings.TrimSuffix(good, "+new\n"),
		"in/series.up": "../outside.patch", "in/series.windows": `..\outside.patch`, "in/series.absolute": "/outside.patch",
		"in/series.link": "link.patch", "in/series.missing": "good.patch\ngone.patch", "in/series.twice": "good.patch\n./good.patch",
		"in/series.cut": "cut.patch", "in/series.empty": "# Nothing.", "in/series.huge": "huge.patch", "in/huge.patch": "",
		"in/up.spec": "Patch1: ../outside.patch", "in/notes": "Some words.", "in/packed": "\x1f\x8b",
		"in/pasted": strings.ReplaceAll(good, "\n", " "), "in/mbox": good + "\n" + strings.TrimSuffix(good, "+new\n"), "other/README": "",
	}, asItIs)
	if err := os.Symlink("../outside.patch", filepath.Join(dir, "in/link.patch")); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(filepath.Join(dir, "in/huge.patch"), patch.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"in/series.up": "leaves the directory", "in/series.windows": "leaves the directory", "in/series.absolute": "leaves the directory",
		"in/series.link": "escapes", "in/series.missing": ":2: there is no file gone.patch", "in/series.twice": "on line 1 already",
		"in/series.cut": "cut.patch: line", "in/series.empty": "holds no patch", "in/series.huge": "limit of 128 MiB",
		"in/up.spec": "leaves the directory", "in/notes": "is not a patch, mbox or spec", "in/packed": "unpack it",
		"in/pasted": "lost its line breaks", "in/mbox": "mail 2", "other": "no series file", "gone": "no such file",
	} {
		_, err := Read(filepath.Join(dir, path), ReadOptions{Strip: 1})
		if fault.ExitCode(err) != fault.ExitBadInput || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestOwnName(t *testing.T) {
	for file, want := range map[string]string{
		"0001-Fix-it-.patch": "Fix-it", "v2-0003-fix.diff": "fix", "118559-fix.patch": "118559-fix", "a fix; $(x).patch": "a-fix-x",
		"0001.patch": "the-subject", "all.patch": "the-subject", "one.mbox": "the-subject", "": "the-subject", "cpu-leak/1.30.patch": "cpu-leak", "bare": "bare",
	} {
		p := &incoming{Patch: &patch.Patch{Header: patch.Header{Subject: "The subject"}}, file: file}
		if got := p.ownName(false); got != want {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}
