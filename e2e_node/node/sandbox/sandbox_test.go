package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The test binary plays every part, by its argv[0].
const (
	supervisorName = "sandbox-test-supervisor"
	parentName     = "sandbox-test-parent"
	sleeperName    = "sandbox-test-sleeper"
)

func TestMain(m *testing.M) {
	Init()
	var err error
	switch {
	case Inside():
		err = messyGuest()
	case os.Args[0] == supervisorName:
		var code int
		code, err = Run(context.Background(), Config{Binds: []Bind{{Host: os.Args[1], Guest: "/shared"}}})
		if errors.Is(err, ErrHostLacks) {
			fmt.Println("skip:", err)
		} else if err == nil {
			os.Exit(code)
		}
	case os.Args[0] == parentName:
		cmd := self(supervisorName, os.Args[1])
		cmd.Stdout = os.Stdout
		err = cmd.Run()
	case os.Args[0] == sleeperName:
		time.Sleep(time.Hour)
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func self(args ...string) *exec.Cmd {
	return &exec.Cmd{Path: "/proc/self/exe", Args: args, Stderr: os.Stderr}
}

// messyGuest does what a kubelet does to a machine, prints the name of its
// cgroup and its PID namespace, and waits for the file /shared/end.
func messyGuest() error {
	if err := Verify(); err != nil {
		return err
	}
	p, err := readPlan()
	if err != nil {
		return err
	}
	for _, path := range []string{"/proc/sys/vm/swappiness", "/usr/kubequilt-test", "/shared/file"} {
		if _, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600); !errors.Is(err, syscall.EROFS) {
			return fmt.Errorf("%s is not read-only: %w", path, err)
		}
	}
	sleeper := self(sleeperName)
	if err := errors.Join(
		os.WriteFile("/proc/sys/kernel/keys/root_maxkeys", []byte("1234567"), 0),
		mountNew("tmpfs", "/var/lib/kubequilt-test", 0, ""),
		sleeper.Start(),
	); err != nil {
		return err
	}
	for _, c := range p.Cgroups {
		pod := filepath.Join(c.guestDir(), "kubepods", "pod")
		err := os.MkdirAll(pod, 0o755)
		if c.Controllers == "freezer" {
			err = errors.Join(err, joinCgroups([]cgroup{{Dir: pod}}, sleeper.Process.Pid),
				os.WriteFile(filepath.Join(pod, "freezer.state"), []byte("FROZEN"), 0))
		}
		if err != nil {
			return err
		}
	}
	own, err := namespaces()
	if err != nil {
		return err
	}
	fmt.Println(filepath.Base(p.Cgroups[0].Dir), own["pid"])
	for {
		if _, err := os.Stat("/shared/end"); err == nil {
			return nil
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// running is a sandbox with a messy guest.
type running struct {
	cmd          *exec.Cmd
	stdout       io.Reader
	shared       string
	cgroup       string
	pidNamespace string
}

func start(t *testing.T, role string) *running {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("namespaces and cgroups need root")
	}
	r := &running{shared: t.TempDir()}
	r.cmd = self(role, r.shared)
	var err error
	if r.stdout, err = r.cmd.StdoutPipe(); err != nil {
		t.Fatal(err)
	}
	if err := r.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = r.cmd.Process.Signal(syscall.SIGTERM)
		_ = r.cmd.Wait()
	})
	line, _ := bufio.NewReader(r.stdout).ReadString('\n')
	if reason, ok := strings.CutPrefix(line, "skip:"); ok {
		t.Skip(reason)
	}
	if _, err := fmt.Sscan(line, &r.cgroup, &r.pidNamespace); err != nil {
		t.Fatalf("the guest did not start: %v", err)
	}
	// An open namespace keeps its number, which another could otherwise reuse.
	processes := r.processes()
	if len(processes) == 0 || len(r.cgroups()) == 0 {
		t.Fatal("a live sandbox shows no processes or no cgroups")
	}
	pin, err := os.Open(processes[0] + "/ns/pid")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pin.Close() })
	return r
}

func (r *running) end(t *testing.T) {
	t.Helper()
	if err := errors.Join(os.WriteFile(filepath.Join(r.shared, "end"), nil, 0o600), r.cmd.Wait()); err != nil {
		t.Fatal(err)
	}
}

func (r *running) signal(t *testing.T, signal syscall.Signal) {
	t.Helper()
	if err := r.cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

// cgroups finds this sandbox's alone, since others may be running on the host.
func (r *running) cgroups() (found []string) {
	for _, dir := range subdirs(CgroupRoot) {
		if strings.Contains(dir, r.cgroup) {
			found = append(found, dir)
		}
	}
	return found
}

func (r *running) processes() (found []string) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		stat, _ := os.ReadFile(dir + "/stat")
		if ns, _ := os.Readlink(dir + "/ns/pid"); ns == r.pidNamespace && !strings.Contains(string(stat), ") Z ") {
			found = append(found, dir)
		}
	}
	return found
}

func hostState() string {
	var state strings.Builder
	for _, name := range MaskedSysctls {
		value, _ := os.ReadFile(filepath.Join("/proc/sys", name))
		fmt.Fprintf(&state, "%s=%s", name, value)
	}
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	hostname, _ := os.Hostname()
	_, err := os.Stat("/var/lib/kubequilt-test")
	fmt.Fprintf(&state, "%s%s\n%v\n", mounts, hostname, err)
	return state.String()
}

func TestHostIsLeftAsItWas(t *testing.T) {
	bySignal := func(signal syscall.Signal) func(*testing.T, *running) {
		return func(t *testing.T, r *running) {
			r.signal(t, signal)
			if err := r.cmd.Wait(); r.cmd.ProcessState.ExitCode() != 1 {
				t.Errorf("the supervisor ended with %v, want exit status 1", err)
			}
		}
	}
	for _, test := range []struct {
		name, role string
		end        func(*testing.T, *running)
	}{
		{"normal end", supervisorName, func(t *testing.T, r *running) { r.end(t) }},
		{"SIGINT", supervisorName, bySignal(syscall.SIGINT)},
		{"SIGTERM", supervisorName, bySignal(syscall.SIGTERM)},
		{"parent dies", parentName, func(t *testing.T, r *running) {
			r.signal(t, syscall.SIGKILL)
			_, _ = io.Copy(io.Discard, r.stdout) // until the supervisor has ended
		}},
		{"SIGKILL and sweep", supervisorName, func(t *testing.T, r *running) {
			r.signal(t, syscall.SIGKILL)
			_ = r.cmd.Wait()
			start(t, supervisorName).end(t)
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := hostState()
			r := start(t, test.role)
			if during := hostState(); during != before {
				t.Errorf("the host went from\n%s\nto\n%s", before, during)
			}
			test.end(t, r)
			if after := hostState(); after != before {
				t.Errorf("the host went from\n%s\nto\n%s", before, after)
			}
			if left := append(r.cgroups(), r.processes()...); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestSweepSparesLiveSibling(t *testing.T) {
	sibling := start(t, supervisorName)
	before := sibling.cgroups()
	start(t, supervisorName).end(t)
	if after := sibling.cgroups(); len(after) != len(before) {
		t.Errorf("the sibling's cgroups went from %v to %v", before, after)
	}
	sibling.end(t)
}

func TestHostIsNotTakenForSandbox(t *testing.T) {
	own, err := namespaces()
	if err != nil {
		t.Skip(err)
	}
	for i, err := range []error{Verify(), verifyNamespaces(plan{HostNamespaces: own}), verifyNamespaces(plan{}), verifyMounts()} {
		if err == nil {
			t.Error("check " + strconv.Itoa(i) + " passes on the host")
		}
	}
}
