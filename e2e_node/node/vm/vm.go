// Package vm runs a Debian guest under QEMU, without root and without a network card.
//
// The host reaches the guest through SSH on a serial port, which gives it commands, the
// guest's sockets, and a sign of life. The disks have no names on the host, and QEMU
// dies with the process that started it, so a run leaves nothing behind.
package vm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

// defaultPatience is generous, since an emulated guest on a busy host may get a tenth of a CPU.
const defaultPatience = 10 * time.Minute

// ErrLost is wrapped by errors that mean that the guest has hung or ended.
var ErrLost = errors.New("the guest is lost")

// Config describes a guest.
type Config struct {
	Image    string // the directory with KernelFile and DiskFile
	KVM      bool   // see KVMWorks
	CgroupV1 bool
	// Files maps names in FilesDir to files of the host.
	Files map[string]string
	// Patience is how long the guest may take to boot, and may then stay silent. Zero means ten minutes.
	Patience time.Duration
}

// Guest is a virtual machine. Its root disk lasts until Close.
type Guest struct {
	config               Config
	root, files, console *os.File

	client *ssh.Client
	life   context.Context // of the current boot
	end    context.CancelCauseFunc
	ended  <-chan struct{} // closed when QEMU has
}

// New makes a guest's disks. The guest is off until Boot.
func New(ctx context.Context, config Config) (g *Guest, err error) {
	if config.Patience == 0 {
		config.Patience = defaultPatience
	}
	g = &Guest{config: config}
	if g.root, err = rootDisk(ctx, config.Image); err == nil {
		g.files, err = filesDisk(ctx, config.Files)
	}
	if err == nil {
		g.console, err = ScratchFile()
	}
	if err == nil { // QEMU's own messages go there too, and must not overwrite the guest's
		_, err = unix.FcntlInt(g.console.Fd(), unix.F_SETFL, unix.O_APPEND)
	}
	if err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// Boot powers the guest on, and waits until it takes commands. The end of ctx cuts the power.
func (g *Guest) Boot(ctx context.Context) error {
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	life, end := context.WithCancelCause(ctx)
	context.AfterFunc(life, func() { _ = ours.Close() })
	args := slices.Concat(hardware(g.config.Image, g.config.KVM), devices, []string{"-append", g.config.kernelFlags()})
	cmd := exec.CommandContext(life, QEMU, args...)
	cmd.ExtraFiles = []*os.File{g.root, g.files, theirs, g.console}
	cmd.Stderr = g.console
	ended, err := start(cmd)
	g.life, g.end, g.ended = life, end, ended
	if err := errors.Join(err, theirs.Close()); err != nil {
		end(err)
		return err
	}
	go func() {
		<-ended
		end(fmt.Errorf("%w: QEMU ended with %s", ErrLost, cmd.ProcessState))
	}()

	watchdog := time.AfterFunc(g.config.Patience, func() { end(fmt.Errorf("%w: it hung for %v", ErrLost, g.config.Patience)) })
	conn, channels, requests, err := ssh.NewClientConn(ours, "guest", &ssh.ClientConfig{
		User:            "root",
		HostKeyCallback: ssh.InsecureIgnoreHostKey(), // the peer is our own child, on a socket pair
	})
	if err != nil {
		return fmt.Errorf("booting: %w", g.explain(err))
	}
	g.client = ssh.NewClient(conn, channels, requests)
	go func() {
		defer watchdog.Stop()
		for ; ; time.Sleep(min(10*time.Second, g.config.Patience/4)) {
			if _, _, err := conn.SendRequest("keepalive@openssh.com", true, nil); err != nil {
				return
			}
			watchdog.Reset(g.config.Patience)
		}
	}()
	return nil
}

func socketPair() (net.Conn, *os.File, error) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours := os.NewFile(uintptr(fds[0]), "control")
	defer func() { _ = ours.Close() }()
	conn, err := net.FileConn(ours)
	return conn, os.NewFile(uintptr(fds[1]), "control"), err
}

// explain replaces the error of a broken connection with what broke it.
func (g *Guest) explain(err error) error {
	select {
	case <-g.life.Done():
		return context.Cause(g.life)
	case <-time.After(time.Second): // the connection may end just before QEMU does
		return err
	}
}

// Lost says why the guest has stopped, or is nil while it runs.
func (g *Guest) Lost() error { return context.Cause(g.life) }

// CutPower kills QEMU. What the guest has not written to its disk is lost.
func (g *Guest) CutPower() {
	if g.end != nil {
		g.end(fmt.Errorf("%w: its power was cut", ErrLost))
		<-g.ended
	}
}

// Reboot shuts the guest down through systemd, and boots it again.
func (g *Guest) Reboot(ctx context.Context) error {
	if err := g.Run(Command{Script: "systemd-run --quiet --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot"}); err != nil {
		return err
	}
	select {
	case <-g.ended: // QEMU exits in place of a reset
	case <-time.After(g.config.Patience):
		g.CutPower()
		return fmt.Errorf("%w: it did not shut down in %v", ErrLost, g.config.Patience)
	}
	return g.Boot(ctx)
}

// Console returns what QEMU and the guest's console have printed, over all boots.
func (g *Guest) Console() []byte {
	text, _ := io.ReadAll(io.NewSectionReader(g.console, 0, 1<<30)) // part of a log is better than none
	return text
}

// Close cuts the power and frees the disks.
func (g *Guest) Close() {
	g.CutPower()
	for _, file := range []*os.File{g.root, g.files, g.console} {
		_ = file.Close() // it may never have been opened
	}
}
