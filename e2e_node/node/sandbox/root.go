package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	hostRoot   = "/host"        // the host's root, while the new one is built
	maskDir    = "/etc/sysctls" // the plain files that stand in for sysctls
	bootIDName = "kernel/random/boot_id"
)

// MaskedSysctls are the files under /proc/sys that a kubelet writes. Inside,
// each is a plain file. The rest of /proc/sys is read-only.
var MaskedSysctls = []string{
	"vm/overcommit_memory", "vm/panic_on_oom", "kernel/panic", "kernel/panic_on_oops",
	"kernel/keys/root_maxkeys", "kernel/keys/root_maxbytes",
}

// systemPaths are what dynamically linked programs need of the host.
var systemPaths = []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache"}

// buildRoot moves into a new root in memory. No mount point is made on the
// host, and nothing of the host can be written except the writable binds.
func buildRoot(p plan) error {
	for _, step := range []func() error{
		pivot, mountKernel, maskSysctls, makeDevices, makeFiles, bindSystem,
		func() error { return mountCgroups(p.Cgroups) },
		func() error { return bindAll(p.Binds) },
		dropHost,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func mount(source, target, fstype string, flags uintptr, data string) error {
	if err := unix.Mount(source, target, fstype, flags, data); err != nil {
		return fmt.Errorf("mounting %q on %s: %w", source, target, err)
	}
	return nil
}

func mountNew(fstype, target string, flags uintptr, data string) error {
	if err := os.MkdirAll(target, 0o755); err != nil {
		return err
	}
	return mount(fstype, target, fstype, flags, data)
}

// bind mounts source on target, which it creates if need be.
func bind(source, target string, writable bool) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if _, err = os.Stat(target); errors.Is(err, fs.ErrNotExist) {
		if info.IsDir() {
			err = os.MkdirAll(target, 0o755)
		} else {
			err = writeFile(target, "")
		}
	}
	if err != nil {
		return err
	}
	if err := mount(source, target, "", unix.MS_BIND, ""); err != nil || writable {
		return err
	}
	return mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "")
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

func pivot() error {
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	// Any directory that surely exists will do: the pivot uncovers it again.
	const staging = "/proc"
	if err := mount("tmpfs", staging, "tmpfs", 0, "mode=755"); err != nil {
		return err
	}
	if err := os.Mkdir(staging+hostRoot, 0o700); err != nil {
		return err
	}
	if err := unix.PivotRoot(staging, staging+hostRoot); err != nil {
		return fmt.Errorf("pivot_root: %w", err)
	}
	return os.Chdir("/")
}

func mountKernel() error {
	return errors.Join(mountNew("proc", "/proc", 0, ""), mountNew("sysfs", "/sys", unix.MS_RDONLY, ""))
}

func maskSysctls() error {
	if err := bind("/proc/sys", "/proc/sys", false); err != nil {
		return err
	}
	for _, name := range append([]string{bootIDName}, MaskedSysctls...) {
		target, mask := filepath.Join("/proc/sys", name), filepath.Join(maskDir, name)
		value, err := os.ReadFile(target)
		if err != nil {
			return err
		}
		if err := writeFile(mask, string(value)); err != nil {
			return err
		}
		if err := bind(mask, target, true); err != nil {
			return err
		}
	}
	return nil
}

// NewBootID changes the boot ID that the sandbox sees, as a reboot does.
func NewBootID() error {
	id := make([]byte, 16)
	_, _ = rand.Read(id) // it never fails
	text := fmt.Sprintf("%x-%x-%x-%x-%x\n", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	return os.WriteFile(filepath.Join(maskDir, bootIDName), []byte(text), 0o644)
}

func makeDevices() error {
	errs := []error{
		mountNew("devpts", "/dev/pts", 0, "newinstance,ptmxmode=0666"),
		mountNew("tmpfs", "/dev/shm", 0, ""),
		os.Symlink("pts/ptmx", "/dev/ptmx"),
		os.Symlink("/proc/self/fd", "/dev/fd"),
		// The kubelet must open the kernel's log, but the host's OOM kills are not its business.
		os.Symlink("null", "/dev/kmsg"),
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom"} {
		errs = append(errs, bind(hostRoot+"/dev/"+name, "/dev/"+name, true))
	}
	return errors.Join(errs...)
}

func makeFiles() error {
	var errs []error
	for _, dir := range []string{"/run", "/tmp", "/root", "/var/lib", "/var/log"} {
		errs = append(errs, os.MkdirAll(dir, 0o755))
	}
	for path, text := range map[string]string{
		"/etc/hosts":       "127.0.0.1 localhost " + Hostname + "\n",
		"/etc/hostname":    Hostname + "\n",
		"/etc/resolv.conf": "",
		"/etc/passwd":      "root:x:0:0:root:/root:/bin/sh\n",
		"/etc/group":       "root:x:0:\n",
		"/etc/machine-id":  strings.Repeat("1", 32) + "\n",
		"/etc/os-release":  "PRETTY_NAME=\"kubequilt node\"\n",
	} {
		errs = append(errs, writeFile(path, text))
	}
	return errors.Join(append(errs, os.Symlink("/run", "/var/run"))...)
}

func bindSystem() error {
	for _, path := range systemPaths {
		var err error
		if link, notLink := os.Readlink(hostRoot + path); notLink == nil {
			err = os.Symlink(link, path)
		} else if !errors.Is(notLink, fs.ErrNotExist) {
			err = bind(hostRoot+path, path, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func bindAll(binds []Bind) error {
	for _, b := range binds {
		if err := bind(hostRoot+b.Host, b.Guest, b.Writable); err != nil {
			return err
		}
	}
	return nil
}

// mountCgroups shows the sandbox's own cgroups where a host's roots would be.
func mountCgroups(cgroups []cgroup) error {
	if !cgroups[0].unified() {
		if err := mountNew("tmpfs", CgroupRoot, 0, "mode=755"); err != nil {
			return err
		}
	}
	for _, c := range cgroups {
		if err := bind(hostRoot+c.Dir, c.guestDir(), true); err != nil {
			return err
		}
		if controllers := strings.Split(c.Controllers, ","); len(controllers) > 1 {
			for _, name := range controllers {
				if err := os.Symlink(c.guestDir(), filepath.Join(CgroupRoot, name)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func dropHost() error {
	if err := unix.Unmount(hostRoot, unix.MNT_DETACH); err != nil {
		return fmt.Errorf("unmounting the host's root: %w", err)
	}
	if err := os.Remove(hostRoot); err != nil {
		return err
	}
	// The kubelet wants shared mounts. These have no peer on the host.
	return mount("", "/", "", unix.MS_REC|unix.MS_SHARED, "")
}
