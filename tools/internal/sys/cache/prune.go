package cache

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// PruneOptions says what Prune removes.
type PruneOptions struct {
	// OlderThan is how long an entry must have been unused. Zero takes all.
	OlderThan time.Duration
	DryRun    bool
}

// Pruned is what Prune removed, or under DryRun would have.
type Pruned struct {
	Dir     string  `json:"dir"`
	DryRun  bool    `json:"dryRun"`
	Bytes   int64   `json:"bytes"`
	Removed []Entry `json:"removed"`
	// Busy is the entries that are old enough, but that a run is filling or using.
	Busy []Entry `json:"busy"`
}

var errBusy = errors.New("the entry is in use")

// Prune removes old entries, and what killed runs left unfinished. It goes on
// past an entry that it cannot remove, and returns the first such error.
func (c Cache) Prune(ctx context.Context, o PruneOptions) (Pruned, error) {
	result := Pruned{Dir: c.Dir, DryRun: o.DryRun, Removed: []Entry{}, Busy: []Entry{}}
	var failure error
	for _, k := range kinds {
		names, err := c.names(k)
		if err != nil {
			return result, err
		}
		for _, name := range names {
			if err := ctx.Err(); err != nil {
				return result, err
			}
			e, ok := c.entry(k, name)
			if !ok && !o.DryRun {
				c.sweepLock(k, name)
			}
			if !ok || o.OlderThan > 0 && time.Since(e.LastUse) < o.OlderThan && !strings.HasSuffix(name, stagedSuffix) {
				continue
			}
			e.Bytes = size(c.path(e))
			switch err := remove(k, c.path(e), o.DryRun); {
			case err == nil:
				result.Removed = append(result.Removed, e)
				result.Bytes += e.Bytes
			case errors.Is(err, errBusy):
				result.Busy = append(result.Busy, e)
			case failure == nil && !errors.Is(err, fs.ErrNotExist): // another prune removed it first
				failure = fault.HostLacks("cannot remove %s (%w); prune as the user who owns it", c.path(e), err)
			}
		}
	}
	return result, failure
}

func remove(k kind, path string, dryRun bool) error {
	dir := strings.TrimSuffix(path, stagedSuffix)
	switch {
	case dryRun && (isLocked(dir+lockSuffix) || isLocked(path)):
		return errBusy
	case dryRun:
		return nil
	case k.files:
		return os.Remove(path)
	}
	lock, err := lockFilling(dir, (*flock.Flock).TryLock)
	if err != nil {
		return err
	}
	if lock == nil {
		return errBusy
	}
	defer lock.Close()
	defer os.Remove(lock.Path()) // while it is ours; Get makes another
	staged := dir + stagedSuffix
	if path == dir {
		if err := retire(dir, staged); err != nil {
			return err
		}
	}
	return os.RemoveAll(staged)
}

// retire renames an unused entry away in one step, so that no run finds half of it.
func retire(dir, staged string) error {
	use := existingLock(dir)
	if free, err := use.TryLock(); err != nil {
		return err
	} else if !free {
		return errBusy
	}
	defer use.Close()
	if err := os.RemoveAll(staged); err != nil {
		return err
	}
	return os.Rename(dir, staged)
}

func isLocked(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return false
	}
	lock := existingLock(path)
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}

// sweepLock removes name if it is a lock file that nobody holds, such as a failed fill leaves behind.
func (c Cache) sweepLock(k kind, name string) {
	key, isLock := strings.CutSuffix(name, lockSuffix)
	if !isLock || k.files || !k.key.MatchString(key) {
		return
	}
	dir := filepath.Join(c.Dir, k.name, key)
	if _, err := os.Lstat(dir); err == nil {
		return
	}
	if info, err := os.Lstat(dir + lockSuffix); err != nil || !info.Mode().IsRegular() || info.Size() > 0 {
		return
	}
	if lock, _ := lockFilling(dir, (*flock.Flock).TryLock); lock != nil {
		_ = errors.Join(os.Remove(lock.Path()), lock.Close()) // an empty file that stays costs nothing
	}
}
