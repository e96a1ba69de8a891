package series

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

var goodConfig = "base: v1.30.0\nhash: h1:" + strings.Repeat("A", 43) + "=\n"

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
	{goodConfig + "build: {tags: ['a b']}", "", "not a valid Go build tag"},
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
