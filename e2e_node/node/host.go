package node

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
)

// Where the host's files appear on the node.
const (
	binDir     = vm.FilesDir
	libDir     = "/opt/kubequilt/lib"
	keptLogDir = "/opt/kubequilt/logs"
)

// oldestMinor is that of the oldest kubelet that the node drives.
const oldestMinor = 18

var (
	neededPrograms = []string{"containerd", "containerd-shim-runc-v2", "ctr", "runc", "etcd"}
	// hostTools are the only host programs that the kubelet can find, so it
	// cannot call iptables, modprobe or systemd-run.
	hostTools = []string{"mount", "umount", "du", "find", "nice"}
)

// Order is what the process inside the sandbox is asked to do.
type Order struct {
	contract.Run
	Began time.Time
}

// Isolate runs this program again in a sandbox that has run's programs, and
// returns its exit code. There, ReadOrder returns run.
func Isolate(ctx context.Context, run contract.Run) (int, error) {
	config, err := sandboxConfig(run)
	if err != nil {
		return 0, err
	}
	if run.Minor < contract.CgroupV2Minor && sandbox.CgroupV2() {
		return 0, fmt.Errorf("%w: the 1.%d kubelet needs cgroup v1; give --node vm",
			sandbox.ErrHostLacks, run.Minor)
	}
	if err := os.MkdirAll(run.LogDir, 0o755); err != nil {
		return 0, fmt.Errorf("logDir: %w", err)
	}
	return sandbox.Run(ctx, config)
}

// ReadOrder returns what Isolate was given.
func ReadOrder() (Order, error) {
	var order Order
	err := sandbox.Payload(&order)
	return order, err
}

func sandboxConfig(run contract.Run) (sandbox.Config, error) {
	var config sandbox.Config
	if run.Minor < oldestMinor {
		return config, fmt.Errorf("minor is %d: want the kubelet's minor version, %d or more", run.Minor, oldestMinor)
	}
	if !filepath.IsAbs(run.LogDir) {
		return config, fmt.Errorf("logDir: want an absolute path, not %q", run.LogDir)
	}
	config.Binds = []sandbox.Bind{{Host: run.LogDir, Guest: keptLogDir, Writable: true}}
	add := func(name, path string) error {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("%s: want an absolute path, not %q", name, path)
		}
		if _, err := exec.LookPath(path); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		config.Binds = append(config.Binds, sandbox.Bind{Host: path, Guest: filepath.Join(binDir, name)})
		return nil
	}
	for _, p := range [][2]string{{"kubelet", run.Kubelet}, {"kube-apiserver", run.APIServer}, {"workload", run.Workload}} {
		if err := add(p[0], p[1]); err != nil {
			return config, err
		}
	}
	for minor, path := range run.Stock {
		if err := add(stockKubelet(minor).program, path); err != nil {
			return config, err
		}
	}
	for _, name := range neededPrograms {
		if err := add(name, run.Programs[name]); err != nil {
			return config, fmt.Errorf("%w: %w; run: kubequilt doctor", sandbox.ErrHostLacks, err)
		}
	}
	for _, name := range hostTools {
		if path, err := exec.LookPath(name); err == nil {
			config.Binds = append(config.Binds, sandbox.Bind{Host: path, Guest: filepath.Join(binDir, name)})
		}
	}
	// Old kubelets would look for cloud credentials.
	config.Env = []string{"PATH=" + binDir, "HOME=/root", "AWS_EC2_METADATA_DISABLED=true"}
	var libraries []string
	for i, dir := range run.LibraryPath {
		libraries = append(libraries, filepath.Join(libDir, strconv.Itoa(i)))
		config.Binds = append(config.Binds, sandbox.Bind{Host: dir, Guest: libraries[i]})
	}
	if len(libraries) > 0 {
		config.Env = append(config.Env, "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	}
	var err error
	config.Payload, err = json.Marshal(Order{Run: run, Began: time.Now()})
	return config, err
}
