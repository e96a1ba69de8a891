package node

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// KillAfterOneWrite creates a pod, lets the kubelet replace the named checkpoint in
// KubeletDir once, and kills it as it begins to write any checkpoint there again.
// A kubelet that writes no more is killed when the pod runs.
func (n *Node) KillAfterOneWrite(checkpoint string, create func() *Pod) *Pod {
	path := filepath.Join(KubeletDir, checkpoint)
	before, err := os.Stat(path)
	n.Must(err)
	replaced := func() bool {
		now, err := os.Stat(path)
		return err == nil && !os.SameFile(before, now)
	}

	// The mark is on the sandbox's own directory, so no process of the host is held.
	fd, err := unix.FanotifyInit(unix.FAN_CLASS_CONTENT|unix.FAN_CLOEXEC|unix.FAN_NONBLOCK, unix.O_RDONLY|unix.O_CLOEXEC)
	n.Must(os.NewSyscallError("fanotify_init", err))
	group := os.NewFile(uintptr(fd), "fanotify")
	defer func() { n.Must(group.Close()) }()
	err = unix.FanotifyMark(fd, unix.FAN_MARK_ADD, unix.FAN_OPEN_PERM|unix.FAN_EVENT_ON_CHILD, unix.AT_FDCWD, KubeletDir)
	n.Must(os.NewSyscallError("fanotify_mark", err))

	var held atomic.Bool
	go permitOpens(group, func(name string) bool {
		// A checkpoint is written to a file whose name begins with a dot, and then renamed.
		if strings.HasPrefix(name, ".") && replaced() {
			held.Store(true)
			return false
		}
		return true
	})
	pod := create()
	n.Until("the kubelet to write "+checkpoint+" and go on", func() bool { return held.Load() || replaced() && pod.Main().Running() })
	n.KillKubelet()
	return pod
}

// permitOpens answers a fanotify group until it is closed. An open that permit
// does not allow gets no answer, and so blocks.
func permitOpens(group *os.File, permit func(name string) bool) {
	for {
		var event unix.FanotifyEventMetadata
		if err := binary.Read(group, binary.NativeEndian, &event); err != nil {
			return
		}
		path, err := os.Readlink(fmt.Sprintf("/proc/self/fd/%d", event.Fd))
		if err != nil || permit(filepath.Base(path)) {
			// This fails only once the group is closed, which allows every open.
			_ = binary.Write(group, binary.NativeEndian, unix.FanotifyResponse{Fd: event.Fd, Response: unix.FAN_ALLOW})
		}
		_ = unix.Close(int(event.Fd)) // nothing was written to it
	}
}
