package node

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestCPUsAreGivenAwayByCoreFromTheFirstNUMANode(t *testing.T) {
	for name, machine := range map[string]struct {
		siblings, firstNode string
		want                []int
	}{
		"no NUMA":           {"0 1 2 3", "", []int{3, 2, 1, 0}},
		"adjacent threads":  {"0-1 0-1 2-3 2-3 4-5 4-5 6-7 6-7", "0-3", []int{3, 2, 1, 0, 7, 6, 5, 4}},
		"threads far apart": {"0,4 1,5 2,6 3,7 0,4 1,5 2,6 3,7", "0-1,4-5", []int{5, 1, 4, 0, 7, 3, 6, 2}},
	} {
		system := fstest.MapFS{"cpu/online": {Data: fmt.Appendf(nil, "0-%d\n", len(machine.want)-1)}}
		if machine.firstNode != "" {
			system["node/node0/cpulist"] = &fstest.MapFile{Data: []byte(machine.firstNode + "\n")}
		}
		for cpu, core := range strings.Fields(machine.siblings) {
			system[fmt.Sprintf("cpu/cpu%d/topology/thread_siblings_list", cpu)] = &fstest.MapFile{Data: []byte(core + "\n")}
		}
		if got, err := cpusToGiveAway(system); err != nil || !slices.Equal(got, machine.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, machine.want)
		}
	}
}
