package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// planFile is where PID 1 leaves the plan for the guest.
const planFile = "/etc/sandbox.json"

// Init must be the first call of a program that calls Run. In the sandbox's
// PID 1 it does that process's work and exits; elsewhere it returns at once.
func Init() {
	if os.Args[0] != initName {
		return
	}
	code, err := runInit()
	if err != nil {
		fmt.Fprintln(os.Stderr, "setting up the node's sandbox:", err)
		code = 1
	}
	os.Exit(code)
}

// Inside reports whether this process is the guest. Verify proves it.
func Inside() bool { return os.Args[0] == guestName }

func runInit() (int, error) {
	if os.Getpid() != 1 {
		return 0, errors.New("not in a new PID namespace")
	}
	var p plan
	if err := json.NewDecoder(os.Stdin).Decode(&p); err != nil {
		return 0, fmt.Errorf("reading the plan: %w", err)
	}
	go func() {
		// Stdin closes when the supervisor dies, however early that is.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()

	// A cgroup namespace is rooted at its creator's cgroup, so it can be made only
	// now. It belongs to this thread, which therefore forks the guest.
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWCGROUP); err != nil {
		return 0, fmt.Errorf("creating a cgroup namespace: %w", err)
	}
	if err := verifyNamespaces(p); err != nil {
		return 0, err
	}
	unix.Umask(0o022)
	if err := unix.Sethostname([]byte(Hostname)); err != nil {
		return 0, fmt.Errorf("setting the host name: %w", err)
	}
	if err := raiseLoopback(); err != nil {
		return 0, fmt.Errorf("bringing up lo: %w", err)
	}
	if err := buildRoot(p); err != nil {
		return 0, err
	}
	if err := delegateControllers(p.Cgroups); err != nil {
		return 0, err
	}
	return runGuest(p)
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// runGuest starts the guest and reaps every orphan until the guest ends.
func runGuest(p plan) (int, error) {
	data, err := json.Marshal(p)
	if err != nil {
		return 0, err
	}
	if err := os.WriteFile(planFile, data, 0o600); err != nil {
		return 0, err
	}
	guest, err := os.StartProcess("/proc/self/exe", []string{guestName}, &os.ProcAttr{
		Env: append([]string{}, p.Env...), Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
	})
	if err != nil {
		return 0, err
	}
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 0, fmt.Errorf("waiting for the guest: %w", err)
		case pid == guest.Pid:
			Thaw(CgroupRoot) // or the kernel would wait for frozen processes for ever
			if status.Signaled() {
				return 0, fmt.Errorf("the guest ended: %v", status.Signal())
			}
			return status.ExitStatus(), nil
		}
	}
}
