package source

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Kind is the form in which a source came.
type Kind string

// The kinds of source.
const (
	Checkout  Kind = "checkout"
	Directory Kind = "directory"
	Tarball   Kind = "tarball"
)

// Origin says where a tree that is not the pinned module came from.
type Origin struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	// Digest covers names, contents and executable bits, however they were packed.
	Digest string `json:"digest"`
	// Archive is the digest of a tarball's own bytes.
	Archive string `json:"archive,omitempty"`
	// Vendor says whether the tree has its dependencies in vendor/.
	Vendor   bool     `json:"vendor"`
	Warnings []string `json:"warnings,omitempty"`
}

// Local is a source tree on this machine: a checkout, a directory or an unpacked tarball.
type Local struct {
	Files
	Origin
	// AsItIs uses a tree with no vendor/ unchanged. Otherwise it is treated like the module, and completed from the lock.
	AsItIs bool

	dir    string
	name   string // of its top directory, if that may tell its version
	cache  string // the cache's path in the tree, should it be there
	goMod  *modfile.File
	claims []claim
	store  *Store // for the dependencies that the tree lacks
}

// Local opens a directory or a tarball for the life of the process.
func (s *Store) Local(ctx context.Context, name string, find TagFinder) (*Local, error) {
	l, err := s.openLocal(ctx, name, find)
	if err != nil && fault.ExitCode(err) == fault.ExitFailed {
		return nil, fault.BadInput("--source %s: %w", name, err)
	}
	return l, err
}

func (s *Store) openLocal(ctx context.Context, name string, find TagFinder) (*Local, error) {
	l := &Local{Origin: Origin{Path: name, Kind: Directory}, dir: name, name: filepath.Base(name), store: s}
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("no such file or directory")
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		if err := s.unpacked(ctx, l); err != nil {
			return nil, err
		}
	case !info.IsDir():
		return nil, errors.New("it is neither a directory nor a regular file")
	default:
		if _, err := os.Lstat(filepath.Join(name, ".git")); err == nil {
			l.Kind, l.name = Checkout, "" // a checkout keeps its name when its version changes
		}
		l.cache, _ = filepath.Rel(name, s.Cache.Dir) // both are absolute
	}
	if err := l.open(); err != nil {
		return nil, err
	}
	if l.Digest == "" {
		if l.Digest, err = l.digest(ctx); err != nil {
			return nil, err
		}
	}
	l.claims = l.readClaims(ctx, find)
	return l, nil
}

func (l *Local) open() error {
	root, err := os.OpenRoot(l.dir) // no link can lead a read outside it
	if err != nil {
		return err
	}
	l.Files = root.FS().(Files)
	data, err := l.ReadFile("go.mod")
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it has no go.mod; want the top of a Kubernetes source tree, or a tarball of one")
	} else if err != nil {
		return err
	}
	if l.goMod, err = modfile.Parse("go.mod", data, nil); err != nil {
		return err
	}
	if name := modfile.ModulePath(data); name != Module {
		return fmt.Errorf("its go.mod is that of %q, not of %s", name, Module)
	}
	// The Go module keeps the files at the top of vendor/, and none of the packages.
	vendored, _ := l.ReadDir("vendor")
	_, err = l.Stat("vendor/modules.txt")
	l.Vendor = err == nil && slices.ContainsFunc(vendored, fs.DirEntry.IsDir)
	return nil
}

// ReadDir implements fs.ReadDirFS. It leaves out what is not source: git's
// files, outputs such as _output, sockets and the like.
func (l *Local) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := l.Files.ReadDir(dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		isOutput := dir == "." && e.IsDir() && (strings.HasPrefix(e.Name(), "_") || strings.HasPrefix(e.Name(), ".kubequilt-"))
		return isOutput || e.Name() == ".git" || e.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 || path.Join(dir, e.Name()) == l.cache
	}), err
}

// Base returns the tree as a release's base, or an error if it is of another version.
func (l *Local) Base(ctx context.Context, version string) (*Base, error) {
	if err := l.CheckVersion(version); err != nil {
		return nil, err
	}
	if l.Vendor || l.AsItIs || l.isDir(inStaging) {
		return &Base{Files: l, Version: version, Hash: l.Digest, Vendored: true}, nil
	}
	mounts := newMounts(l, version, func(v module.Version) (*Dependency, error) { return l.store.openDependency(ctx, v) })
	return &Base{Files: mounts, Version: version, Hash: l.Digest, mounts: mounts}, nil
}

// Origin is nil for the pinned module.
func (b *Base) Origin() *Origin {
	files := b.Files
	if b.mounts != nil {
		files = b.mounts.Files
	}
	if l, ok := files.(*Local); ok {
		return &l.Origin
	}
	return nil
}

func (l *Local) isDir(name string) bool {
	info, err := l.Lstat(name)
	return err == nil && info.IsDir()
}

func (l *Local) digest(ctx context.Context) (string, error) {
	var lines []*string
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	err := fs.WalkDir(l, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		line := new(string)
		lines = append(lines, line)
		group.Go(func() (err error) {
			*line, err = l.digestLine(name, entry)
			return err
		})
		return ctx.Err()
	})
	if failed := group.Wait(); failed != nil {
		return "", failed
	}
	h := sha256.New()
	for _, line := range lines {
		h.Write([]byte(*line))
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil)), err
}

func (l *Local) digestLine(name string, entry fs.DirEntry) (string, error) {
	if entry.Type() == fs.ModeSymlink {
		target, err := l.ReadLink(name)
		return fmt.Sprintf("%q -> %q\n", name, target), err
	}
	f, err := l.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	h := sha256.New()
	_, err = io.Copy(h, f)
	return fmt.Sprintf("%q %o %x\n", name, uint32(info.Mode()&0o100), h.Sum(nil)), err
}
