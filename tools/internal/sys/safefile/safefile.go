// Package safefile writes beside the target and then renames, so that a
// command that fails or is killed leaves no half-written file.
package safefile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Write replaces the file at path, and makes its directory if need be. If path is a link,
// its target is replaced. A pipe or a device is written to, and stays what it is.
func Write(path string, data []byte) error {
	return From(path, 0o644, bytes.NewReader(data))
}

// From is Write with what r holds.
func From(path string, mode fs.FileMode, r io.Reader) error {
	w, err := prepare(path, mode, r)
	if err != nil {
		return err
	}
	defer w.discard()
	return w.finish()
}

// write is a file's new content, ready to take its place.
type write struct {
	target  string
	staged  string // empty for a stream
	content io.Reader
}

func prepare(path string, mode fs.FileMode, r io.Reader) (w write, err error) {
	w = write{target: path, content: r}
	if isStream(path) {
		return w, nil
	}
	if w.target, err = Resolve(path); err != nil {
		return w, err
	}
	if info, err := os.Stat(w.target); err == nil && info.IsDir() {
		return w, fault.BadInput("%s is a directory, and a file is to be written there", path)
	}
	w.staged, err = stage(w.target, mode, r)
	return w, err
}

func (w write) finish() error {
	if w.staged == "" {
		return writeStream(w.target, w.content)
	}
	return os.Rename(w.staged, w.target)
}

func (w write) discard() { _ = os.Remove(w.staged) } // it is gone already unless something failed

func stage(path string, mode fs.FileMode, r io.Reader) (string, error) {
	if err := MkdirAll(filepath.Dir(path)); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".kubequilt-*")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(f, r)
	if err = errors.Join(err, f.Chmod(mode), f.Close(), GiveToCaller(f.Name())); err != nil {
		return "", errors.Join(err, os.Remove(f.Name()))
	}
	return f.Name(), nil
}

// Change is a file's new content. Nil Data removes the file.
type Change struct {
	Path string
	Data []byte
}

// Commit makes the changes in order, each as Write does. It stages every file before
// it replaces the first, so that a full disk or a denied write changes nothing.
func Commit(changes []Change) (err error) {
	writes := make([]write, len(changes))
	for i, c := range changes {
		if c.Data != nil {
			if writes[i], err = prepare(c.Path, 0o644, bytes.NewReader(c.Data)); err != nil {
				return err
			}
			defer writes[i].discard()
		}
	}
	for i, c := range changes {
		if c.Data != nil {
			if err := writes[i].finish(); err != nil {
				return err
			}
			continue
		}
		if err := os.Remove(c.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		_ = syscall.Rmdir(filepath.Dir(c.Path)) // succeeds only if that was its last file, and never for a link
	}
	return nil
}

// Copy copies a program to dst, unless dst is an earlier copy that is unchanged.
func Copy(src, dst string) error {
	in, err := os.Open(src)
	if err != nil {
		return err
	}
	defer in.Close()
	want, err := in.Stat()
	if err != nil {
		return err
	}
	if have, err := os.Stat(dst); err == nil && have.Size() == want.Size() && have.ModTime().Equal(want.ModTime()) {
		return nil
	}
	if err := From(dst, 0o755, in); err != nil || isStream(dst) {
		return err
	}
	return os.Chtimes(dst, want.ModTime(), want.ModTime())
}

// NewDir has fill write a directory, which appears at path only when it is
// whole. The path must be absent or an empty directory.
func NewDir(path string, fill func(dir string) error) (err error) {
	if err := CheckEmpty(path); err != nil {
		return err
	}
	if path, err = Resolve(path); err != nil {
		return err
	}
	_, statErr := os.Stat(path)
	exists := statErr == nil
	parent := filepath.Dir(path)
	if exists {
		parent = path // it may be a mount point or a shell's directory, and so has to stay
	}
	if err := MkdirAll(parent); err != nil {
		return err
	}
	staged, err := os.MkdirTemp(parent, ".kubequilt-*")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staged)) }()
	if err := fill(staged); err != nil {
		return err
	}
	if err := errors.Join(os.Chmod(staged, 0o755), GiveToCaller(staged)); err != nil {
		return err
	}
	if !exists {
		return os.Rename(staged, path)
	}
	entries, err := os.ReadDir(staged)
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(staged, entry.Name()), filepath.Join(path, entry.Name())))
	}
	return err
}

// CheckEmpty refuses a path that holds anything.
func CheckEmpty(path string) error {
	entries, err := os.ReadDir(path)
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		return fault.BadInput("%s is not a directory; name a new or an empty one", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fault.BadInput("%w", err)
	case len(entries) > 0:
		return fault.BadInput("%s is not empty; name a new or an empty directory", path)
	}
	return nil
}

// MkdirAll is os.MkdirAll with the new directories given to the caller.
func MkdirAll(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if parent := filepath.Dir(dir); parent != dir {
		if err := MkdirAll(parent); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return GiveToCaller(dir)
}

// GiveToCaller hands path and all below it to the user who ran sudo, if one did.
func GiveToCaller(path string) error {
	uid, uidErr := strconv.Atoi(os.Getenv("SUDO_UID"))
	gid, gidErr := strconv.Atoi(os.Getenv("SUDO_GID"))
	if os.Geteuid() != 0 || uidErr != nil || gidErr != nil {
		return nil
	}
	return Chown(path, uid, gid)
}

// Chown changes the owner of path and of all below it.
func Chown(path string, uid, gid int) error {
	return filepath.WalkDir(path, func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(name, uid, gid)
	})
}
