package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

func noError(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantType(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != want {
		t.Errorf("%s is %v (%v), want the type %v", path, info, err, want)
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s has %q (%v), want %q", path, got, err, want)
	}
}

// eachWriter runs a test in an empty directory for each way to write "new" to a path.
func eachWriter(t *testing.T, test func(t *testing.T, write func(path string) error)) {
	src := filepath.Join(t.TempDir(), "src")
	noError(t, os.WriteFile(src, []byte("new"), 0o644))
	for name, write := range map[string]func(string) error{
		"Write":  func(path string) error { return Write(path, []byte("new")) },
		"Commit": func(path string) error { return Commit([]Change{{path, []byte("new")}}) },
		"Copy":   func(path string) error { return Copy(src, path) },
		"Clear":  func(path string) error { return errors.Join(Clear(path), Write(path, []byte("new"))) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			test(t, write)
		})
	}
}

func TestLinksStay(t *testing.T) {
	eachWriter(t, func(t *testing.T, write func(string) error) {
		noError(t, os.MkdirAll("deep/er", 0o755), os.WriteFile("deep/file", []byte("older"), 0o644),
			os.Symlink("deep/er", "dir"), os.Symlink("dir/../file", "second"), os.Symlink("second", "first"),
			os.Symlink("absent", "dangling"), os.Symlink("loop", "loop"))
		noError(t, write("first"), write("dangling"))
		for _, link := range []string{"first", "second", "dangling"} {
			wantType(t, link, fs.ModeSymlink)
		}
		wantText(t, "deep/file", "new")
		wantText(t, "absent", "new")
		if err := write("loop"); fault.ExitCode(err) != fault.ExitBadInput {
			t.Errorf("a loop of links gives %v", err)
		}
	})
}

func TestPipeStays(t *testing.T) {
	eachWriter(t, func(t *testing.T, write func(string) error) {
		noError(t, unix.Mkfifo("pipe", 0o644))
		var reader sync.WaitGroup
		reader.Go(func() { wantText(t, "pipe", "new") })
		noError(t, write("pipe"))
		wantType(t, "pipe", fs.ModeNamedPipe)
		if !t.Failed() {
			reader.Wait()
		}
	})
}

func TestDevicesStay(t *testing.T) {
	eachWriter(t, func(t *testing.T, write func(string) error) {
		err := errors.Join(unix.Mknod("null", unix.S_IFCHR|0o666, int(unix.Mkdev(1, 3))), unix.Mknod("full", unix.S_IFCHR|0o666, int(unix.Mkdev(1, 7))))
		if err != nil || os.WriteFile("null", nil, 0o666) != nil {
			t.Skip("this user or this file system cannot have devices")
		}
		noError(t, write("null"))
		wantType(t, "null", fs.ModeDevice|fs.ModeCharDevice)
		if err := write("full"); fault.ExitCode(err) != fault.ExitHostLacks {
			t.Errorf("a full device gives %v", err)
		}
	})
}

// As with `-o /dev/stdout >>log`.
func TestOpenFileIsAppendedTo(t *testing.T) {
	eachWriter(t, func(t *testing.T, write func(string) error) {
		noError(t, os.WriteFile("log", []byte("old, "), 0o644))
		log, err := os.Open("log")
		noError(t, err)
		defer log.Close()
		noError(t, write(fmt.Sprint("/proc/self/fd/", log.Fd())))
		wantText(t, "log", "old, new")
	})
}

func TestNewDirThroughLink(t *testing.T) {
	t.Chdir(t.TempDir())
	noError(t, os.Symlink("absent", "link"))
	noError(t, NewDir("link", func(dir string) error { return Write(filepath.Join(dir, "f"), []byte("new")) }))
	wantType(t, "link", fs.ModeSymlink)
	wantText(t, "absent/f", "new")
}
