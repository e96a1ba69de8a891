package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Verify returns an error unless this process is isolated from the host in
// every way that the package promises. Call it before starting a kubelet.
func Verify() error {
	p, err := readPlan()
	if err == nil {
		err = errors.Join(verifyNamespaces(p), verifyNetwork(), verifyMounts(), verifyCgroups(p))
	}
	if err != nil {
		return fmt.Errorf("not isolated from the host: %w", err)
	}
	return nil
}

// Payload decodes Config.Payload into v.
func Payload(v any) error {
	p, err := readPlan()
	if err != nil {
		return err
	}
	return json.Unmarshal(p.Payload, v)
}

func readPlan() (plan, error) {
	var p plan
	data, err := os.ReadFile(planFile)
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	return p, err
}

var namespaceKinds = []string{"mnt", "pid", "net", "uts", "ipc", "cgroup"}

func namespaces() (map[string]string, error) {
	ids := map[string]string{}
	for _, kind := range namespaceKinds {
		id, err := os.Readlink("/proc/thread-self/ns/" + kind)
		if err != nil {
			return nil, fmt.Errorf("%w: the kernel has no %s namespaces: %w", ErrHostLacks, kind, err)
		}
		ids[kind] = id
	}
	return ids, nil
}

func verifyNamespaces(p plan) error {
	own, err := namespaces()
	if err != nil {
		return err
	}
	for _, kind := range namespaceKinds {
		if host := p.HostNamespaces[kind]; host == "" || host == own[kind] {
			return fmt.Errorf("the %s namespace is the host's", kind)
		}
	}
	return nil
}

func verifyNetwork() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		// Tunnel modules put a dead device, such as sit0, in every new namespace.
		if i.Flags&net.FlagLoopback == 0 && i.Flags&net.FlagUp != 0 {
			return fmt.Errorf("network interface %s is up", i.Name)
		}
	}
	return nil
}

func verifyMounts() error {
	paths := []string{"/"}
	for _, name := range MaskedSysctls {
		paths = append(paths, filepath.Join("/proc/sys", name))
	}
	for _, path := range paths {
		if fsType(path) != unix.TMPFS_MAGIC {
			return fmt.Errorf("%s is the host's", path)
		}
	}
	for _, path := range []string{"/proc/sys", "/sys"} {
		var stat unix.Statfs_t
		if err := unix.Statfs(path, &stat); err != nil || stat.Flags&unix.ST_RDONLY == 0 {
			return fmt.Errorf("%s is not read-only", path)
		}
	}
	return nil
}

// verifyCgroups checks that the only cgroups in sight are the supervisor's
// children, and that they are the roots of the cgroup namespace.
func verifyCgroups(p plan) error {
	mounts, err := readMounts()
	if err != nil {
		return err
	}
	ours := map[string]uint64{}
	for _, c := range p.Cgroups {
		ours[c.guestDir()] = c.Inode
	}
	for _, m := range mounts {
		if m.fstype != "cgroup" && m.fstype != "cgroup2" {
			continue
		}
		if got, err := inode(m.point); err != nil || got != ours[m.point] || m.root != "/" {
			return fmt.Errorf("%s is not the node's own cgroup", m.point)
		}
	}
	return nil
}
