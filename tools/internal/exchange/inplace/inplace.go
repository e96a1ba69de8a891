// Package inplace changes a directory of the user's, all at once or not at all.
package inplace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// While a tree is being changed, workDir in it has the new files that are not
// yet in their places, the old ones that have left theirs, and a journal. So
// whatever stops the change, the next run can take it back.
const (
	workDir     = ".kubequilt-in-place"
	journalFile = workDir + "/journal.json"
	shownDirt   = 20
)

type journal struct {
	Changes []change
	NewDirs []string // parents first
}

type change struct {
	Name []byte // a string would lose what is not UTF-8
	Sum  []byte // of the new content; nil for a deletion
}

func newFile(i int) string { return workDir + "/new." + strconv.Itoa(i) }
func oldFile(i int) string { return workDir + "/old." + strconv.Itoa(i) }

// Editor is a locked directory.
type Editor struct {
	dir  string
	root *os.Root
	lock *os.File
}

// Open locks a directory, and takes back what a killed run left half done.
func Open(dir string) (*Editor, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, fault.BadInput("--source: %w", err)
	} else if !info.IsDir() {
		return nil, fault.BadInput("--in-place needs a checkout or a directory, and %s is a file; write a tarball's patched tree with --out", dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.BadInput("--source: %w", err)
	}
	e := &Editor{dir: dir, root: root}
	if e.lock, err = root.Open("."); err == nil {
		if errors.Is(syscall.Flock(int(e.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
			err = fault.BadInput("another kubequilt is patching %s", dir)
		} else {
			err = e.rollBack()
		}
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close gives up the lock.
func (e *Editor) Close() { _, _ = e.lock.Close(), e.root.Close() } // nothing is written through either

// CheckClean refuses a git checkout with work that is in no commit.
func (e *Editor) CheckClean(ctx context.Context) error {
	if !e.exists(".git") {
		return nil
	}
	status, err := git.Repo{Dir: e.dir, Foreign: true}.Text(ctx, "--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain", "--untracked-files=normal")
	if err != nil || status == "" {
		return err
	}
	return fault.BadInput("%s is dirty: it has uncommitted changes\n%s\nCommit or stash them, or write the patched tree elsewhere with --out", e.dir, proc.Tail(status, shownDirt))
}

// Write makes the directory, which is tree's base, the same as tree at these paths.
func (e *Editor) Write(ctx context.Context, tree *patch.Tree, names []string) error {
	j, err := e.stage(tree, names)
	if err == nil {
		err = e.swap(ctx, j)
	}
	if err != nil {
		if failed := e.rollBack(); failed != nil {
			return errors.Join(err, failed)
		}
		return fmt.Errorf("%w\n%s is as it was", err, e.dir)
	}
	for _, c := range j.Changes {
		// As git does, take away the directories that a deletion empties.
		for dir := path.Dir(string(c.Name)); c.Sum == nil && dir != "." && e.isDir(dir) && e.root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	return e.root.RemoveAll(workDir)
}

// stage writes the new files and then the journal, and changes nothing of the tree.
func (e *Editor) stage(tree *patch.Tree, names []string) (j journal, err error) {
	if err := e.root.Mkdir(workDir, 0o700); err != nil {
		return j, err
	}
	planned := map[string]bool{".": true}
	for i, name := range names {
		if slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.EqualFold(part, ".git") || part == workDir }) {
			return j, fault.BadInput("the series changes %s, which is no part of the source", name)
		}
		f, err := tree.Read(name)
		if err != nil {
			return j, err
		}
		j.Changes = append(j.Changes, change{Name: []byte(name)})
		if f == nil {
			continue
		}
		j.Changes[i].Sum = sumOf(f)
		if err := e.stageFile(newFile(i), name, f); err != nil {
			return j, err
		}
		for dir := path.Dir(name); !planned[dir] && !e.isDir(dir); dir = path.Dir(dir) {
			planned[dir], j.NewDirs = true, append(j.NewDirs, dir)
		}
	}
	slices.Sort(j.NewDirs)
	data, err := json.Marshal(j)
	if err == nil {
		err = e.root.WriteFile(journalFile+".new", data, 0o600)
	}
	if err != nil {
		return j, err
	}
	return j, e.root.Rename(journalFile+".new", journalFile)
}

func sumOf(f *patch.File) []byte {
	sum := sha256.Sum256(f.Data)
	return sum[:]
}

// stageFile writes f with the permissions of the file that it is to replace.
func (e *Editor) stageFile(staged, name string, f *patch.File) error {
	if f.Mode == patch.Symlink {
		return errors.Join(e.root.Symlink(string(f.Data), staged), e.giveToOwner(staged))
	}
	if err := errors.Join(e.root.WriteFile(staged, f.Data, fs.FileMode(f.Mode).Perm()), e.giveToOwner(staged)); err != nil {
		return err
	}
	if old, err := e.root.Lstat(name); err == nil && old.Mode().IsRegular() {
		perm := old.Mode().Perm()
		if f.Mode == patch.Regular {
			perm &^= 0o111
		} else if perm&0o100 == 0 {
			perm |= (perm & 0o444) >> 2
		}
		return e.root.Chmod(staged, perm)
	}
	return nil
}

// giveToOwner keeps root from leaving files of its own in someone's checkout.
func (e *Editor) giveToOwner(name string) error {
	info, err := e.lock.Stat()
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	return e.root.Lchown(name, int(owner.Uid), int(owner.Gid))
}

// swap moves the old files out and the new ones in. Removing the journal makes that final.
func (e *Editor) swap(ctx context.Context, j journal) error {
	// Backwards, so that a directory whose place a file takes has lost its files by then.
	for i, c := range slices.Backward(j.Changes) {
		if name := string(c.Name); e.exists(name) {
			if err := e.root.Rename(name, oldFile(i)); err != nil {
				return err
			}
		}
	}
	for _, dir := range j.NewDirs {
		if err := errors.Join(e.root.Mkdir(dir, 0o755), e.giveToOwner(dir)); err != nil {
			return err
		}
	}
	for i, c := range j.Changes {
		if c.Sum != nil {
			if err := e.root.Rename(newFile(i), string(c.Name)); err != nil {
				return err
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return e.root.Remove(journalFile)
}

// rollBack undoes as much of the journal as was done. It can itself be stopped and run again.
func (e *Editor) rollBack() error {
	if !e.exists(workDir) {
		return nil
	}
	var j journal
	data, err := e.root.ReadFile(journalFile)
	if err == nil {
		if err = json.Unmarshal(data, &j); err == nil {
			err = e.undo(j)
		}
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return fault.BadInput("%s is half patched, and cannot be put back: %w\nIts old files are in %s; restore the tree, and remove that", e.dir, err, workDir)
	}
	return e.root.RemoveAll(workDir)
}

func (e *Editor) undo(j journal) error {
	tree := patch.NewTree(e.root.FS())
	for i, c := range j.Changes {
		if name := string(c.Name); c.Sum != nil && !e.exists(newFile(i)) {
			if f, err := tree.Read(name); err != nil || f == nil || !slices.Equal(sumOf(f), c.Sum) {
				return fmt.Errorf("%s has changed since", name)
			}
			if err := e.root.Rename(name, newFile(i)); err != nil {
				return err
			}
		}
	}
	for _, dir := range slices.Backward(j.NewDirs) {
		if e.isDir(dir) {
			_ = e.root.Remove(dir) // it stays if someone has put a file there
		}
	}
	for i, c := range j.Changes {
		if name := string(c.Name); e.exists(oldFile(i)) {
			if e.exists(name) {
				return fmt.Errorf("%s has changed since", name)
			}
			if err := e.root.Rename(oldFile(i), name); err != nil {
				return err
			}
		}
	}
	return e.root.Remove(journalFile)
}

func (e *Editor) exists(name string) bool {
	_, err := e.root.Lstat(name)
	return err == nil
}

func (e *Editor) isDir(name string) bool {
	info, err := e.root.Lstat(name)
	return err == nil && info.IsDir()
}
