package patch_test

import (
	"embed"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

func TestRefresh(t *testing.T) {
	const insert = "@@ -2,6 +2,7 @@| a| b| c|+new| d| e| f"
	for _, c := range []struct {
		name, file, hunks string
		want              string // empty if there is no place
		fuzz, places      int
	}{
		{"one line off", "top|A|b|c|d|e|f|end", insert, "top|A|b|c|new|d|e|f|end", 1, 1},
		{"two lines off at each end", "top|A|B|c|d|E|F|end", insert, "top|A|B|c|new|d|E|F|end", 2, 1},
		{"the context above is gone", "c|d|e|f", insert, "c|new|d|e|f", 2, 1},
		{"the context below is gone", "top|a|b|c|d", insert, "top|a|b|c|new|d", 2, 1},
		{"three lines off", "top|a|b|C|d|e|f|end", insert, "", 0, 0},
		{"the nearer of two", "0|1|a|b|c|d|e|f|a|b|c|d|e|f", insert, "0|1|a|b|c|new|d|e|f|a|b|c|d|e|f", 0, 2},
		{
			"the offset of the hunk before counts", "0|1|2|3|4|5|p|q|r|x|y|r|x|y|end", "@@ -2,2 +2,3 @@| p|+one| q|@@ -7,2 +8,3 @@| x|+two| y",
			"0|1|2|3|4|5|p|one|q|r|x|y|r|x|two|y|end", 0, 2,
		},
		{"a removed line differs", "top|a|b|c|OLD|d|e|f", "@@ -2,7 +2,6 @@| a| b| c|-old| d| e| f", "", 0, 0},
		{"no context would be left", "top|A|old|B|end", "@@ -2,3 +2,3 @@| a|-old|+new| b", "", 0, 0},
		{"no context at all", "top|a|b", "@@ -1,0 +2 @@|+new", "", 0, 0},
		{"only braces would be left", "top|X|Y|}||Z|W", "@@ -2,6 +2,7 @@| a| b| }|+new| | e| f", "", 0, 0},
		{"the end of the file has moved on", "top|a|b|c|more", "@@ -2,3 +2,4 @@| a| b| c|+new", "", 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			lines := func(s string) string { return strings.ReplaceAll(s, "|", "\n") + "\n" }
			tree := patch.NewTree(fstest.MapFS{"f": {Data: []byte(lines(c.file))}})
			p, err := patch.Parse([]byte("--- a/f\n+++ b/f\n" + lines(c.hunks)))
			if err != nil {
				t.Fatal(err)
			}
			fresh, guesses, err := tree.Refresh(p, patch.MaxFuzz)
			if len(tree.Touched()) > 0 {
				t.Fatal("Refresh changed the tree")
			}
			if _, refused := errors.AsType[*patch.HunkError](err); refused != (c.want == "") {
				t.Fatalf("got %v, %v", guesses, err)
			} else if refused {
				return
			}
			if len(guesses) != 1 || guesses[0].Fuzz != c.fuzz || guesses[0].Places != c.places {
				t.Errorf("got %v, want fuzz %d and %d places", guesses, c.fuzz, c.places)
			}
			if err := tree.Apply(fresh); err != nil {
				t.Fatal(err)
			}
			if f, _ := tree.Read("f"); string(f.Data) != lines(c.want) {
				t.Errorf("got %q, want %q", f.Data, lines(c.want))
			}
		})
	}
}

func TestRefreshKeepsARename(t *testing.T) {
	tree := patch.NewTree(fstest.MapFS{"f": {Data: []byte("top\nA\nb\nc\nd\n")}})
	p, err := patch.Parse([]byte("diff --git a/f b/g\nrename from f\nrename to g\n--- a/f\n+++ b/g\n@@ -2,4 +2,5 @@\n a\n b\n+new\n c\n d\n"))
	if err != nil {
		t.Fatal(err)
	}
	fresh, _, err := tree.Refresh(p, patch.MaxFuzz)
	if err != nil {
		t.Fatal(err)
	}
	if diff := fresh.FormatDiff(); !strings.Contains(diff, "rename to g\n") || !strings.Contains(diff, " A\n b\n+new\n") {
		t.Errorf("got\n%s", diff)
	}
}

func TestFuzzWeighsTheIgnoredContext(t *testing.T) {
	const diff = "--- a/f\n+++ b/f\n@@ -1,6 +1,7 @@\n a\n b\n c\n+new\n d\n e\n f\n"
	const decoy = "1\n2\nc\nd\n3\n4\n"
	for file, want := range map[string]string{
		decoy + "a\nB\nc\nd\ne\nf\n":      decoy + "a\nB\nc\nnew\nd\ne\nf\n",
		decoy + "A\nb\nc\nnew\nd\ne\nf\n": "", // it has the change
	} {
		p, err := patch.Parse([]byte(diff))
		if err != nil {
			t.Fatal(err)
		}
		tree := patch.NewTree(embed.FS{})
		tree.Set("f", &patch.File{Data: []byte(file), Mode: patch.Regular})
		got := ""
		if fresh, _, err := tree.Refresh(p, patch.MaxFuzz); err == nil && tree.Apply(fresh) == nil {
			f, _ := tree.Read("f")
			got = string(f.Data)
		}
		if got != want {
			t.Errorf("%q became %q; want %q", file, got, want)
		}
	}
}
