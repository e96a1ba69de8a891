package node

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"k8s.io/utils/cpuset"
)

var sysfs = os.DirFS("/sys/devices/system")

// FirstExclusiveCPU is the one that a kubelet with ExclusiveCPUs: 1 gives away.
func (n *Node) FirstExclusiveCPU() int {
	cpus, err := cpusToGiveAway(sysfs)
	n.Must(err)
	return cpus[0]
}

// ThreadsPerCore is how many exclusive CPUs make a whole core.
func (n *Node) ThreadsPerCore() int {
	core, err := coreOf(sysfs, n.FirstExclusiveCPU())
	n.Must(err)
	return core.Size()
}

// cpusToGiveAway lists the online CPUs in the order in which they become exclusive: core by core from
// the last, and NUMA node 0 first. So a spec's CPUs are beside its devices and memory on any machine.
func cpusToGiveAway(system fs.FS) ([]int, error) {
	online, err := readCPUs(system, "cpu/online")
	if err != nil {
		return nil, err
	}
	first, _ := readCPUs(system, "node/node0/cpulist") // a kernel without NUMA has no such file
	cpus, elsewhere, cores := online.List(), map[int]int{}, map[int]int{}
	for _, cpu := range cpus {
		core, err := coreOf(system, cpu)
		if err != nil {
			return nil, err
		}
		if cores[cpu] = core.List()[0]; !first.Contains(cpu) {
			elsewhere[cpu] = 1
		}
	}
	slices.SortFunc(cpus, func(a, b int) int { return cmp.Or(elsewhere[a]-elsewhere[b], cores[b]-cores[a], b-a) })
	return cpus, nil
}

func coreOf(system fs.FS, cpu int) (cpuset.CPUSet, error) {
	return readCPUs(system, fmt.Sprintf("cpu/cpu%d/topology/thread_siblings_list", cpu))
}

func readCPUs(system fs.FS, name string) (cpuset.CPUSet, error) {
	list, err := fs.ReadFile(system, name)
	if err != nil {
		return cpuset.New(), err
	}
	return cpuset.Parse(strings.TrimSpace(string(list)))
}
