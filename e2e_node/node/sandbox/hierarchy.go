package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// CgroupRoot is where cgroups are mounted, on the host and inside.
const CgroupRoot = "/sys/fs/cgroup"

// The controllers without which a kubelet does not start.
var (
	neededV1 = []string{"cpu", "cpuacct", "cpuset", "memory", "devices", "pids"}
	neededV2 = []string{"cpu", "cpuset", "memory", "pids"}
)

// hierarchy is one of the host's cgroup trees.
type hierarchy struct {
	controllers string // such as "cpu,cpuacct"; empty for cgroup v2
	mountPoint  string
	parent      string // the directory in which a sandbox's cgroup is made
}

// CgroupV2 reports whether the machine has the unified hierarchy alone.
func CgroupV2() bool { return fsType(CgroupRoot) == unix.CGROUP2_SUPER_MAGIC }

func fsType(path string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(path, &stat) != nil {
		return 0
	}
	return int64(stat.Type) //nolint:unconvert // the field's type depends on the architecture
}

func (h hierarchy) unified() bool { return h.controllers == "" }

// hierarchiesOf has the cgroups of a process, or of "self", as the parents.
func hierarchiesOf(process string) ([]hierarchy, error) {
	mounts, err := readMounts()
	if err != nil {
		return nil, err
	}
	cgroups, err := os.ReadFile(filepath.Join("/proc", process, "cgroup"))
	return findHierarchies(string(cgroups), mounts, CgroupV2()), err
}

// hostHierarchies returns at least one hierarchy, if it returns no error.
func hostHierarchies() ([]hierarchy, error) {
	found, err := hierarchiesOf("self")
	if err != nil {
		return nil, err
	}
	if len(found) == 1 && found[0].unified() {
		have, err := os.ReadFile(filepath.Join(found[0].mountPoint, "cgroup.controllers"))
		if lacking := missing(neededV2, strings.Fields(string(have))); err == nil && len(lacking) > 0 {
			err = fmt.Errorf("%w: %s has no cgroup controller %s", ErrHostLacks, CgroupRoot, strings.Join(lacking, ", "))
		}
		return found, err
	}
	var have []string
	for _, h := range found {
		have = append(have, strings.Split(h.controllers, ",")...)
	}
	if lacking := missing(neededV1, have); len(lacking) > 0 {
		return nil, fmt.Errorf("%w: no cgroup controller %s is mounted under %s",
			ErrHostLacks, strings.Join(lacking, ", "), CgroupRoot)
	}
	return found, nil
}

// findHierarchies joins /proc/self/cgroup with the mounts. A hybrid host's v2
// tree is left out: the sandbox does not get to see it.
func findHierarchies(procCgroup string, mounts []mountEntry, v2 bool) []hierarchy {
	var found []hierarchy
	for line := range strings.Lines(procCgroup) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		if len(fields) != 3 || (fields[1] == "") != v2 {
			continue
		}
		for _, m := range mounts {
			matches := m.fstype == "cgroup" && len(missing(strings.Split(fields[1], ","), m.options)) == 0
			if v2 {
				matches = m.fstype == "cgroup2" && m.point == CgroupRoot
			}
			if below, err := filepath.Rel(m.root, fields[2]); matches && err == nil && filepath.IsLocal(below) {
				found = append(found, hierarchy{fields[1], m.point, filepath.Join(m.point, below)})
				break
			}
		}
	}
	return found
}

// delegatingAncestor finds the nearest v2 cgroup whose children get the needed
// controllers. One that holds processes, as the caller's does, cannot be that
// unless it is the root. Turning controllers on would change the host.
func delegatingAncestor(h hierarchy) (string, error) {
	for dir := h.parent; ; dir = filepath.Dir(dir) {
		control := filepath.Join(dir, "cgroup.subtree_control")
		enabled, err := os.ReadFile(control)
		if err != nil {
			return "", err
		}
		lacking := missing(neededV2, strings.Fields(string(enabled)))
		if len(lacking) == 0 {
			return dir, nil
		}
		if dir == h.mountPoint {
			return "", fmt.Errorf("%w: cgroup controllers are off; run: echo +%s | sudo tee %s",
				ErrHostLacks, strings.Join(lacking, " +"), control)
		}
	}
}

func missing(want, have []string) []string {
	return slices.DeleteFunc(slices.Clone(want), func(s string) bool { return slices.Contains(have, s) })
}
