package cache

import (
	"os"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
)

// An entry has two locks. Whoever fills or removes it has KEY.lock, and works
// in KEY.new. Whoever uses it has a shared lock on the directory itself.
const (
	lockSuffix   = ".lock"
	stagedSuffix = ".new"
)

// lockFilling returns nil if take does not get the lock.
func lockFilling(dir string, take func(*flock.Flock) (bool, error)) (*flock.Flock, error) {
	for {
		lock := flock.New(dir+lockSuffix, flock.SetFlag(os.O_CREATE|os.O_RDONLY|syscall.O_NOFOLLOW))
		if ok, err := take(lock); !ok {
			return nil, err
		}
		if isCurrent(lock) {
			return lock, nil
		}
		if err := lock.Close(); err != nil {
			return nil, err
		}
	}
}

// isCurrent is false for the lock of a file that has since been pruned.
func isCurrent(lock *flock.Flock) bool {
	locked, lockedErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return lockedErr == nil && namedErr == nil && os.SameFile(locked, named)
}

// existingLock locks a file or directory without making it.
func existingLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_RDONLY))
}

// held lists the entries that this process uses. Callers keep an entry's path for
// as long as they like, so the locks end only with the process.
var held = struct {
	sync.Mutex
	locks map[string]*flock.Flock
}{locks: map[string]*flock.Flock{}}

// hold marks an entry as in use. One that cannot be locked still works.
func hold(dir string) {
	held.Lock()
	defer held.Unlock()
	if lock := held.locks[dir]; lock != nil {
		if isCurrent(lock) {
			return
		}
		_ = lock.Close() // of a directory that is gone
		delete(held.locks, dir)
	}
	if lock := existingLock(dir); lock.RLock() == nil {
		held.locks[dir] = lock
	}
}
