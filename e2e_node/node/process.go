package node

import (
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// process is a daemon of the node. Its output goes to a log named after it.
type process struct {
	name      string
	pid       int
	cmd       *exec.Cmd
	logOffset int64 // where this instance's output starts
	exited    chan struct{}
	stopped   bool // on purpose
}

// thriftyGoSettings are for the daemons that are not under test. Go's idle threads
// spin, and its collector runs often on a small heap.
var thriftyGoSettings = []string{"GOMAXPROCS=1", "GOGC=400"}

// startProcess starts a daemon that serves the kubelet.
func startProcess(name string, args ...string) (*process, error) {
	return startProgram(name, name, thriftyGoSettings, args...)
}

// startProgram starts a program with more variables in its environment, and logs it under name.
func startProgram(name, program string, env []string, args ...string) (*process, error) {
	log, err := os.OpenFile(logPath(name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	if _, err := fmt.Fprintf(log, "=== %s %s\n", program, strings.Join(args, " ")); err != nil {
		return nil, err
	}
	path, err := exec.LookPath(program) // PATH starts with binDir
	if err != nil {
		return nil, err
	}
	p := &process{name: name, cmd: exec.Command(path, args...), exited: make(chan struct{})}
	if p.logOffset, err = log.Seek(0, io.SeekEnd); err != nil {
		return nil, err
	}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(os.Environ(), env...), log, log
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	p.pid = p.cmd.Process.Pid
	go func() {
		_ = p.cmd.Wait() // crash reads the state
		close(p.exited)
	}()
	return p, nil
}

func (p *process) alive() bool {
	if p == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// stop signals the process and waits for its end, with SIGKILL if it lingers.
func (p *process) stop(signal syscall.Signal) {
	if p == nil {
		return
	}
	p.stopped = true
	_ = p.cmd.Process.Signal(signal) // it fails only if the process has ended
	select {
	case <-p.exited:
	case <-time.After(Scaled(callTimeout)):
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// crash says why the process ended, if it did so by itself.
func (p *process) crash() error {
	if p == nil || p.stopped || p.alive() {
		return nil
	}
	return fmt.Errorf("%s %s", p.name, describeCrash(p.log(), p.cmd.ProcessState.String()))
}

// log is what this instance has written.
func (p *process) log() string {
	file, err := os.Open(logPath(p.name))
	if err != nil {
		return "" // the exit status must do
	}
	defer func() { _ = file.Close() }()
	log, _ := io.ReadAll(io.NewSectionReader(file, p.logOffset, math.MaxInt64-p.logOffset))
	return string(log)
}

// await waits until check returns nil, unless the process crashes.
func (p *process) await(check func() error) error {
	return poll(p.name+" to be ready", Timeout, func() error {
		if err := p.crash(); err != nil {
			return hopeless{err}
		}
		return check()
	})
}

var (
	panicLine = regexp.MustCompile(`(?m)^(?:panic|fatal error): (.*?)(?: \[recovered.*\])?$`)
	fatalLine = regexp.MustCompile(`(?m)^F\d{4} [^\]]*\] (.*)$`) // klog follows it with stacks
	// survivedPanic is how kubelets up to 1.20 log a goroutine that has died.
	survivedPanic = regexp.MustCompile(`\] Observed a panic: "?([^"\n]*)`)
)

func describeCrash(log, status string) string {
	if match := panicLine.FindStringSubmatch(log); match != nil {
		return "panicked: " + match[1]
	}
	log = strings.TrimSpace(log)
	last := log[strings.LastIndexByte(log, '\n')+1:]
	if match := fatalLine.FindStringSubmatch(log); match != nil {
		last = match[1]
	}
	return fmt.Sprintf("ended with %s: %.300s", status, last)
}
