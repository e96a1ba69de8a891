package txn

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Change is a file's new content. Nil Data removes the file.
type Change struct {
	Path       string // in the repository
	Data       []byte
	Executable bool
}

// Commit makes all of the changes or none, whatever stops it.
func (tx *Tx) Commit(changes []Change) error {
	if tx.dryRun || len(changes) == 0 {
		return nil
	}
	j, err := tx.plan(changes)
	if err != nil {
		return err
	}
	defer tx.lockSeries(syscall.LOCK_EX)()
	if err := j.apply(changes); err != nil {
		if failed := tx.recover(); failed != nil {
			return errors.Join(err, failed)
		}
		return fmt.Errorf("nothing was changed: %w", err)
	}
	_ = j.clear(committed) // the change stands, and the next command clears what is left
	return nil
}

// plan looks at the files to change, and writes nothing.
func (tx *Tx) plan(changes []Change) (*journal, error) {
	j := &journal{tx: tx}
	for _, c := range changes {
		e := entry{Name: c.Path}
		if c.Data != nil {
			sum := sha256.Sum256(c.Data)
			e.Sum, e.Follow = sum[:], tx.follows(c.Path)
			for _, dir := range missingDirs(filepath.Dir(tx.path(c.Path))) {
				name, err := filepath.Rel(tx.dir, dir)
				if err != nil {
					return nil, err
				}
				j.NewDirs = append(j.NewDirs, name)
			}
		}
		if info, err := os.Stat(tx.path(c.Path)); err == nil && !info.Mode().IsRegular() {
			return nil, fault.BadInput("nothing was changed: %s is not a plain file; move it away", tx.path(c.Path))
		}
		j.Entries = append(j.Entries, e)
	}
	slices.Sort(j.NewDirs)
	j.NewDirs = slices.Compact(j.NewDirs)
	return j, nil
}

// follows reports whether a file is a link to write through. A link to another file of
// the series is replaced instead, since writing through it would change another branch.
func (tx *Tx) follows(name string) bool {
	if _, err := os.Readlink(tx.path(name)); err != nil {
		return false
	}
	target, err := filepath.EvalSymlinks(tx.path(name))
	return err == nil && !slices.ContainsFunc([]string{"patches", "series"}, func(top string) bool {
		dir, err := filepath.EvalSymlinks(tx.path(top))
		return err == nil && strings.HasPrefix(target, dir+"/")
	})
}

// apply takes the journal through its phases. All that needs room on the disk is done in the first.
func (j *journal) apply(changes []Change) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	if err := j.tx.WriteState(string(staging), data); err != nil {
		return err
	}
	for i, c := range changes {
		if err := stage(j.files(i), c); err != nil {
			return err
		}
	}
	if err := j.advance(staging, swapping); err != nil {
		return err
	}
	for i, c := range changes {
		if f := j.files(i); c.Data != nil {
			err = os.Rename(f.staged, f.target)
		} else if exists(f.target) {
			err = os.Rename(f.target, f.old)
		}
		if err != nil {
			return err
		}
	}
	return j.advance(swapping, committed)
}

// stage writes a file's new content, and what it takes to undo the change.
func stage(f files, c Change) error {
	if c.Data == nil {
		return nil
	}
	if err := safefile.MkdirAll(filepath.Dir(f.target)); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	info, err := os.Lstat(f.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = create(f.absent, strings.NewReader(""), mode)
	case err != nil:
	case info.Mode().IsRegular():
		mode = info.Mode().Perm()
		err = copyFile(f.target, f.old, mode)
	default:
		err = copyLink(f.target, f.old)
	}
	if err != nil {
		return err
	}
	if c.Executable {
		mode |= 0o111
	}
	return create(f.staged, bytes.NewReader(c.Data), mode)
}
