package sandbox

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// CheckNamespaces returns an error if root could not make a sandbox's namespaces here. It needs no root, and changes nothing.
func CheckNamespaces() error {
	if _, err := namespaces(); err != nil {
		return err
	}
	// Not even sudo gets a capability that is outside the bounding set.
	if allowed, err := unix.PrctlRetInt(unix.PR_CAPBSET_READ, unix.CAP_SYS_ADMIN, 0, 0, 0); err == nil && allowed == 0 {
		return fmt.Errorf("%w: root lacks CAP_SYS_ADMIN, as in a container without --privileged", ErrHostLacks)
	}
	return nil
}

// CheckCgroups is CheckNamespaces for the cgroups. It says where the sandbox would get them.
func CheckCgroups() (string, error) {
	found, err := hostHierarchies()
	if err != nil {
		return "", err
	}
	h := found[0]
	var stat unix.Statfs_t
	if unix.Statfs(h.mountPoint, &stat) == nil && stat.Flags&unix.ST_RDONLY != 0 {
		return "", fmt.Errorf("%w: %s is read-only, as in a container without --privileged", ErrHostLacks, h.mountPoint)
	}
	switch {
	case !h.unified():
		return "v1", nil
	case managedBySystemd(h):
		if _, err := exec.LookPath("systemd-run"); err != nil {
			return "", fmt.Errorf("%w: %w", ErrHostLacks, err)
		}
		return "v2, delegated by systemd", nil
	}
	dir, err := delegatingAncestor(h)
	if err != nil && inCgroupNamespace(h) {
		return "v2; the processes of this container will move to " + filepath.Join(h.mountPoint, leafCgroup), nil
	}
	return "v2, under " + dir, err
}

// NUMANodes counts those that a sandbox has, which are the machine's.
func NUMANodes() int {
	nodes, _ := filepath.Glob("/sys/devices/system/node/node[0-9]*") // the pattern is well formed
	return max(len(nodes), 1)
}
