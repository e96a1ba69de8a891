package history

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing/fstest"
	"time"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"golang.org/x/sys/unix"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

// Create writes commits as the history of a branch of the empty repository in dir, and checks it out.
func Create(dir, branch string, commits []Commit) error {
	repo, err := gogit.PlainOpen(dir)
	if err != nil {
		return err
	}
	w := NewWriter(repo, nil)
	for _, c := range commits {
		if err := w.Commit(c); err != nil {
			return err
		}
	}
	return w.Checkout(dir, branch)
}

// Checkout flushes a history that began with a root commit, points a branch at it,
// and writes its files into dir, which is the repository's empty work tree.
func (w *Writer) Checkout(dir, branch string) error {
	files := patch.NewTree(fstest.MapFS{})
	for name, b := range w.blobs {
		files.Set(name, b.file)
	}
	flushed := make(chan error)
	go func() { flushed <- w.Flush() }()
	if err := errors.Join(files.WriteDir(dir, "."), <-flushed); err != nil {
		return err
	}
	return errors.Join(w.writeIndex(dir), w.repo.Storer.SetReference(plumbing.NewHashReference(plumbing.NewBranchReferenceName(branch), w.Tip)))
}

// writeIndex includes each file's times and inode, so that git need not read it to see that it is clean.
func (w *Writer) writeIndex(dir string) error {
	staged := &index.Index{Version: 2}
	for _, name := range slices.Sorted(maps.Keys(w.blobs)) {
		b := w.blobs[name]
		var stat unix.Stat_t
		if err := unix.Lstat(filepath.Join(dir, name), &stat); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		staged.Entries = append(staged.Entries, &index.Entry{
			Name: name, Hash: b.hash, Mode: filemode.FileMode(b.file.Mode), Size: uint32(stat.Size),
			CreatedAt: time.Unix(stat.Ctim.Unix()), ModifiedAt: time.Unix(stat.Mtim.Unix()),
			Dev: uint32(stat.Dev), Inode: uint32(stat.Ino), UID: stat.Uid, GID: stat.Gid,
		})
	}
	return w.repo.Storer.SetIndex(staged)
}
