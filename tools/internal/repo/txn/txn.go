// Package txn is the one way to change a repository. It owns the lock that
// keeps writers apart, the journal that makes a change whole or void, and the
// recovery after a kill.
package txn

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Paths in a repository.
const (
	// StateDir holds work in progress, which git ignores.
	StateDir = ".kubequilt"
	// OperationFile exists while a backport or the like is unfinished. ConflictDir
	// has its work trees, and lasts no longer than that file.
	OperationFile = StateDir + "/operation.json"
	ConflictDir   = StateDir + "/conflict"

	lockFile   = StateDir + "/operation.lock"
	ignoreFile = StateDir + "/.gitignore"
	// scratchDir has what is being made or removed. Nothing in it outlives the lock.
	scratchDir = StateDir + "/txn-scratch"
)

// Writer is a command that may change repositories.
type Writer struct {
	// Command is shown to other commands that wait for this one.
	Command string
	// Log, if set, is told whom this command waits for.
	Log *progress.Log
}

// Tx is the sole right to change one repository.
type Tx struct {
	dir    string
	dryRun bool
}

// Run calls change while no other command can change the repository in dir. It first undoes
// what a killed command left half done. A dry run takes no lock, and its Tx writes nothing.
func (w Writer) Run(ctx context.Context, dir string, dryRun bool, change func(*Tx) error) error {
	tx := &Tx{dir: dir, dryRun: dryRun}
	if dryRun {
		return change(tx)
	}
	made := missingDirs(dir)
	defer removeEmpty(made)
	lock, err := tx.waitForLock(ctx, w)
	if err != nil {
		return err
	}
	defer tx.unlock(lock)
	if err := tx.recover(); err != nil {
		return err
	}
	if info, err := os.Stat(tx.path(ignoreFile)); err != nil || info.Size() == 0 {
		if err := tx.WriteState(ignoreFile, []byte("*\n")); err != nil {
			return err
		}
	}
	return change(tx)
}

func (tx *Tx) path(name string) string { return filepath.Join(tx.dir, name) }

// WriteState replaces one file of StateDir, durably.
func (tx *Tx) WriteState(name string, data []byte) error {
	if tx.dryRun {
		return nil
	}
	dir, err := tx.scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	staged := filepath.Join(dir, "new")
	if err := create(staged, bytes.NewReader(data), 0o644); err != nil {
		return err
	}
	return renameDurably(staged, tx.path(name))
}

// ReplaceDir has fill write a directory of StateDir, which appears only when it is whole.
func (tx *Tx) ReplaceDir(name string, fill func(dir string) error) error {
	if tx.dryRun {
		return nil
	}
	staged, err := tx.scratch()
	if err != nil {
		return err
	}
	if err := fill(staged); err != nil {
		return err
	}
	if err := errors.Join(os.Chmod(staged, 0o755), safefile.GiveToCaller(staged), safefile.MkdirAll(filepath.Dir(tx.path(name)))); err != nil {
		return err
	}
	if err := tx.RemoveDir(name); err != nil {
		return err
	}
	return os.Rename(staged, tx.path(name))
}

// RemoveDir removes a directory of StateDir in one step, so that half of it never passes for the whole.
func (tx *Tx) RemoveDir(name string) error {
	if tx.dryRun || !exists(tx.path(name)) {
		return nil
	}
	dir, err := tx.scratch()
	if err != nil {
		return err
	}
	return os.Rename(tx.path(name), filepath.Join(dir, "old"))
}

// scratch makes a directory with a new name, since a child of a killed command may still write in an old one.
func (tx *Tx) scratch() (string, error) {
	if err := safefile.MkdirAll(tx.path(scratchDir)); err != nil {
		return "", err
	}
	return os.MkdirTemp(tx.path(scratchDir), "")
}

// Forget ends the unfinished operation. It needs no room on the disk.
func (tx *Tx) Forget() error {
	if tx.dryRun {
		return nil
	}
	return os.RemoveAll(tx.path(OperationFile))
}

// Unfinished is the command of the operation that waits for `continue` or `abort`, or is empty.
func Unfinished(repo fs.FS) string {
	data, err := fs.ReadFile(repo, OperationFile)
	if err != nil {
		return ""
	}
	var operation struct{ Command string }
	if json.Unmarshal(data, &operation) != nil {
		return "(unknown, since " + OperationFile + " is damaged)"
	}
	return operation.Command
}

// CheckFinished refuses a repository with an unfinished operation.
func CheckFinished(repo fs.FS) error {
	if command := Unfinished(repo); command != "" {
		return fault.BadInput("`kubequilt %s` is unfinished; run `kubequilt continue` or `kubequilt abort` first", command)
	}
	return nil
}
