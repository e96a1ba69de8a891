package txn

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func repoWith(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			got[name] = string(data)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("the files are %q, want %q", got, want)
	}
}

func TestReaderUndoesAKilledCommitButKeepsLaterEdits(t *testing.T) {
	dir := repoWith(t, map[string]string{"series/a": "old", "series/b": "old", "patches/gone/c": "old"})
	tx := &Tx{dir: dir}
	changes := []Change{{Path: "series/a", Data: []byte("new")}, {Path: "series/b", Data: []byte("new")}, {Path: "patches/gone/c"}, {Path: "patches/new/d", Data: []byte("new")}}
	j, err := tx.plan(changes)
	must(t, err)
	must(t, j.apply(changes))
	must(t, os.Rename(tx.path(string(committed)), tx.path(string(swapping)))) // as if killed before the last rename
	must(t, os.WriteFile(tx.path("series/b"), []byte("by hand"), 0o600))

	must(t, View(dir, func() error {
		wantFiles(t, dir, map[string]string{"series/a": "old", "series/b": "by hand", "patches/gone/c": "old"})
		return nil
	}))
	if exists(tx.path("patches/new")) || exists(tx.path(StateDir)) {
		t.Error("an empty directory is left")
	}
}

func TestReaderSeesOldOrNew(t *testing.T) {
	dir := repoWith(t, map[string]string{"series/a": "0", "patches/b": "0"})
	done := make(chan error, 1)
	go func() {
		done <- Writer{}.Run(t.Context(), dir, false, func(tx *Tx) (err error) {
			for _, n := range "123456789" {
				err = errors.Join(err, tx.Commit([]Change{{Path: "patches/b", Data: []byte{byte(n)}}, {Path: "series/a", Data: []byte{byte(n)}}}))
				time.Sleep(time.Millisecond) // lets the reader in
			}
			return err
		})
	}()
	for len(done) == 0 {
		must(t, View(dir, func() error {
			a, aErr := os.ReadFile(filepath.Join(dir, "series/a"))
			time.Sleep(2 * time.Millisecond) // gives the writer its chance
			b, err := os.ReadFile(filepath.Join(dir, "patches/b"))
			if string(a) != string(b) {
				t.Errorf("read %s with %s", a, b)
			}
			return errors.Join(aErr, err)
		}))
	}
	must(t, <-done)
}

func TestLinksAndModes(t *testing.T) {
	dir := repoWith(t, map[string]string{"elsewhere": "old", "patches/shared": "old", "series/private": "old"})
	must(t, os.Symlink("../elsewhere", filepath.Join(dir, "series/link")))
	must(t, os.Symlink("shared", filepath.Join(dir, "patches/link")))
	must(t, Writer{}.Run(t.Context(), dir, false, func(tx *Tx) error {
		return tx.Commit([]Change{{Path: "series/link", Data: []byte("new")}, {Path: "patches/link", Data: []byte("new")}, {Path: "series/private", Data: []byte("new")}})
	}))
	wantFiles(t, dir, map[string]string{"elsewhere": "new", "series/link": "new", "patches/shared": "old", "patches/link": "new", "series/private": "new"})
	if info, err := os.Stat(filepath.Join(dir, "series/private")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode has changed: %v, %v", info, err)
	}
}

func TestWaitingCanBeInterrupted(t *testing.T) {
	dir := t.TempDir()
	must(t, Writer{}.Run(t.Context(), dir, false, func(*Tx) error {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := (Writer{}).Run(ctx, dir, false, func(*Tx) error { return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("the second writer got %v", err)
		}
		return nil
	}))
}
