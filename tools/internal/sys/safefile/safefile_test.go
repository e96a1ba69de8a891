package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/iotest"
)

// wantOnly wants dir to hold one file, f, with this text.
func wantOnly(t *testing.T, dir, text string) {
	t.Helper()
	entries, dirErr := os.ReadDir(dir)
	data, err := os.ReadFile(filepath.Join(dir, "f"))
	if len(entries) != 1 || string(data) != text {
		t.Errorf("%s holds %v, and f is %q; want only f, with %q (%v)", dir, entries, data, text, errors.Join(dirErr, err))
	}
}

func TestFailedWritesChangeNothing(t *testing.T) {
	dir := t.TempDir()
	f := filepath.Join(dir, "f")
	if err := Write(f, []byte("old")); err != nil {
		t.Fatal(err)
	}
	for name, err := range map[string]error{
		"a broken reader":     From(f, 0o644, iotest.ErrReader(io.ErrUnexpectedEOF)),
		"a bad second change": Commit([]Change{{f, []byte("new")}, {filepath.Join(f, "below"), []byte("x")}}),
		"a full directory":    NewDir(dir, func(string) error { return nil }),
		"a failed fill": NewDir(filepath.Join(dir, "new"), func(staged string) error {
			return errors.Join(Write(filepath.Join(staged, "half"), nil), io.ErrShortWrite)
		}),
	} {
		if err == nil {
			t.Errorf("%s gives no error", name)
		}
	}
	wantOnly(t, dir, "old")
}

func TestNewDirThenCommit(t *testing.T) {
	for _, dir := range []string{t.TempDir(), filepath.Join(t.TempDir(), "a", "b")} {
		err := errors.Join(
			NewDir(dir, func(staged string) error { return Write(filepath.Join(staged, "sub", "g"), nil) }),
			os.Rename(filepath.Join(dir, "sub", "g"), filepath.Join(dir, "sub", "h")),
			Commit([]Change{{filepath.Join(dir, "f"), []byte("new")}, {filepath.Join(dir, "sub", "h"), nil}}),
		)
		if err != nil {
			t.Fatal(err)
		}
		wantOnly(t, dir, "new")
	}
}
