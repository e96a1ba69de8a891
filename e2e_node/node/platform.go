package node

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
)

// platform is what a node runs on, seen from inside: the sandbox or a guest.
type platform interface {
	kind() string
	cgroupDriver() string
	// verify returns an error unless a kubelet here cannot touch the host.
	verify() error
	// owns reports whether a process is part of the node.
	owns(pid int) bool
	// stopPodCgroups tells whatever manages the cgroups that those of the pods are going.
	stopPodCgroups() error
	newBootID() error
}

func (o Order) platform() platform {
	if o.VM != nil {
		return inGuest{}
	}
	return inSandbox{}
}

// Isolated returns an error unless this process is inside the node, where a mount or a kill cannot touch the host.
func (n *Node) Isolated() error { return n.order.platform().verify() }

type inSandbox struct{}

func (inSandbox) kind() string          { return contract.SandboxNode }
func (inSandbox) cgroupDriver() string  { return "cgroupfs" }
func (inSandbox) verify() error         { return sandbox.Verify() }
func (inSandbox) owns(pid int) bool     { return pid != 1 }
func (inSandbox) stopPodCgroups() error { return nil }
func (inSandbox) newBootID() error      { return sandbox.NewBootID() }

// harnessUnit holds the suite and its children in a guest.
const harnessUnit = "kubequilt-node.scope"

type inGuest struct{}

func (inGuest) kind() string         { return contract.VMNode }
func (inGuest) cgroupDriver() string { return "systemd" }
func (inGuest) verify() error        { return vm.Verify() }

func (inGuest) owns(pid int) bool {
	cgroups, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", pid)) // the process may have ended
	return strings.Contains(string(cgroups), "/"+harnessUnit) || strings.Contains(string(cgroups), "/kubepods.slice")
}

func (inGuest) stopPodCgroups() error { return runCommand("systemctl", "stop", "kubepods*.slice") }

func (inGuest) newBootID() error {
	const file = "/run/kubequilt-boot-id"
	_, missing := os.Stat(file)
	if err := os.WriteFile(file, []byte(uuid.NewString()+"\n"), 0o644); err != nil || missing == nil {
		return err
	}
	return unix.Mount(file, "/proc/sys/kernel/random/boot_id", "", unix.MS_BIND, "")
}

func runCommand(args ...string) error {
	if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", strings.Join(args, " "), err, out)
	}
	return nil
}

var runtimeVersion = regexp.MustCompile(`\sv?(\d+\.\d+\.\d+)`)

// Description says what the node is. It works only inside one.
func (o Order) Description() (contract.Description, error) {
	var system unix.Utsname
	version, err := exec.Command("containerd", "--version").Output()
	if err := errors.Join(err, unix.Uname(&system)); err != nil {
		return contract.Description{}, fmt.Errorf("describing the node: %w", err)
	}
	node := &contract.Node{
		Kind: o.platform().kind(), Kernel: unix.ByteSliceToString(system.Release[:]),
		Cgroup: "v1", CgroupDriver: o.platform().cgroupDriver(), Runtime: "containerd",
		CPUs: runtime.NumCPU(), NUMANodes: sandbox.NUMANodes(), Emulated: o.emulated(),
	}
	if sandbox.CgroupV2() {
		node.Cgroup = "v2"
	}
	if match := runtimeVersion.FindSubmatch(version); match != nil {
		node.Runtime += " " + string(match[1])
	}
	return contract.Description{Node: node}, nil
}

func (o Order) emulated() bool { return o.VM != nil && !o.VM.KVM }
