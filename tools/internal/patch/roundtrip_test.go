package patch_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
)

// awkwardChange has every kind of change, and random edits to repetitive text.
func awkwardChange(seed uint64) (before, after files) {
	before = files{
		"gone": lines("x"), "mode": lines("x"), "binary": regular("\x00a"), "link": link("mode"), "to-link": lines("y"),
		"crlf": regular("a\r\nb\r\n"), "emptied": lines("z"), "to-dir": lines("d"), "to-file/x": lines("e"),
		"moved": lines("1 2 3 4 5 6 7 8 9"), "a b": lines("s"), "ü\"": lines("u"),
	}
	after = files{
		"empty": regular(""), "mode": {Data: []byte("x\n"), Mode: patch.Executable}, "binary": regular("\x00b"), "link": link("crlf"), "to-link": link("mode"),
		"crlf": regular("a\r\nB\r\n"), "emptied": regular(""), "to-dir/x": lines("D"), "to-file": lines("E"),
		"new/place": lines("1 2 3 4 5 6 7 8 nine"), "a b": lines("S"), "ü\"": lines("U"), "new binary": regular("\x00\x01"),
	}
	random := rand.New(rand.NewPCG(seed, 0))
	words := []string{"a\n", "b\n", "}\n", "\n", "-- a/x\n", "++ b/x\n", "@@ -1 +1 @@\n", "\\ x\n", "- \n", "func f() {\n"}
	endings := []string{"", "", "no line break"}
	for i := range 40 {
		var old, changed string
		for range random.IntN(60) {
			word := words[random.IntN(len(words))]
			if random.IntN(12) > 0 {
				old += word
			}
			if random.IntN(12) > 0 {
				changed += word
			}
		}
		name := fmt.Sprint("text/", i)
		before[name], after[name] = regular(old+endings[random.IntN(3)]), regular(changed+endings[random.IntN(3)])
	}
	return before, after
}

func roundTrip(t *testing.T, before, after files) {
	t.Helper()
	text := between(t, patch.Header{Subject: "Change"}, before, after)
	p, err := patch.Parse(text)
	must(t, err)
	tree := before.tree()
	must(t, tree.Apply(p))
	wantFiles(t, tree, after)
	if again := p.Format(); !bytes.Equal(again, text) {
		t.Errorf("reading and writing turns\n%s\ninto\n%s", text, again)
	}
}

func TestBetweenRoundTrip(t *testing.T) {
	for seed := range uint64(20) {
		before, after := awkwardChange(seed)
		roundTrip(t, before, after)
		roundTrip(t, after, before)
	}
}

func FuzzBetween(f *testing.F) {
	f.Add("a\nb\n", "a\nb")
	f.Add("", "\r\n")
	f.Add("\x00", "x\n")
	f.Fuzz(func(t *testing.T, old, changed string) {
		if old != changed {
			roundTrip(t, files{"f": regular(old)}, files{"f": regular(changed)})
		}
	})
}

func TestGitAgrees(t *testing.T) {
	before, after := awkwardChange(1)
	repo := git.Repo{Dir: t.TempDir()}
	run := func(stdin []byte, args ...string) []byte {
		t.Helper()
		out, err := repo.Run(t.Context(), bytes.NewReader(stdin), append([]string{"-c", "user.name=kubequilt", "-c", "user.email=test@example.com"}, args...)...)
		must(t, err)
		return out
	}
	onDisk := func() *patch.Tree { return patch.NewTree(os.DirFS(repo.Dir)) }
	must(t, before.tree().WriteDir(repo.Dir, "."))
	run(nil, "init")
	run(nil, "add", "-A")
	run(nil, "commit", "-m", "base")

	header := patch.Header{Author: "Zoë", Email: "z@example.com", Subject: "Größe", Body: "Naïve."}
	run(between(t, header, before, after), "am", "--keep-cr")
	wantFiles(t, onDisk(), after)

	theirs := run(nil, "format-patch", "--stdout", "--binary", "-M", "-1")
	if !strings.Contains(string(theirs), "rename to new/place") {
		t.Fatalf("git found no rename:\n%s", theirs)
	}
	p, err := patch.Parse(theirs)
	must(t, err)
	if p.Author != header.Author || p.Message() != header.Message() {
		t.Errorf("the header came back as %+v", p.Header)
	}
	tree := before.tree()
	must(t, tree.Apply(p))
	wantFiles(t, tree, after)

	back := between(t, header, after, before)
	tree = onDisk()
	must(t, apply(tree, string(back)))
	wantFiles(t, tree, before)
	run(back, "apply")
	wantFiles(t, onDisk(), before)
}
