package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/workload"
)

// Container is a handle on a container of a pod, across its restarts.
type Container struct {
	pod       *Pod
	name, dir string
}

// Container returns the container or init container of that name.
func (p *Pod) Container(name string) *Container {
	all := slices.Concat(p.spec.Spec.InitContainers, p.spec.Spec.Containers)
	if !slices.ContainsFunc(all, func(c v1.Container) bool { return c.Name == name }) {
		p.node.fail(fmt.Errorf("pod %s has no container %q", p.Name, name))
	}
	return &Container{pod: p, name: name, dir: filepath.Join(controlDir, p.spec.Name, name)}
}

// Main returns the pod's main container.
func (p *Pod) Main() *Container { return p.Container(MainContainer) }

func (c *Container) String() string { return "container " + c.pod.Name + "/" + c.name }

// Status returns the container's status, with its restart count.
func (c *Container) Status() v1.ContainerStatus {
	pod := c.pod.Status()
	for _, status := range slices.Concat(pod.InitContainerStatuses, pod.ContainerStatuses) {
		if status.Name == c.name {
			return status
		}
	}
	return v1.ContainerStatus{}
}

// Look asks the container what it sees now. It returns an error if the container is not running.
func (c *Container) Look() (workload.View, error) {
	var view workload.View
	conn, err := c.pod.node.dial(context.Background(), "unix", filepath.Join(c.dir, workload.Socket))
	if err == nil {
		defer func() { _ = conn.Close() }()
		c.pod.node.Must(conn.SetDeadline(time.Now().Add(Scaled(Timeout))))
		err = json.NewDecoder(conn).Decode(&view)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.pod.node.fail(fmt.Errorf("%s does not answer: %w", c, err))
	}
	if err != nil {
		return view, fmt.Errorf("%s is not running", c)
	}
	return view, nil
}

// View is like Look, but ends the spec if the container is not running.
func (c *Container) View() workload.View {
	view, err := c.Look()
	c.pod.node.Must(err)
	return view
}

// Running reports whether the container's process runs, whatever its status says.
func (c *Container) Running() bool {
	_, err := c.Look()
	return err == nil
}

// RunsAs reports whether the container's process is the one that a status calls
// containerID. It tells a current status from one of an earlier instance.
func (c *Container) RunsAs(containerID string) bool {
	conn, err := net.Dial("unix", filepath.Join(c.dir, workload.Socket))
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	raw, err := conn.(*net.UnixConn).SyscallConn()
	c.pod.node.Must(err)
	var peer *syscall.Ucred
	c.pod.node.Must(raw.Control(func(fd uintptr) {
		peer, err = syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED)
	}))
	c.pod.node.Must(err)
	cgroups, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cgroup", peer.Pid)) // the process may have ended
	_, id, _ := strings.Cut(containerID, "://")
	return id != "" && strings.Contains(string(cgroups), id)
}

// LastStart returns what the container saw when it last started, even if it has
// exited since. The view is empty if it never started.
func (c *Container) LastStart() workload.View {
	var view workload.View
	data, err := os.ReadFile(filepath.Join(c.dir, workload.StartFile))
	if !errors.Is(err, fs.ErrNotExist) {
		c.pod.node.Must(err)
		c.pod.node.Must(json.Unmarshal(data, &view))
	}
	return view
}

// Undisturbed returns an error that says how the container has changed since this view was taken, or nil.
func (c *Container) Undisturbed(before workload.View) error {
	now, err := c.Look()
	switch {
	case err != nil:
		return err
	case now.Instance != before.Instance:
		return fmt.Errorf("%s was restarted", c)
	case now.Terminating:
		return fmt.Errorf("%s was told to stop", c)
	}
	return nil
}

// Exit makes the running container exit once, and waits until it has.
func (c *Container) Exit(code int) {
	before := c.View()
	c.write(workload.ExitFile, strconv.Itoa(code))
	c.pod.node.Until(c.String()+" to exit", func() bool {
		now, err := c.Look()
		return err != nil || now.Instance != before.Instance
	})
}

// Restart makes the container exit with code 1, and waits until the kubelet has
// started it again and says so. From the second time on, that takes the
// kubelet's back-off of ten seconds or more.
func (c *Container) Restart() {
	restarts := c.Status().RestartCount
	c.Exit(1)
	c.pod.node.Until(c.String()+" to restart", func() bool {
		status := c.Status()
		return status.RestartCount > restarts && status.State.Running != nil && c.Running()
	})
}

// Crash makes the container exit with code 1, now and at every start, until Mend.
func (c *Container) Crash() { c.write(workload.CrashFile, "") }

// Mend undoes Crash.
func (c *Container) Mend() { c.remove(workload.CrashFile) }

// HoldExit makes the container outlive SIGTERM until ReleaseExit.
func (c *Container) HoldExit() { c.write(workload.HoldFile, "") }

// ReleaseExit undoes HoldExit.
func (c *Container) ReleaseExit() { c.remove(workload.HoldFile) }

func (c *Container) write(file, text string) {
	c.pod.node.Must(makeDirs(c.dir))
	c.pod.node.Must(replaceFile(filepath.Join(c.dir, file), []byte(text)))
}

func (c *Container) remove(file string) { c.pod.node.Must(os.Remove(filepath.Join(c.dir, file))) }
