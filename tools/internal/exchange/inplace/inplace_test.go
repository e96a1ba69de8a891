package inplace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	before = "dir/ dir/deep/ dir/deep/a=644:a file=644:f gone/ gone/b=644:b link=777:file private=600:p"
	after  = "dir=644:now file/ file/c=644:c link=777:dir new/ new/d=644:d private=700:q"
)

// setUp opens a directory that is as before says, and returns the tree that is as after says.
func setUp(t *testing.T) (*Editor, *patch.Tree) {
	dir := t.TempDir()
	regular := func(text string) *patch.File { return &patch.File{Data: []byte(text), Mode: patch.Regular} }
	tree := patch.NewTree(os.DirFS(dir))
	for name, text := range map[string]string{"dir/deep/a": "a", "file": "f", "gone/b": "b", "private": "p"} {
		tree.Set(name, regular(text))
	}
	must(t, errors.Join(tree.WriteDir(dir, "."), os.Symlink("file", filepath.Join(dir, "link")), os.Chmod(filepath.Join(dir, "private"), 0o600)))
	for name, f := range map[string]*patch.File{
		"dir/deep/a": nil, "dir": regular("now"), "file": nil, "file/c": regular("c"), "gone/b": nil, "new/d": regular("d"),
		"link": {Data: []byte("dir"), Mode: patch.Symlink}, "private": {Data: []byte("q"), Mode: patch.Executable},
	} {
		tree.Set(name, f)
	}
	e, err := Open(dir)
	must(t, err)
	t.Cleanup(e.Close)
	return e, tree
}

func want(t *testing.T, dir, listing string) {
	t.Helper()
	var got []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			got = append(got, name+"/")
			return err
		}
		info, infoErr := entry.Info()
		f, err := patch.NewTree(os.DirFS(dir)).Read(name)
		if err := errors.Join(infoErr, err); err != nil {
			return err
		}
		perm := info.Mode().Perm()
		if perm&0o700 == 0o600 && perm != 0o600 {
			perm = 0o644 // whatever the umask
		}
		got = append(got, fmt.Sprintf("%s=%o:%s", name, uint32(perm), f.Data))
		return nil
	}))
	if got := strings.Join(got[1:], " "); got != listing {
		t.Errorf("the directory has\n%s\nwant\n%s", got, listing)
	}
}

func cancelled(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func TestWrite(t *testing.T) {
	e, tree := setUp(t)
	must(t, e.Write(t.Context(), tree, tree.Touched()))
	want(t, e.dir, after)
	if _, err := Open(e.dir); err == nil || !strings.Contains(err.Error(), "another kubequilt") {
		t.Errorf("a second editor: %v", err)
	}
}

func TestFailureRollsBack(t *testing.T) {
	for _, name := range []string{"zz/" + strings.Repeat("x", 300), ".git/hooks/pre-commit"} {
		e, tree := setUp(t)
		tree.Set(name, &patch.File{Mode: patch.Regular})
		if err := e.Write(t.Context(), tree, tree.Touched()); err == nil {
			t.Errorf("%s was written", name)
		}
		want(t, e.dir, before)
	}
}

func TestInterruptRollsBack(t *testing.T) {
	e, tree := setUp(t)
	if err := e.Write(cancelled(t), tree, tree.Touched()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	want(t, e.dir, before)
}

func TestNextRunTakesBackAKilledOne(t *testing.T) {
	e, tree := setUp(t)
	j, err := e.stage(tree, tree.Touched())
	must(t, err)
	if err := e.swap(cancelled(t), j); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	e.Close()

	edited := filepath.Join(e.dir, "new/d")
	must(t, os.WriteFile(edited, []byte("mine"), 0))
	if _, err := Open(e.dir); err == nil || !strings.Contains(err.Error(), "new/d has changed since") {
		t.Fatalf("with an edit since: %v", err)
	}
	must(t, os.WriteFile(edited, []byte("d"), 0))
	next, err := Open(e.dir)
	must(t, err)
	next.Close()
	want(t, e.dir, before)
}
