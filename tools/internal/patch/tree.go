package patch

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// Mode is a file's mode as git records it.
type Mode uint32

// The modes that a file can have.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
)

// File is a file's content, or a link's target. It is never changed in place.
type File struct {
	Data []byte
	Mode Mode
}

// Equal reports whether the files are the same. Nil is a file that is absent.
func (f *File) Equal(other *File) bool {
	if f == nil || other == nil {
		return f == other
	}
	return f.Mode == other.Mode && bytes.Equal(f.Data, other.Data)
}

// Tree is a read-only base with changes held in memory.
type Tree struct {
	base    fs.FS
	changes map[string]*File // nil for a deleted file
}

// NewTree returns base, unchanged.
func NewTree(base fs.FS) *Tree { return &Tree{base: base, changes: map[string]*File{}} }

// Clone returns a tree whose later changes do not affect t.
func (t *Tree) Clone() *Tree { return &Tree{base: t.base, changes: maps.Clone(t.changes)} }

// Set replaces a file, or deletes it if f is nil.
func (t *Tree) Set(name string, f *File) { t.changes[name] = f }

// Touched lists the paths that were set, sorted.
func (t *Tree) Touched() []string { return slices.Sorted(maps.Keys(t.changes)) }

// IsTouched reports whether a path was set.
func (t *Tree) IsTouched(name string) bool {
	_, ok := t.changes[name]
	return ok
}

// Read returns a file, or nil if there is none.
func (t *Tree) Read(name string) (*File, error) {
	if f, ok := t.changes[name]; ok {
		return f, nil
	}
	info, err := fs.Lstat(t.base, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, fs.ErrInvalid):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := fs.ReadLink(t.base, name)
		return &File{[]byte(target), Symlink}, err
	}
	f := &File{Mode: Regular}
	if info.Mode()&0o100 != 0 {
		f.Mode = Executable
	}
	f.Data, err = fs.ReadFile(t.base, name)
	return f, err
}

// List returns the paths of all files below dir, sorted. The root is ".".
func (t *Tree) List(dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(t.base, dir, func(name string, entry fs.DirEntry, err error) error {
		switch _, changed := t.changes[name]; {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir() && !changed && entry.Name() != ".git":
			names = append(names, name)
		}
		return nil
	})
	for name, f := range t.changes {
		if f != nil && (dir == "." || strings.HasPrefix(name, dir+"/")) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// Differences lists the paths at which two trees of one base differ, sorted.
func (t *Tree) Differences(other *Tree) ([]string, error) {
	touched := maps.Clone(t.changes)
	maps.Copy(touched, other.changes)
	var names []string
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		ours, err := t.Read(name)
		if err != nil {
			return nil, err
		}
		theirs, err := other.Read(name)
		if err != nil {
			return nil, err
		}
		if !ours.Equal(theirs) {
			names = append(names, name)
		}
	}
	return names, nil
}

// Digest identifies the changes to the base.
func (t *Tree) Digest() string {
	h := sha256.New()
	for _, name := range t.Touched() {
		f := t.changes[name]
		if f == nil {
			f = &File{}
		}
		_, _ = fmt.Fprintf(h, "%q %o %d\n%s", name, f.Mode, len(f.Data), f.Data) // a hash cannot fail
	}
	return hex.EncodeToString(h.Sum(nil))
}

// WriteDir writes the files below sub ("." for all) into dir, at their full paths.
func (t *Tree) WriteDir(dir, sub string) error {
	names, err := t.List(sub)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // no link can lead a write outside it
	if err != nil {
		return err
	}
	defer root.Close()
	made := "."
	for _, name := range names {
		f, err := t.Read(name)
		if err != nil {
			return err
		}
		if parent := path.Dir(name); parent != made {
			if err := root.MkdirAll(parent, 0o755); err != nil {
				return err
			}
			made = parent
		}
		if f.Mode == Symlink {
			err = root.Symlink(string(f.Data), name)
		} else {
			err = root.WriteFile(name, f.Data, fs.FileMode(f.Mode).Perm())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Bytes is the file's content, or nil if it is absent.
func (f *File) Bytes() []byte {
	if f == nil {
		return nil
	}
	return f.Data
}
