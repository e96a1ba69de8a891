package node

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
)

// Machine is a node that a spec drives from outside its guest, so that the spec outlives a power cut.
// Its daemons are services of systemd. Its pods and containers can be watched, deleted and
// asked for their View, but not steered: Exit, Crash, HoldExit, LastStart and RunsAs are for a Node.
type Machine struct {
	Driver
	// Description is what the guest found itself to be.
	Description contract.Description

	ctx   context.Context
	node  *Node
	guest *vm.Guest
}

// Driver is the methods of a Node that a Machine has too.
type Driver interface {
	CreatePod(name string, options ...PodOption) *Pod
	RunPod(name string, options ...PodOption) *Pod
	Allocatable(resource string) int
	PodResources() []*podresources.PodResources
	Await(what string, check func() error)
	Until(what string, condition func() bool)
	Settle()
	Must(err error)
}

// NewMachine returns a machine that has no guest until Start. The fail function must not return.
func NewMachine(ctx context.Context, run contract.Run, fail func(error)) *Machine {
	n := &Node{order: Order{Run: run}, fail: fail}
	n.InstallTested()
	if n.order.emulated() {
		slowdown = emulatedSlowdown
	}
	return &Machine{Driver: n, ctx: ctx, node: n}
}

// Start boots a new guest, with everything but the kubelet.
func (m *Machine) Start() {
	var err error
	m.guest, err = newGuest(m.ctx, m.node.order.Run)
	m.Must(err)
	m.node.dial = m.dial
	m.Must(m.guest.Boot(m.ctx))
	var description strings.Builder
	m.Must(callSuite(m.guest, GuestInstall, m.node.order.Run, &description))
	m.Must(json.Unmarshal([]byte(description.String()), &m.Description))

	token, certificate, _ := strings.Cut(m.Shell(`cut -d, -f1 "$1"; cat "$2"`, tokenFile, certFile), "\n")
	m.node.API, err = newClient(token, []byte(certificate), m.dial)
	m.Must(err)
	m.Await("the API server", m.node.apiReady)
	m.Must(m.node.resetAPI())
}

func (m *Machine) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := m.guest.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if network == "unix" {
		return closingConn{conn}, nil
	}
	return conn, nil
}

// closingConn ends at its deadline, which a connection over SSH does not support.
type closingConn struct{ net.Conn }

func (c closingConn) SetDeadline(at time.Time) error {
	if !at.IsZero() {
		time.AfterFunc(time.Until(at), func() { _ = c.Close() })
	}
	return nil
}

// Shell runs a script as root in the guest, with args as $1 and up, and returns what it prints.
func (m *Machine) Shell(script string, args ...string) string {
	out, err := m.guest.Output(script, args...)
	m.Must(err)
	return out
}

// StartKubelet makes the kubelet a service that starts at each boot, and waits until it is ready.
// It is the kubelet of the installed package, or else the one under test.
func (m *Machine) StartKubelet(options Kubelet) {
	var cpus []int
	for cpu := range vm.CPUs {
		cpus = append(cpus, vm.CPUs-1-cpu)
	}
	config, err := m.node.kubeletConfig(options, cpus)
	m.Must(err)
	m.Must(m.guest.WriteFile(kubeletConfigFile, string(config)))
	// The flags come from a drop-in, as they do with kubeadm.
	dropIn := "[Unit]\nAfter=containerd.service\n\n[Service]\nExecStart=\nExecStart=/usr/bin/kubelet " +
		strings.Join(options.flags(m.node.installed.minor), " ") + "\n"
	if m.node.order.emulated() {
		dropIn += "Environment=" + strings.Join(vm.EmulatedGoSettings, " ") + "\n"
	}
	m.Must(m.guest.WriteFile(unitDir+"/kubelet.service.d/10-node.conf", dropIn))
	m.Shell(`if [ ! -e /usr/bin/kubelet ]; then ln -s "$1" /usr/bin/kubelet; printf %s "$2" >/lib/systemd/system/kubelet.service; fi
		systemctl enable kubelet; sync`, binDir+"/kubelet", plainKubeletUnit)
	m.RestartKubelet()
}

// RestartKubelet has systemd restart the kubelet, and waits until it is ready.
func (m *Machine) RestartKubelet() {
	m.Shell("systemctl restart kubelet")
	m.Must(m.node.KubeletStarts())
}

// CutPower kills QEMU, boots the same disk again, and waits until the kubelet is ready.
func (m *Machine) CutPower() {
	m.guest.CutPower()
	m.Must(m.guest.Boot(m.ctx))
	m.awaitBoot()
}

// Reboot is CutPower with an orderly shutdown.
func (m *Machine) Reboot() {
	m.Must(m.guest.Reboot(m.ctx))
	m.awaitBoot()
}

// awaitBoot ends only when the Node's status is from this boot.
func (m *Machine) awaitBoot() {
	bootID := strings.TrimSpace(m.Shell("cat /proc/sys/kernel/random/boot_id"))
	m.Await("the API server", func() error {
		m.Must(m.guest.Lost())
		return m.node.apiReady()
	})
	m.Until("the kubelet to report the new boot", func() bool { return m.node.Status().NodeInfo.BootID == bootID })
	m.Must(m.node.KubeletStarts())
}

// KeepLogs is Node.KeepLogs: it keeps the console, the journal of every boot, and the pods and events.
func (m *Machine) KeepLogs(title string, harnessLog io.Reader) (string, error) {
	if m.guest == nil {
		return "", nil
	}
	dir, err := keepConsole(m.guest, m.node.order.LogDir, title)
	if err != nil {
		return dir, err
	}
	harness, err := io.ReadAll(harnessLog)
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, "harness.log"), harness, 0o644))
	if m.guest.Lost() != nil {
		return dir, err
	}
	journal, journalErr := m.guest.Output("journalctl --no-pager --output=short-precise")
	err = errors.Join(err, journalErr, os.WriteFile(filepath.Join(dir, "journal.log"), []byte(journal), 0o644))
	if m.node.API != nil {
		err = errors.Join(err, m.node.keepObjects(dir))
	}
	return dir, err
}

// Close ends the guest.
func (m *Machine) Close() {
	if m.guest != nil {
		m.guest.Close()
	}
}
