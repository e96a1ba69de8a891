package series

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/fault"
)

var (
	goodConfig = "base: v1.30.0\nhash: h1:" + strings.Repeat("A", 43) + "=\n"
	goodList   = "# top\n\na/1.30.patch # why\nb/1.30.patch -p0\n# end\n"
)

func formatList(lines []Line, footer string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.String())
	}
	return text.String() + footer
}

func TestListKeepsComments(t *testing.T) {
	for _, text := range []string{goodList, "\ufeff" + strings.ReplaceAll(goodList, "\n", " \r\n"), strings.TrimSpace(goodList)} {
		lines, footer, err := ParseList([]byte(text))
		if err != nil || len(lines) != 2 || lines[1].Strip != 0 || lines[1].Number != 4 || formatList(lines, footer) != goodList {
			t.Errorf("%q is read as %#v, %q, %v", text, lines, footer, err)
		}
	}
}

// FuzzList wants a list that is written back to name the same patches.
func FuzzList(f *testing.F) {
	for _, seed := range []string{goodList, "./a/b -p2\t#c\r", "a#b", "a -R"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines, footer, err := ParseList([]byte(text))
		if err != nil || slices.ContainsFunc(lines, func(l Line) bool { return !fixName.MatchString(strings.Replace(l.Path, "/", "", 1)) }) {
			return // no branch loads from it
		}
		again, _, err := ParseList([]byte(formatList(lines, footer)))
		if err != nil || !slices.EqualFunc(lines, again, func(a, b Line) bool { return a.Path == b.Path && a.Strip == b.Strip }) {
			t.Errorf("%#v came back as %#v, %v", lines, again, err)
		}
	})
}

func repoWith(config, list string) *Repo {
	fsys := fstest.MapFS{"series/1.30/branch.yaml": {Data: []byte(config)}, "series/1.30/series": {Data: []byte(list)}}
	for fix, trailer := range map[string]string{"a": "", "b": "", "c": "Requires: a", "d": "Requires: c"} {
		fsys["patches/"+fix+"/p"] = &fstest.MapFile{Data: []byte("Subject: s\n\n" + trailer + "\n--- /dev/null\n+++ b/" + fix + "\n@@ -0,0 +1 @@\n+x\n")}
	}
	return &Repo{FS: fsys}
}

var badBranches = []struct{ config, list, want string }{
	{"", "", "base is"},
	{"base: [", "", "branch.yaml: line 1"},
	{"base: v1.31.0", "", "such as v1.30.0"},
	{"base: v1.30.0\nhash: abc", "", "hash is"},
	{goodConfig + "base: v1.30.1", "", "already defined"},
	{goodConfig + "revison: 2", "", "unknown setting revison"},
	{goodConfig + "revision: 0", "", "revision is 0"},
	{goodConfig + "---\nrevision: 2", "", "second document"},
	{goodConfig + "build: {tags: ['a b']}", "", "no Go build tag"},
	{goodConfig + "build: {versionSuffix: 'a -X b'}", "", "versionSuffix"},
	{goodConfig + "needs: {cgroup: v3}", "", "needs.cgroup"},
	{goodConfig + "omitted: {a: {status: carried, reason: r}}", "", "omitted.a: status"},
	{goodConfig + "omitted: {a: {status: upstream}}", "", "reason is missing"},
	{goodConfig, "a/p -R", `line 1: unexpected "-R"`},
	{goodConfig, "a/p\na/p", "series:2: a is listed twice"},
	{goodConfig, "a/../b/p", "inside patches/"},
	{goodConfig, strings.Repeat("\n", MaxListSize+1), "limit of 4 MiB"},
}

func TestBadBranches(t *testing.T) {
	for _, c := range badBranches {
		_, err := repoWith(c.config, c.list).Branch("1.30")
		if fault.ExitCode(err) != fault.ExitBadInput || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want bad input with %q", err, c.want)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(goodConfig)
	for _, c := range badBranches {
		f.Add(c.config)
	}
	f.Fuzz(func(t *testing.T, config string) {
		b, err := repoWith(config, "").Branch("1.30")
		if err == nil && !strings.HasPrefix(b.Base, "v1.30.") || err != nil && fault.ExitCode(err) != fault.ExitBadInput {
			t.Errorf("got %+v, %v", b, err)
		}
	})
}

func TestControlFollowsRequires(t *testing.T) {
	b, err := repoWith(goodConfig+"---\n# end\n", "a/p\nb/p\nc/p\nd/p").Branch("1.30")
	if err != nil {
		t.Fatal(err)
	}
	if control := b.Control(b.Entry("d")); !slices.Equal(control, []*Entry{b.Entry("a"), b.Entry("c")}) {
		t.Errorf("the control is %v", control)
	}
}
