package e2e_node

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"golang.org/x/sys/unix"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("the kubelet starts on a machine that has changed:", suite.Proof("machine-changed"), func() {
	ginkgo.It("a NUMA node has less memory", func() {
		const meminfo = "/sys/devices/system/node/node0/meminfo"
		n := suite.Node()
		actual, show := standIn(n, meminfo)
		field := regexp.MustCompile(`MemTotal:\s+(\d+)`)
		total, err := strconv.Atoi(field.FindStringSubmatch(actual)[1])
		n.Must(err)
		options := node.Kubelet{MemoryPolicy: "Static"}
		n.StartKubelet(options)
		pod := n.RunPod("database", node.Guaranteed("100m", "128Mi"))

		n.PowerCycle()
		show(field.ReplaceAllString(actual, fmt.Sprint("MemTotal: ", total-4096)))
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		suite.Symptom(pod.Starts())
		awaitNodeEvent(n, "The machine's memory has changed", "kept: 1, dropped: 0")
	})

	ginkgo.It("a CPU goes and comes back", func() {
		n := suite.Node()
		actual, show := standIn(n, "/sys/devices/system/cpu/online")
		if strings.TrimSpace(actual) == "0" {
			ginkgo.Skip("it needs two CPUs")
		}
		_, showUptime := standIn(n, "/proc/uptime")
		showUptime("600.00 600.00\n")
		options := firstCPUReserved()
		n.StartKubelet(options)
		pod := n.RunPod("pinned", node.ExclusiveCPUs(1))

		n.KillKubelet()
		show("0\n")
		n.LaunchKubelet(options)
		suite.SymptomIf(n.KubeletStarts() == nil, "the kubelet started although a running pod's CPU is gone")

		n.PowerCycle()
		pod.ForceDelete()
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		awaitNodeEvent(n, "The machine's CPUs have changed", "kept: 0, dropped: 1")

		n.PowerCycle()
		show(actual)
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		n.Until("the Node to offer the CPU", func() bool { return n.Allocatable("cpu") > 0 })
		n.Settle()
		next := n.CreatePod("next", node.ExclusiveCPUs(1))
		suite.Symptom(next.Starts())
		suite.SymptomIf(cpusOf(next).Size() != 1, "the pod has cpuset %s", cpusOf(next))
	})
})

var _ = ginkgo.It("a pod survives a boot in which its CPU appears only after the kubelet", suite.Guard, suite.Since(37), func() {
	n := suite.Node()
	actual, show := standIn(n, "/sys/devices/system/cpu/online")
	if strings.TrimSpace(actual) == "0" {
		ginkgo.Skip("it needs two CPUs")
	}
	_, showUptime := standIn(n, "/proc/uptime")
	n.StartKubelet(firstCPUReserved())
	pod := n.RunPod("pinned", node.ExclusiveCPUs(1))

	n.PowerCycle()
	showUptime("20.00 20.00\n")
	show("0\n")
	n.LaunchKubelet(firstCPUReserved())
	suite.SymptomIf(n.KubeletStarts() == nil, "the kubelet started without the pod's CPU just after a boot")

	show(actual)
	n.LaunchKubelet(firstCPUReserved())
	suite.Symptom(n.KubeletStarts())
	suite.Symptom(pod.Starts())
})

func firstCPUReserved() node.Kubelet {
	return node.Kubelet{Config: map[string]any{"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}}
}

// standIn covers a file of the kernel with a plain one, in the sandbox's mount
// namespace and until the spec ends. It returns the real text, and a way to show another.
func standIn(n *node.Node, path string) (actual string, show func(string)) {
	data, err := os.ReadFile(path)
	n.Must(err)
	plain := filepath.Join("/run", filepath.Base(path))
	show = func(text string) { n.Must(os.WriteFile(plain, []byte(text), 0o644)) }
	n.Must(n.Isolated())
	show(string(data))
	n.Must(unix.Mount(plain, path, "", unix.MS_BIND, ""))
	ginkgo.DeferCleanup(func() { n.Must(unix.Unmount(path, unix.MNT_DETACH)) })
	return string(data), show
}

func awaitNodeEvent(n *node.Node, prefix, suffix string) {
	n.Until("the event: "+prefix, func() bool {
		var events v1.EventList
		n.Must(n.API.Get().Resource("events").Param("fieldSelector", "reason=MachineChanged").Do(context.Background()).Into(&events))
		return slices.ContainsFunc(events.Items, func(e v1.Event) bool {
			return strings.HasPrefix(e.Message, prefix) && strings.HasSuffix(e.Message, suffix)
		})
	})
}
