package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	cri "k8s.io/cri-api/pkg/apis/runtime/v1"
)

const runtimeConfigFile = "/etc/containerd/config.toml"

const runtimeConfig = `version = 2
disabled_plugins = [
  "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper", "io.containerd.snapshotter.v1.zfs",
  "io.containerd.internal.v1.opt",
]

[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "` + Image + `"
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_hugetlb_controller = true
`

const systemdRuntimeConfig = `
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = {SystemdCgroup = true}
`

// Pods use the node's network, so this is never run, but the node is not Ready without it.
const cniConfig = `{"cniVersion": "0.3.1", "name": "none", "plugins": [{"type": "loopback"}]}`

func writeRuntimeConfig(on platform) error {
	config := runtimeConfig
	if on.cgroupDriver() == "systemd" {
		config += systemdRuntimeConfig
	}
	return errors.Join(makeDirs("/etc/containerd", "/etc/cni/net.d"),
		os.WriteFile(runtimeConfigFile, []byte(config), 0o644),
		os.WriteFile("/etc/cni/net.d/none.conflist", []byte(cniConfig), 0o644))
}

// StartRuntime starts containerd after StopRuntime, and waits until it answers.
func (n *Node) StartRuntime() { n.Must(n.startRuntime()) }

// StopRuntime stops containerd. Containers keep running.
func (n *Node) StopRuntime() { n.runtime.stop(syscall.SIGTERM) }

func (n *Node) startRuntime() (err error) {
	if n.runtime.alive() {
		return errors.New("containerd is running already")
	}
	if n.runtime, err = startProcess("containerd", "--config="+runtimeConfigFile); err != nil {
		return err
	}
	return n.runtime.await(func() error {
		_, err := callGRPC(n, RuntimeSocket, func(ctx context.Context, conn *grpc.ClientConn) (*cri.StatusResponse, error) {
			return cri.NewRuntimeServiceClient(conn).Status(ctx, &cri.StatusRequest{})
		})
		return err
	})
}

// startFreshRuntime starts a containerd that has no state, and gives it the image.
func (n *Node) startFreshRuntime() error {
	if err := n.startRuntime(); err != nil {
		return err
	}
	args := []string{"--namespace=k8s.io", "images", "import", imageFile}
	ctx, cancel := context.WithTimeout(context.Background(), Scaled(Timeout))
	defer cancel()
	if out, err := exec.CommandContext(ctx, "ctr", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("ctr %s: %w: %s", strings.Join(args, " "), err, out)
	}
	return n.runtime.await(func() error {
		status, err := callGRPC(n, RuntimeSocket, func(ctx context.Context, conn *grpc.ClientConn) (*cri.ImageStatusResponse, error) {
			return cri.NewImageServiceClient(conn).ImageStatus(ctx, &cri.ImageStatusRequest{Image: &cri.ImageSpec{Image: Image}})
		})
		if err == nil && status.Image == nil {
			return errors.New("it does not list the image")
		}
		return err
	})
}

// callGRPC uses a new connection, so that it does not have to wait for a back-off after a restart.
func callGRPC[T any](n *Node, socket string, request func(context.Context, *grpc.ClientConn) (T, error)) (T, error) {
	return call(func(ctx context.Context) (result T, err error) {
		conn, err := grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return n.dial(ctx, "unix", socket) }))
		if err != nil {
			return result, err
		}
		defer func() { _ = conn.Close() }()
		return request(ctx, conn)
	})
}
