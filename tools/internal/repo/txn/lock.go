package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// There are two locks. A writer holds lockFile for its whole command, which
// may take minutes. Readers share a lock on the directory series/, which the
// writer takes from them only for the moment in which it moves files.

const pollInterval = 20 * time.Millisecond

// tryLock returns nil if another command has the lock.
func (tx *Tx) tryLock() (*os.File, error) {
	f, err := os.OpenFile(tx.path(lockFile), os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, f.Close()
	} else if err != nil {
		return nil, errors.Join(fault.HostLacks("cannot lock %s: %w", f.Name(), err), f.Close())
	}
	locked, lockedErr := f.Stat()
	named, namedErr := os.Stat(f.Name())
	if removed := lockedErr != nil || namedErr != nil || !os.SameFile(locked, named); removed { // by its last holder
		return nil, f.Close()
	}
	return f, nil
}

func (tx *Tx) waitForLock(ctx context.Context, w Writer) (*os.File, error) {
	for waited, told := time.Duration(0), false; ; waited += pollInterval {
		if err := safefile.MkdirAll(tx.path(StateDir)); err != nil {
			return nil, err
		}
		lock, err := tx.tryLock()
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // the last holder may just have removed StateDir
			return nil, err
		}
		if lock != nil {
			// The name is only a courtesy, and a full disk must not stop a recovery.
			_, _ = lock.Truncate(0), safefile.GiveToCaller(lock.Name())
			_, _ = fmt.Fprintf(lock, "`%s` (process %d)", cmp.Or(w.Command, "kubequilt"), os.Getpid())
			return lock, nil
		}
		if !told && waited > pollInterval && w.Log != nil {
			holder, _ := os.ReadFile(tx.path(lockFile)) // empty if the holder has not named itself
			w.Log.Printf("waiting for %s, which is changing %s", cmp.Or(string(holder), "another kubequilt"), tx.dir)
			told = true
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// unlock removes all that only a running command needs. So a lock file that
// nobody holds tells the next command that there is something to tidy.
func (tx *Tx) unlock(lock *os.File) {
	defer lock.Close()
	if _, err := os.Lstat(tx.path(OperationFile)); errors.Is(err, fs.ErrNotExist) && tx.phase() == "" && tx.RemoveDir(ConflictDir) != nil {
		_ = os.RemoveAll(tx.path(ConflictDir)) // a full disk has no room for a scratch directory
	}
	if os.RemoveAll(tx.path(scratchDir)) != nil || tx.phase() != "" {
		return
	}
	if entries, _ := os.ReadDir(tx.path(StateDir)); len(entries) <= 2 { // the lock file and this one
		_ = os.Remove(tx.path(ignoreFile))
	}
	_ = os.Remove(lock.Name())
	_ = os.Remove(tx.path(StateDir)) // succeeds only if it is empty
}

// lockSeries returns the function that unlocks. Where series/ is absent or
// cannot be locked, readers still wait for as long as they see a journal.
func (tx *Tx) lockSeries(how int) (unlock func()) {
	dir, err := os.Open(tx.path("series"))
	if err != nil {
		return func() {}
	}
	for errors.Is(syscall.Flock(int(dir.Fd()), how), syscall.EINTR) {
		continue
	}
	return func() { _ = dir.Close() }
}

// Tidy undoes and removes what a killed command left in dir, unless another command is at work there.
func Tidy(dir string) error {
	tx := &Tx{dir: dir}
	if !exists(tx.path(lockFile)) && tx.phase() == "" {
		return nil
	}
	lock, err := tx.tryLock()
	if errors.Is(err, fs.ErrNotExist) { // the other command has just ended
		return nil
	}
	if lock == nil {
		return err
	}
	defer tx.unlock(lock)
	return tx.recover()
}

// View calls read at a moment when no change to the repository in dir is half done.
func View(dir string, read func() error) error {
	tx := &Tx{dir: dir}
	for {
		unlock := tx.lockSeries(syscall.LOCK_SH)
		if phase := tx.phase(); phase == "" || phase == committed {
			defer unlock()
			return read()
		}
		unlock()
		if err := Tidy(dir); err != nil {
			return fmt.Errorf("a command that was changing %s did not finish, and its change cannot be undone: %w", dir, err)
		}
		time.Sleep(pollInterval)
	}
}
