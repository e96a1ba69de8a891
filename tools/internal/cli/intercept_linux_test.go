package cli_test

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// What can happen to a command at one of its system calls.
const (
	killed   = "kill"  // before a rename
	paused   = "pause" // before a rename, until its input ends
	diskFull = "full"  // from a rename, mkdir or fsync on
)

// struck is printed when that call is reached.
const struck = "struck\n"

// intercept has the kernel ask this process before each such call, and strikes at the
// nth. The command under test is the real one, and has no hook for this.
func intercept(event, nth string) {
	n, _ := strconv.Atoi(nth)
	calls := []uint32{unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2}
	if event == diskFull {
		calls = append(calls, unix.SYS_MKDIRAT, unix.SYS_FSYNC)
	}
	listener := listenTo(calls)
	go func() {
		for seen := 0; ; {
			var call struct { // struct seccomp_notif
				id     uint64
				thread uint32
				_      [68]byte
			}
			if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call))); errno != 0 {
				continue // interrupted
			}
			answer := struct { // struct seccomp_notif_resp
				id, _ uint64
				errno int32
				flags uint32
			}{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			if _, err := os.Stat(fmt.Sprint("/proc/self/task/", call.thread)); err == nil { // not a child, such as git
				if seen++; seen == n {
					fmt.Fprint(os.Stderr, struck)
				}
				switch {
				case event == killed && seen == n:
					_ = unix.Kill(os.Getpid(), unix.SIGKILL)
				case event == paused && seen == n:
					_, _ = io.Copy(io.Discard, os.Stdin)
				case event == diskFull && seen >= n:
					answer.errno, answer.flags = -int32(unix.ENOSPC), 0
				}
			}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer))) // the caller may be gone
		}
	}()
}

// listenTo installs a seccomp filter on every thread, and returns the descriptor that reports the calls.
func listenTo(calls []uint32) uintptr {
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // loads the call's number
	for i, call := range calls {
		filter = append(filter, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jt: uint8(len(calls) - i)})
	}
	filter = append(filter,
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF})
	runtime.LockOSThread() // no_new_privs belongs to a thread
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		panic(err)
	}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		panic(fmt.Errorf("this test needs seccomp's user notifications, of Linux 5.7: %w", errno))
	}
	return listener
}

func init() {
	programs["kubequilt-struck"] = func() {
		intercept(os.Args[1], os.Args[2])
		os.Args = os.Args[2:]
		runMain()
	}
	commands["strikeeach"] = command("EVENT COMMANDS", 2, strikeEach)
	commands["raceeach"] = command("COMMANDS [OTHERS]", 1, raceEach)
}
