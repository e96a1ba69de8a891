package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

const (
	// nestedSource is where upstream's server tarball has the source.
	nestedSource = "kubernetes-src.tar.gz"
	manifestFile = "manifest.json"
)

// manifest describes a cache entry that holds a tarball's files.
type manifest struct {
	Tree   string // the path in the entry of the directory with go.mod
	Name   string // of the tarball's top directory
	Digest string
}

// unpacked points l at the files of its tarball, which it unpacks on their first use.
func (s *Store) unpacked(ctx context.Context, l *Local) error {
	info, err := os.Stat(l.Path)
	if err != nil {
		return err
	}
	if info.Size() > MaxArchiveSize {
		return fmt.Errorf("it is larger than the limit of %d MiB for a tarball", MaxArchiveSize>>20)
	}
	if l.Archive, err = cache.FileDigest(l.Path); err != nil {
		return err
	}
	entry, err := s.Cache.Get(ctx, "sources", strings.TrimPrefix(l.Archive, "sha256:"), func(entry string) error {
		return s.Log.Stage("unpacking "+filepath.Base(l.Path), func() error { return fillEntry(ctx, l.Path, entry) })
	})
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.HostLacks("no room to unpack %s (%w); make some, or set %s to another directory", l.Path, err, cache.EnvDir)
	} else if err != nil {
		return err
	}
	var m manifest
	data, err := os.ReadFile(filepath.Join(entry, manifestFile))
	if err != nil || json.Unmarshal(data, &m) != nil {
		return fault.HostLacks("the cache entry %s is damaged; remove it and run again", entry)
	}
	l.Kind, l.dir, l.name, l.Digest = Tarball, filepath.Join(entry, m.Tree), m.Name, m.Digest
	return nil
}

func fillEntry(ctx context.Context, archive, entry string) error {
	top, err := unpackTop(ctx, archive, filepath.Join(entry, "files"))
	if err != nil {
		return err
	}
	m := manifest{Tree: path.Join("files", top), Name: path.Base(top)}
	if dir := filepath.Join(entry, m.Tree); !isRegular(dir, "go.mod") && isRegular(dir, nestedSource) {
		if top, err = unpackTop(ctx, filepath.Join(dir, nestedSource), filepath.Join(entry, "nested")); err != nil {
			return fmt.Errorf("%s: %w", nestedSource, err)
		}
		if m.Tree = path.Join("nested", top); top != "." {
			m.Name = path.Base(top)
		}
		if err := os.RemoveAll(filepath.Join(entry, "files")); err != nil {
			return err
		}
	}
	tree := &Local{dir: filepath.Join(entry, m.Tree)}
	if err := tree.open(); err != nil {
		return err
	}
	if m.Digest, err = tree.digest(ctx); err != nil {
		return err
	}
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(entry, manifestFile), data, 0o644)
}

// unpackTop unpacks an archive into a new directory, and returns the path of the tree in it.
func unpackTop(ctx context.Context, archive, dir string) (string, error) {
	links, err := unpack(ctx, archive, dir, archiveLimits)
	if err != nil {
		return "", err
	}
	top := "."
	for at := dir; !isRegular(at, "go.mod") && !isRegular(at, nestedSource); at = filepath.Join(dir, top) {
		entries, err := os.ReadDir(at)
		if err != nil {
			return "", err
		}
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() })
		if len(entries) > 1 { // a packager's files may lie beside the tree
			entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !isRegular(filepath.Join(at, e.Name()), "go.mod") })
		}
		if len(entries) != 1 {
			break
		}
		top = path.Join(top, entries[0].Name())
	}
	return top, makeLinks(filepath.Join(dir, top), top, links)
}

func isRegular(dir, name string) bool {
	info, err := os.Lstat(filepath.Join(dir, name))
	return err == nil && info.Mode().IsRegular()
}
