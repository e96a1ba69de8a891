package node

import (
	"fmt"
	"regexp"
	"strconv"
)

// Files in which the kernel says how much memory there is.
const (
	MachineMeminfo  = "/proc/meminfo"
	NUMANodeMeminfo = "/sys/devices/system/node/node0/meminfo"
)

var memTotal = regexp.MustCompile(`MemTotal:\s+(\d+)`)

// WithLessMemory returns the text of a meminfo file with a smaller total, for Cover.
func (n *Node) WithLessMemory(meminfo string, kibibytes int) string {
	match := memTotal.FindStringSubmatch(meminfo)
	if match == nil {
		n.fail(fmt.Errorf("no MemTotal in %.80q", meminfo))
	}
	total, err := strconv.Atoi(match[1])
	n.Must(err)
	return memTotal.ReplaceAllString(meminfo, fmt.Sprint("MemTotal: ", total-kibibytes))
}
