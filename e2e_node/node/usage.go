package node

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Usage is what a process has used since it started.
type Usage struct {
	CPU time.Duration
	// PeakBytes is its largest resident memory.
	PeakBytes int64
}

var peakMemoryLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// KubeletUsage returns what the running kubelet has used, without its children.
func (n *Node) KubeletUsage() Usage {
	// This is the clock that clock_getcpuclockid(3) returns. /proc counts only in ticks of 10 ms.
	const schedulerClock = 2
	var cpu unix.Timespec
	n.Must(unix.ClockGettime(^int32(n.kubelet.pid)<<3|schedulerClock, &cpu))
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.kubelet.pid))
	n.Must(err)
	match := peakMemoryLine.FindSubmatch(status)
	if match == nil {
		n.fail(fmt.Errorf("the kubelet's status has no peak memory: %s", status))
	}
	kilobytes, err := strconv.ParseInt(string(match[1]), 10, 64)
	n.Must(err)
	return Usage{CPU: time.Duration(cpu.Nano()), PeakBytes: kilobytes << 10}
}
