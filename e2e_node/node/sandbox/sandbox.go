// Package sandbox runs the current program again where it can believe that it
// owns the machine: in new mount, PID, network, UTS, IPC and cgroup namespaces,
// on a root file system in memory, under child cgroups of its own.
//
// Three processes take part. The supervisor calls Run and stays on the host.
// Its child is PID 1 of the sandbox: it builds the root, and reaps orphans.
// That one's child is the guest, for which Inside is true.
//
// Everything except the cgroups ends with PID 1, and PID 1 ends with the supervisor.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

// Hostname is the sandbox's host name.
const Hostname = "kubequilt"

// The re-executed program learns its role from argv[0].
const (
	initName  = "kubequilt-node-init"
	guestName = "kubequilt-node"
)

// ErrHostLacks is wrapped by errors that mean that this host cannot run a sandbox.
var ErrHostLacks = errors.New("this host cannot run a node")

// Bind shows a file or directory of the host inside the sandbox.
type Bind struct {
	Host, Guest string
	Writable    bool
}

// Config describes a sandbox.
type Config struct {
	Binds   []Bind
	Env     []string        // the guest's whole environment
	Payload json.RawMessage // what Payload returns to the guest
}

// plan is what the supervisor tells the sandbox.
type plan struct {
	Config
	Cgroups        []cgroup
	HostNamespaces map[string]string
}

// Run runs the guest on this process's stdout and stderr, and returns its exit
// code. It removes the sandbox and returns an error if ctx ends, a signal asks
// this process to end, or its parent dies. The program must call Init first.
func Run(ctx context.Context, config Config) (code int, err error) {
	if os.Geteuid() != 0 {
		return 0, fmt.Errorf("%w: it needs root; run the command again with sudo", ErrHostLacks)
	}
	ctx, stop := UntilStopped(ctx)
	defer stop()

	p := plan{Config: config}
	if p.Binds, err = resolve(config.Binds); err != nil {
		return 0, err
	}
	if p.HostNamespaces, err = namespaces(); err != nil {
		return 0, err
	}
	hierarchies, err := hostHierarchies()
	if err != nil {
		return 0, err
	}
	if err := sweep(hierarchies); err != nil {
		fmt.Fprintln(os.Stderr, "warning: cannot remove the leftovers of a killed node:", err)
	}
	if first := &hierarchies[0]; first.unified() {
		var release func()
		if first.parent, release, err = delegate(*first); err != nil {
			return 0, err
		}
		defer release()
	}
	p.Cgroups, err = createCgroups(hierarchies)
	defer func() { err = errors.Join(err, removeCgroups(p.Cgroups)) }()
	if err != nil {
		return 0, err
	}
	return supervise(ctx, p)
}

func supervise(ctx context.Context, p plan) (int, error) {
	// The parent-death signal comes when the thread that forked ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{initName}, Env: []string{},
		Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWNET |
				syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
			Setsid:    true, // Ctrl-C is for the supervisor alone
			Pdeathsig: syscall.SIGKILL,
		},
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("%w: creating namespaces: %w; a container needs --privileged", ErrHostLacks, err)
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()

	// PID 1 does nothing until it has the plan, so it forks only in its cgroups.
	if err = joinCgroups(p.Cgroups, cmd.Process.Pid); err == nil {
		err = json.NewEncoder(stdin).Encode(p)
	}
	if err == nil {
		select {
		case waitErr := <-done:
			if code := cmd.ProcessState.ExitCode(); code >= 0 {
				return code, nil
			}
			return 0, fmt.Errorf("the node ended: %w", waitErr)
		case <-ctx.Done():
			err = fmt.Errorf("the node was stopped: %w", context.Cause(ctx))
		}
	}
	_ = cmd.Process.Kill() // it fails only if PID 1 has ended already
	for {
		for _, c := range p.Cgroups {
			Thaw(c.Dir)
		}
		select {
		case <-done:
			return 0, err
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// UntilStopped returns a context that also ends when a signal asks this process to end, or its parent dies.
func UntilStopped(ctx context.Context) (context.Context, func()) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	ctx, cancel := context.WithCancelCause(ctx)
	go watchParent(ctx, os.Getppid(), cancel)
	return ctx, func() { cancel(nil); stop() }
}

// watchParent polls, because a parent-death signal would also come when a
// mere thread of the parent ends.
func watchParent(ctx context.Context, parent int, cancel context.CancelCauseFunc) {
	for os.Getppid() == parent {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
	}
	cancel(errors.New("its parent process died"))
}

// resolve follows the links in the binds' host paths, which would mean
// something else under the new root.
func resolve(binds []Bind) ([]Bind, error) {
	var resolved []Bind
	for _, b := range binds {
		host, err := filepath.EvalSymlinks(b.Host)
		if err != nil {
			return nil, err
		}
		b.Host = host
		resolved = append(resolved, b)
	}
	return resolved, nil
}
