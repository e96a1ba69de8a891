package patch_test

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

type files map[string]*patch.File

func regular(text string) *patch.File { return &patch.File{Data: []byte(text), Mode: patch.Regular} }
func link(target string) *patch.File  { return &patch.File{Data: []byte(target), Mode: patch.Symlink} }

// lines is a file with a line a word.
func lines(words string) *patch.File { return regular(strings.ReplaceAll(words, " ", "\n") + "\n") }

func (f files) tree() *patch.Tree {
	base := fstest.MapFS{}
	for name, file := range f {
		mode := fs.FileMode(file.Mode).Perm()
		if file.Mode == patch.Symlink {
			mode = fs.ModeSymlink
		}
		base[name] = &fstest.MapFile{Data: file.Data, Mode: mode}
	}
	return patch.NewTree(base)
}

func between(t *testing.T, header patch.Header, before, after files) []byte {
	t.Helper()
	old := before.tree()
	changed := old.Clone()
	for name := range before {
		changed.Set(name, nil)
	}
	for name, f := range after {
		changed.Set(name, f)
	}
	p, err := patch.Between(header, old, changed)
	must(t, err)
	return p.Format()
}

func apply(tree *patch.Tree, text string) error {
	p, err := patch.Parse([]byte(text))
	if err != nil {
		return err
	}
	return tree.Apply(p)
}

func wantFiles(t *testing.T, tree *patch.Tree, want files) {
	t.Helper()
	names, err := tree.List(".")
	must(t, err)
	if wanted := slices.Sorted(maps.Keys(want)); !slices.Equal(names, wanted) {
		t.Fatalf("the files are %q, want %q", names, wanted)
	}
	for _, name := range names {
		f, err := tree.Read(name)
		must(t, err)
		if !f.Equal(want[name]) {
			t.Errorf("%s is %o %q, want %o %q", name, f.Mode, f.Data, want[name].Mode, want[name].Data)
		}
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
