// Package node is a real Kubernetes node inside a sandbox or a guest: etcd, an API server,
// containerd and a kubelet, and the handles that a spec needs on them.
//
// Methods that act or wait return no error: when they cannot do their job, they
// end the spec through the function given to Start. A method that returns an
// error is an observation, and the error says in one line what a user would see.
package node

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
)

// Name is the name of the Node object.
const Name = sandbox.Hostname

// Paths on the node that a spec may need.
const (
	KubeletDir      = "/var/lib/kubelet"
	DevicePluginDir = KubeletDir + "/device-plugins"
	RuntimeSocket   = runtimeStateDir + "/containerd.sock"
)

const (
	configDir       = "/etc/kubernetes"
	staticPodDir    = configDir + "/manifests"
	controlDir      = "/var/lib/workloads"
	runtimeDir      = "/var/lib/containerd"
	runtimeStateDir = "/run/containerd"
)

// Startup says how long after the suite's start each shared part was ready.
type Startup struct {
	ControlPlane, Runtime time.Duration
}

// Node is the node. One goroutine drives it.
type Node struct {
	// API is a client of the core/v1 API, for what the methods lack.
	API     *rest.RESTClient
	Startup Startup

	order Order
	fail  func(error)
	dial  dialer // reaches the node's sockets
	used  bool   // since the last Reset

	etcd, apiServer, runtime, kubelet *process

	installed      kubeletBuild // what the next start runs
	kubeletOptions Kubelet
	plugins        []*deviceplugin.Plugin
	probes         int // pods that Settle has made
}

// Start starts everything but the kubelet. The fail function must not return.
// KeepLogs works on the Node even if Start fails. There is no Stop: the node
// ends with the sandbox.
func Start(order Order, fail func(error)) (*Node, error) {
	n := &Node{order: order, fail: fail, dial: new(net.Dialer).DialContext}
	n.InstallTested()
	if order.emulated() {
		slowdown = emulatedSlowdown
	}
	if err := order.platform().verify(); err != nil {
		return n, err
	}
	if err := errors.Join(makeDirs(configDir, logDir, staticPodDir), answerForDocker(order.Minor)); err != nil {
		return n, err
	}
	var group errgroup.Group
	group.Go(func() error {
		defer func() { n.Startup.ControlPlane = time.Since(order.Began) }()
		return n.startControlPlane()
	})
	group.Go(func() error {
		defer func() { n.Startup.Runtime = time.Since(order.Began) }()
		if err := errors.Join(writeImage(filepath.Join(binDir, "workload"), imageFile), writeRuntimeConfig(order.platform())); err != nil {
			return err
		}
		return n.startFreshRuntime()
	})
	if err := group.Wait(); err != nil {
		return n, err
	}
	return n, n.resetAPI()
}

// Reset readies the node for a spec: no kubelet, plugin, pod or state.
func (n *Node) Reset() {
	if !n.used {
		n.used = true
		return
	}
	for _, plugin := range n.plugins {
		plugin.Kill()
	}
	n.plugins, n.kubeletOptions, n.probes = nil, Kubelet{}, 0
	n.powerOff()
	n.kubelet = nil
	n.InstallTested()
	for _, dir := range []string{KubeletDir, runtimeDir, controlDir, staticPodDir, "/var/log/pods", "/var/log/containers"} {
		n.Must(os.RemoveAll(dir))
	}
	n.Must(errors.Join(makeDirs(staticPodDir), clearLogs()))
	var group errgroup.Group
	group.Go(n.resetAPI)
	group.Go(n.startFreshRuntime)
	n.Must(group.Wait())
}

// Reboot cuts the power and boots again: every container dies, and state on
// disk stays. Device plugins register again unless they are held back.
func (n *Node) Reboot() {
	n.PowerCycle()
	n.RestartKubelet()
}

// PowerCycle is Reboot, up to the point at which the kubelet would start.
func (n *Node) PowerCycle() {
	n.powerOff()
	n.Must(n.order.platform().newBootID())
	n.StartRuntime()
}

func (n *Node) powerOff() {
	n.KillKubelet()
	n.runtime.stop(syscall.SIGKILL)
	n.Must(n.killContainers()) // it verifies the platform for what follows
	n.Must(errors.Join(sandbox.Detach(runtimeStateDir), sandbox.Detach(runtimeDir), sandbox.Detach(KubeletDir)))
	n.Must(os.RemoveAll(runtimeStateDir))
	n.Must(n.order.platform().stopPodCgroups())
	for _, pattern := range []string{"kubepods", "*/kubepods", "kubepods.slice", "*/kubepods.slice"} {
		dirs, err := filepath.Glob(filepath.Join(sandbox.CgroupRoot, pattern))
		n.Must(err)
		for _, dir := range dirs {
			n.Must(sandbox.RemoveCgroup(dir))
		}
	}
}

// killContainers kills whatever the runtime and the kubelet left behind: all
// of the node's processes but the harness and the control plane.
func (n *Node) killContainers() error {
	platform := n.order.platform()
	if err := platform.verify(); err != nil {
		return err
	}
	spared := map[int]bool{os.Getpid(): true, n.etcd.pid: true, n.apiServer.pid: true}
	return poll("the containers to die", Timeout, func() error {
		entries, err := os.ReadDir("/proc")
		if err != nil {
			return err
		}
		var left []string
		for _, entry := range entries {
			if pid, err := strconv.Atoi(entry.Name()); err == nil && !spared[pid] && platform.owns(pid) && syscall.Kill(pid, syscall.SIGKILL) == nil {
				left = append(left, entry.Name())
			}
		}
		if len(left) == 0 {
			return nil
		}
		sandbox.Thaw(filepath.Join(sandbox.CgroupRoot, "freezer"))
		return fmt.Errorf("processes %s live", strings.Join(left, ", "))
	})
}

// Must ends the spec with an error, not a symptom, if err is not nil.
func (n *Node) Must(err error) {
	if err != nil {
		n.fail(err)
	}
}

func makeDirs(dirs ...string) error {
	for _, dir := range dirs {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	return nil
}

// replaceFile writes a file so that no reader sees half of it.
func replaceFile(path string, data []byte) error {
	hidden := filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
	if err := os.WriteFile(hidden, data, 0o644); err != nil {
		return err
	}
	return os.Rename(hidden, path)
}
