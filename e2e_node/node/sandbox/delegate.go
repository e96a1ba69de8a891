package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// leafCgroup takes the processes of a v2 cgroup, which cannot have both processes and controlled children.
const leafCgroup = "init"

// managedBySystemd looks for systemd's own cgroup too, since a container may see the /run of its host.
func managedBySystemd(h hierarchy) bool {
	return exists("/run/systemd/system") && exists(filepath.Join(h.mountPoint, "init.scope"))
}

// inCgroupNamespace is true if the root in sight is not the machine's, which alone has no type.
func inCgroupNamespace(h hierarchy) bool { return exists(filepath.Join(h.mountPoint, "cgroup.type")) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// delegate returns a v2 cgroup whose children get the needed controllers. Call release when they are gone.
func delegate(h hierarchy) (dir string, release func(), err error) {
	if managedBySystemd(h) {
		return systemdScope(h)
	}
	dir, err = delegatingAncestor(h)
	if err != nil && inCgroupNamespace(h) { // a container's cgroup is its own to arrange
		dir, err = h.mountPoint, vacate(h.mountPoint)
	}
	return dir, func() {}, err
}

// systemdScope asks systemd for a cgroup, since the rest of the tree is systemd's to manage. A scope
// lasts while it has a process. That is a cat on a pipe, which ends however this process does.
func systemdScope(h hierarchy) (dir string, release func(), err error) {
	var stderr bytes.Buffer
	holder := exec.Command("systemd-run", "--quiet", "--scope", "--collect", "--description=kubequilt node",
		"--property=Delegate=yes", "--property=TasksMax=infinity", "cat")
	holder.Stderr, holder.SysProcAttr = &stderr, &syscall.SysProcAttr{Setsid: true}
	stdin, stdinErr := holder.StdinPipe()
	stdout, stdoutErr := holder.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr); err != nil {
		return "", nil, err
	}
	if err := holder.Start(); err != nil {
		return "", nil, fmt.Errorf("%w: %w", ErrHostLacks, err)
	}
	release = func() { _, _ = stdin.Close(), holder.Wait() }

	// The echo shows that systemd-run has become cat, in the scope.
	if _, err = stdin.Write([]byte{0}); err == nil {
		_, err = io.ReadFull(stdout, []byte{0})
	}
	if err != nil {
		release()
		return "", nil, fmt.Errorf("%w: systemd gives no cgroup: %s", ErrHostLacks, bytes.TrimSpace(stderr.Bytes()))
	}
	found, err := hierarchiesOf(strconv.Itoa(holder.Process.Pid))
	if err == nil && (len(found) != 1 || found[0].parent == h.parent) {
		err = fmt.Errorf("%w: the cgroup that systemd gave is not under %s", ErrHostLacks, h.mountPoint)
	}
	if err == nil {
		err = vacate(found[0].parent)
	}
	if err != nil {
		release()
		return "", nil, err
	}
	return found[0].parent, release, nil
}

// vacate moves a cgroup's processes to a leaf, and turns on its controllers for its children.
func vacate(dir string) error {
	leaf := filepath.Join(dir, leafCgroup)
	err := os.MkdirAll(leaf, 0o755)
	// A process may fork while it is moved, or another node may be doing the same.
	for try := 0; err == nil || errors.Is(err, syscall.EBUSY) && try < 100; try++ {
		var pids []byte
		if pids, err = os.ReadFile(filepath.Join(dir, "cgroup.procs")); err != nil {
			break
		}
		for pid := range strings.FieldsSeq(string(pids)) {
			_ = os.WriteFile(filepath.Join(leaf, "cgroup.procs"), []byte(pid), 0) // if it stays, the next step fails
		}
		if err = enableControllers(dir); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w: turning on the cgroup controllers of %s: %w", ErrHostLacks, dir, err)
}

func enableControllers(dir string) error {
	controllers, err := os.ReadFile(filepath.Join(dir, "cgroup.controllers"))
	if err != nil {
		return err
	}
	enable := "+" + strings.Join(strings.Fields(string(controllers)), " +")
	return os.WriteFile(filepath.Join(dir, "cgroup.subtree_control"), []byte(enable), 0)
}
