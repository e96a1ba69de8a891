package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func fillTree(dir string) error {
	return errors.Join(
		os.Mkdir(filepath.Join(dir, "sub"), 0o755),
		os.WriteFile(filepath.Join(dir, "sub/file"), []byte("content"), 0o755),
		os.WriteFile(filepath.Join(dir, "other"), []byte("other"), 0o644),
		os.Symlink("other", filepath.Join(dir, "link")),
	)
}

// getCounted is Get that also says whether it filled the entry.
func getCounted(t *testing.T, c Cache, kind string, fill func(string) error) (dir string, filled bool) {
	t.Helper()
	dir, err := c.Get(t.Context(), kind, Key("entry"), func(dir string) error {
		filled = true
		return fill(dir)
	})
	must(t, err)
	return dir, filled
}

// nextTick waits out the coarse clock that stamps files.
func nextTick() { time.Sleep(20 * time.Millisecond) }

func TestDamagedEntryIsFilledAgain(t *testing.T) {
	for name, damage := range map[string]func() error{
		"cut short":            func() error { return os.Truncate("sub/file", 3) },
		"missing":              func() error { return os.Remove("sub/file") },
		"stray file":           func() error { return os.WriteFile("sub/stray.go", nil, 0o644) },
		"not executable":       func() error { return os.Chmod("sub/file", 0o644) },
		"other link":           func() error { return errors.Join(os.Remove("link"), os.Symlink("OTHER", "link")) },
		"file for a directory": func() error { return errors.Join(os.RemoveAll("sub"), os.WriteFile("sub", nil, 0o644)) },
		"directory for a file": func() error { return errors.Join(os.Remove("other"), os.MkdirAll("other/x", 0o755)) },
		"empty seal":           func() error { return os.Truncate(sealFile, 0) },
		"no seal":              func() error { return os.Remove(sealFile) },
		"same size and time": func() error {
			info, err := os.Stat("other")
			if err != nil {
				return err
			}
			return errors.Join(os.WriteFile("other", []byte("OTHER"), 0o644), os.Chtimes("other", info.ModTime(), info.ModTime()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := Cache{t.TempDir()}
			dir, _ := getCounted(t, c, "trees", fillTree)
			want, err := digestFiles(dir, writeContent)
			must(t, err)
			t.Chdir(dir)
			nextTick()
			must(t, damage())
			if _, filled := getCounted(t, c, "trees", fillTree); !filled {
				t.Error("the damage is not noticed")
			}
			// "." is the directory as a run that was using it still has it.
			if got, err := digestFiles(dir, writeContent); got != want || err != nil {
				t.Errorf("the entry is not mended (%v)", err)
			} else if _, err := os.Stat("./sub/file"); err != nil {
				t.Errorf("the entry was taken from under its user: %v", err)
			}
			if _, filled := getCounted(t, c, "trees", fillTree); filled {
				t.Error("the mended entry is filled again")
			}
		})
	}
}

func TestCopiedCacheIsSound(t *testing.T) {
	c, copied := Cache{t.TempDir()}, Cache{t.TempDir()}
	getCounted(t, c, "trees", fillTree)
	must(t, os.CopyFS(copied.Dir, os.DirFS(c.Dir)))
	if _, filled := getCounted(t, copied, "trees", fillTree); filled {
		t.Error("an entry with new stamps and the same content is filled again")
	}
}

func TestUnsealedProgramIsKeptIfWhole(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	program, err := os.ReadFile(self)
	must(t, err)
	for _, size := range []int{len(program), len(program) - 1, len(program) / 2, 0} {
		c := Cache{t.TempDir()}
		dir := filepath.Join(c.Dir, "binaries", Key("entry"))
		must(t, errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "kubelet"), program[:size], 0o755)))
		if _, filled := getCounted(t, c, "binaries", fillTree); filled != (size < len(program)) {
			t.Errorf("with %d of %d bytes, filled is %v", size, len(program), filled)
		}
	}
}
