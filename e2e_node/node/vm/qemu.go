package vm

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// The programs that run a guest.
const (
	QEMU    = "qemu-system-x86_64"
	QEMUImg = "qemu-img"
	Mke2fs  = "mke2fs"
)

// The guest's hardware: one socket per NUMA node, with two cores of two threads.
const (
	CPUs          = 8
	NUMANodes     = 2
	nodeMemoryMiB = 3072
)

// The files of an image's directory.
const (
	KernelFile = "kernel"
	DiskFile   = "root.qcow2"
)

// EmulatedGoSettings are for Go programs in an emulated guest. Go's idle threads spin, and its
// collector stops them all, which is costly when all the guest's CPUs share one of the host's.
var EmulatedGoSettings = []string{"GOMAXPROCS=2", "GOGC=400"}

// marker, on the kernel's command line, tells a program that it is in a guest.
const marker = "kubequilt.guest=1"

// hardware returns QEMU's arguments for a machine with no disk and no console.
func hardware(image string, kvm bool) []string {
	args := []string{
		"-nodefaults", "-no-user-config", "-display", "none", "-nic", "none", "-no-reboot",
		"-kernel", filepath.Join(image, KernelFile),
		"-smp", fmt.Sprintf("%d,sockets=%d,threads=2", CPUs, NUMANodes), "-m", strconv.Itoa(NUMANodes * nodeMemoryMiB),
	}
	if kvm {
		args = append(args, "-accel", "kvm", "-cpu", "host,topoext=on") // AMD shows threads only with topoext
	} else {
		// With one host thread per CPU, a guest that has more CPUs than the host locks up.
		args = append(args, "-accel", "tcg,thread=single", "-cpu", "Nehalem")
	}
	for node := range NUMANodes {
		first := node * CPUs / NUMANodes
		args = append(args, "-object", fmt.Sprintf("memory-backend-ram,id=m%d,size=%dM", node, nodeMemoryMiB),
			"-numa", fmt.Sprintf("node,memdev=m%d,cpus=%d-%d", node, first, first+CPUs/NUMANodes-1))
	}
	return args
}

// devices are the guest's disks and ports, on the descriptors that boot passes.
var devices = []string{
	// The host need not sync: a power cut kills QEMU, and the host's cache survives that.
	"-drive", "file=/dev/fd/3,format=qcow2,if=none,id=root,cache=unsafe", "-device", "nvme,drive=root,serial=root",
	"-drive", "file=/dev/fd/4,format=raw,if=virtio,readonly=on",
	"-chardev", "socket,id=control,fd=5", "-device", "virtio-serial-pci", "-device", "virtserialport,chardev=control,nr=1",
	"-chardev", "file,id=console,path=/dev/fd/6,append=on", "-serial", "chardev:console",
}

func (c Config) kernelFlags() string {
	flags := []string{
		marker, "console=ttyS0", "root=/dev/nvme0n1", "rootwait", "rw", "panic=-1", "loglevel=6",
		// These only cost time in a guest that runs nothing hostile.
		"mitigations=off", "cryptomgr.notests", "init_on_alloc=0", "audit=0", "apparmor=0", "norandmaps",
		// A kernel that moves between NUMA nodes changes their sizes, and the memory manager then refuses its state.
		"nokaslr",
		// A busy host stalls the guest, which must not take that for broken hardware.
		"no_timer_check", "nowatchdog", "tsc=reliable", "nvme_core.io_timeout=3600",
	}
	if !c.KVM {
		// Go's runtime sleeps for microseconds at a time, and an emulated interrupt costs more than that.
		flags = append(flags, "highres=off")
	}
	if c.CgroupV1 {
		flags = append(flags, "systemd.unified_cgroup_hierarchy=0")
	}
	return strings.Join(flags, " ")
}

// start runs cmd so that it dies with this process, even if that is killed. The channel closes when cmd has ended.
func start(cmd *exec.Cmd) (<-chan struct{}, error) {
	// Ctrl-C is for this process alone, which still wants the guest's logs.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	started, ended := make(chan error), make(chan struct{})
	go func() {
		defer close(ended)
		runtime.LockOSThread() // the signal comes when the thread that forked ends
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // callers read cmd.ProcessState
		}
	}()
	return ended, <-started
}

// KVMWorks reports whether the image's kernel really boots under KVM. Some hosts have a /dev/kvm
// that accepts a guest and then cannot run it. The kernel gets no disk, so a good boot ends in that panic.
func KVMWorks(ctx context.Context, image string) bool {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var console bytes.Buffer
	cmd := exec.CommandContext(ctx, QEMU, append(hardware(image, true), "-serial", "stdio", "-append", "console=ttyS0 panic=-1")...)
	cmd.Stdout = &console
	ended, err := start(cmd)
	<-ended
	return err == nil && bytes.Contains(console.Bytes(), []byte("Unable to mount root fs"))
}
