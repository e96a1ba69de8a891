package unit

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

// withoutNetwork gives the programs that run starts a network of their own,
// with loopback alone. A caller who may not make one keeps the machine's.
func withoutNetwork(run func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that the thread ends with its namespace
		if unix.Unshare(unix.CLONE_NEWNET) == nil {
			if err := raiseLoopback(); err != nil {
				result <- fmt.Errorf("bringing up the tests' loopback interface: %w", err)
				return
			}
		}
		result <- run()
	}()
	return <-result
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
