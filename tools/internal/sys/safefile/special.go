package safefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

const (
	maxLinks = 40 // as Linux
	// A pipe's reader may start after us, as in a shell's pipeline.
	readerPatience = 10 * time.Second
	readerPoll     = 10 * time.Millisecond
)

// Resolve is the absolute path that a write to path reaches. That file need not exist.
func Resolve(path string) (string, error) {
	chain, err := follow(path)
	if err != nil {
		return "", err
	}
	return chain[len(chain)-1], nil
}

// follow lists path and each link's target in turn.
func follow(path string) (chain []string, err error) {
	name, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	for range maxLinks {
		dir, base := filepath.Split(name)
		if actual, err := filepath.EvalSymlinks(dir); err == nil {
			dir = actual
		}
		name = filepath.Join(dir, base)
		chain = append(chain, name)
		target, err := os.Readlink(name)
		if err != nil { // it is no link
			return chain, nil
		}
		if name = strings.TrimRight(target, "/"); !filepath.IsAbs(target) {
			name = dir + "/" + name // not Join, which would take a .. for text although a link may come before it
		}
	}
	return nil, fault.BadInput("%s: %w", path, syscall.ELOOP)
}

// isStream reports whether path is a pipe, a device, or an open file such as /dev/stdout.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	chain, _ := follow(path) // Stat has followed it
	return !info.Mode().IsRegular() || slices.ContainsFunc(chain, func(name string) bool {
		isOpenFile, _ := filepath.Match("/proc/*/fd/*", name) // the pattern is well formed
		return isOpenFile
	})
}

// writeStream opens without blocking, or a pipe with no reader would stop the command for good.
func writeStream(path string, r io.Reader) error {
	for start := time.Now(); ; time.Sleep(readerPoll) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
		switch {
		case err == nil:
			_, err = io.Copy(f, r)
			return errors.Join(err, f.Close())
		case !errors.Is(err, syscall.ENXIO):
			return err
		case time.Since(start) > readerPatience:
			return fault.BadInput("%s is no plain file, and nothing reads from it", path)
		}
	}
}

// Clear removes the plain file that a write to path would replace. A link to it stays, as does a pipe or a device.
func Clear(path string) error {
	target, err := Resolve(path)
	if err != nil || isStream(path) {
		return err
	}
	if err := os.Remove(target); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
