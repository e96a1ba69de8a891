package txn

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// create writes a new file, and waits until it is on the disk.
func create(path string, content io.Reader, mode fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Chmod(mode), f.Sync(), f.Close(), safefile.GiveToCaller(path))
}

func copyFile(from, to string, mode fs.FileMode) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	return create(to, f, mode)
}

func copyLink(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return os.Symlink(target, to)
}

func renameDurably(from, to string) error {
	err := os.Rename(from, to)
	syncDir(filepath.Dir(to))
	return err
}

// syncDir reports no error, since not every file system can sync a directory.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}

// missingDirs lists the directories that making dir would make, parents first.
func missingDirs(dir string) (missing []string) {
	for ; !exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		missing = slices.Insert(missing, 0, dir)
	}
	return missing
}

// removeEmpty removes those of the directories that are empty, the last one first.
func removeEmpty(dirs []string) {
	for _, dir := range slices.Backward(dirs) {
		_ = syscall.Rmdir(dir) // os.Remove would take a link to a directory too
	}
}
