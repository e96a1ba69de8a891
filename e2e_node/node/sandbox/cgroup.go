package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	cgroupPrefix = "kubequilt-node-"
	// harnessCgroup holds the sandbox's own processes under cgroup v2, where a
	// cgroup cannot have both processes and controlled children.
	harnessCgroup = "harness"
	removeTimeout = 30 * time.Second
)

var cgroupName = regexp.MustCompile("^" + cgroupPrefix + "[A-Z2-7]{16}$")

// cgroup is the sandbox's root in one hierarchy. The supervisor keeps a lock on
// the directory, so one that can be locked belongs to a dead sandbox.
type cgroup struct {
	Controllers string
	Dir         string // on the host
	Inode       uint64
	lock        *os.File
}

func (c cgroup) unified() bool { return c.Controllers == "" }

func (c cgroup) guestDir() string {
	return filepath.Join(CgroupRoot, strings.TrimPrefix(c.Controllers, "name="))
}

// createCgroups returns what it has made even when it fails.
func createCgroups(hierarchies []hierarchy) ([]cgroup, error) {
	name := cgroupPrefix + rand.Text()[:16]
	var made []cgroup
	for _, h := range hierarchies {
		c := cgroup{Controllers: h.controllers, Dir: filepath.Join(h.parent, name)}
		if err := c.create(); err != nil {
			return made, fmt.Errorf("%w: creating a cgroup: %w", ErrHostLacks, err)
		}
		made = append(made, c)
		if !slices.Contains(strings.Split(h.controllers, ","), "cpuset") {
			continue
		}
		// A new v1 cpuset is empty, and takes no process.
		for _, file := range []string{"cpuset.cpus", "cpuset.mems"} {
			value, err := os.ReadFile(filepath.Join(h.parent, file))
			if err == nil {
				err = os.WriteFile(filepath.Join(c.Dir, file), value, 0)
			}
			if err != nil {
				return made, err
			}
		}
	}
	return made, nil
}

// create tries again if a sibling's sweep comes between the mkdir and the lock.
func (c *cgroup) create() error {
	for {
		if err := os.Mkdir(c.Dir, 0o755); err != nil {
			return err
		}
		var err error
		if c.lock, err = lockDir(c.Dir, 0); err == nil {
			if c.Inode, err = inode(c.Dir); err == nil {
				return nil
			}
			_ = c.lock.Close()
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return errors.Join(err, os.Remove(c.Dir))
		}
	}
}

func lockDir(dir string, flags int) (*os.File, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), unix.LOCK_EX|flags); err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return f, nil
}

func inode(path string) (uint64, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return stat.Ino, err
}

func joinCgroups(cgroups []cgroup, pid int) error {
	for _, c := range cgroups {
		if err := os.WriteFile(filepath.Join(c.Dir, "cgroup.procs"), []byte(strconv.Itoa(pid)), 0); err != nil {
			return err
		}
	}
	return nil
}

// delegateControllers lets a v2 sandbox's children use its controllers.
func delegateControllers(cgroups []cgroup) error {
	if !cgroups[0].unified() {
		return nil
	}
	leaf := cgroup{Dir: filepath.Join(CgroupRoot, harnessCgroup)}
	if err := os.Mkdir(leaf.Dir, 0o755); err != nil {
		return err
	}
	if err := joinCgroups([]cgroup{leaf}, os.Getpid()); err != nil {
		return err
	}
	return enableControllers(CgroupRoot)
}

// removeCgroups removes locked cgroups whose processes have been killed.
func removeCgroups(cgroups []cgroup) error {
	for _, c := range cgroups {
		Thaw(c.Dir)
	}
	var errs []error
	for _, c := range cgroups {
		errs = append(errs, RemoveCgroup(c.Dir), c.lock.Close())
	}
	return errors.Join(errs...)
}

// RemoveCgroup removes a cgroup and those below it, waiting for processes that
// have been killed to leave.
func RemoveCgroup(dir string) error {
	for deadline := time.Now().Add(removeTimeout); ; time.Sleep(10 * time.Millisecond) {
		var err error
		for _, sub := range slices.Backward(subdirs(dir)) {
			if e := os.Remove(sub); e != nil && !errors.Is(e, fs.ErrNotExist) && err == nil {
				err = e
			}
		}
		if !errors.Is(err, unix.EBUSY) || time.Now().After(deadline) {
			return err
		}
	}
}

// Thaw wakes the cgroups at and below dir: under v1 a frozen process outlives SIGKILL.
func Thaw(dir string) {
	for _, sub := range subdirs(dir) {
		if f, err := os.OpenFile(filepath.Join(sub, "freezer.state"), os.O_WRONLY, 0); err == nil {
			_, _ = f.WriteString("THAWED") // the cgroup may be gone by now
			_ = f.Close()
		}
	}
}

// subdirs lists dir and the directories below it, parents first.
func subdirs(dir string) []string {
	var dirs []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return nil // cgroups come and go
	})
	return dirs
}

// sweep removes the cgroups of sandboxes whose supervisor was killed. It looks
// everywhere, since that one may have been started from another cgroup.
func sweep(hierarchies []hierarchy) error {
	var dead []cgroup
	for _, h := range hierarchies {
		for _, dir := range subdirs(h.mountPoint) {
			if !cgroupName.MatchString(filepath.Base(dir)) {
				continue
			}
			lock, err := lockDir(dir, unix.LOCK_NB)
			if err != nil {
				continue
			}
			// Since it was opened, another sweep may have removed the directory
			// and its owner made it again.
			locked, _ := lock.Stat()
			if current, err := os.Stat(dir); err != nil || !os.SameFile(locked, current) {
				_ = lock.Close()
				continue
			}
			dead = append(dead, cgroup{Dir: dir, lock: lock})
		}
	}
	return removeCgroups(dead)
}
