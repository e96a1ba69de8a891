package e2e_node

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"golang.org/x/sys/unix"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("the kubelet starts on a machine that has changed:", suite.Proof("machine-changed"), func() {
	ginkgo.It("a NUMA node has less memory", func() {
		n := suite.Node()
		shrink := standInMemory(n)
		options := node.Kubelet{MemoryPolicy: "Static"}
		n.StartKubelet(options)
		pod := n.RunPod("database", node.Guaranteed("100m", "128Mi"))

		n.PowerCycle()
		shrink()
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		suite.Symptom(pod.Starts())
		awaitNodeEvent(n, "The machine's memory has changed", "kept: 1, dropped: 0")
	})

	ginkgo.It("a CPU goes and comes back", func() {
		n := suite.Node()
		unplug, plug := standInCPUs(n)
		longAfterBoot(n)
		options := firstCPUReserved()
		n.StartKubelet(options)
		pod := n.RunPod("pinned", node.ExclusiveCPUs(1))

		n.KillKubelet()
		unplug()
		n.LaunchKubelet(options)
		suite.SymptomIf(n.KubeletStarts() == nil, "the kubelet started although a running pod's CPU is gone")

		n.PowerCycle()
		pod.ForceDelete()
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		awaitNodeEvent(n, "The machine's CPUs have changed", "kept: 0, dropped: 1")

		n.PowerCycle()
		plug()
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		n.Until("the Node to offer the CPU", func() bool { return n.Allocatable("cpu") > 0 })
		n.Settle()
		next := n.CreatePod("next", node.ExclusiveCPUs(1))
		suite.Symptom(next.Starts())
		suite.SymptomIf(cpusOf(next).Size() != 1, "the pod has cpuset %s", cpusOf(next))
	})

	ginkgo.It("a NUMA node has less memory under a running pod, and the machine no less", func() {
		n := suite.Node()
		actual, show := standIn(n, node.NUMANodeMeminfo)
		options := node.Kubelet{MemoryPolicy: "Static"}
		n.StartKubelet(options)
		pod := n.RunPod("database", node.Guaranteed("100m", "128Mi"))
		before := pod.Main().View()

		n.KillKubelet()
		show(n.WithLessMemory(actual, 4096))
		n.LaunchKubelet(options)
		suite.Symptom(n.KubeletStarts())
		awaitNodeEvent(n, "The machine's memory has changed", "kept: 1, dropped: 0")
		n.Settle()
		suite.Symptom(errors.Join(pod.Rejection(), pod.Main().Undisturbed(before)))
	})
})

var _ = ginkgo.It("a kubelet that starts with an added CPU can start containers on it", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	unplug, plug := standInCPUs(n)
	longAfterBoot(n)
	unplug()
	n.StartKubelet(firstCPUReserved())
	n.RunPod("web")

	n.KillKubelet()
	plug()
	n.LaunchKubelet(firstCPUReserved())
	if n.KubeletStarts() == nil { // on cgroup v1 the pods' cpuset can lack the CPU, and the kubelet must refuse
		suite.SymptomIf(!comesTrue(n.CreatePod("next").Main().Running), "a new pod does not start")
	}
})

var _ = ginkgo.It("the kubelet starts after a boot that takes a CPU offline only after the kubelet", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	unplug, plug := standInCPUs(n)
	_, showUptime := standIn(n, "/proc/uptime")
	unplug()
	n.StartKubelet(firstCPUReserved())
	pod := n.RunPod("web")

	n.PowerCycle()
	showUptime("20.00 20.00\n")
	plug()
	n.LaunchKubelet(firstCPUReserved())
	suite.SymptomIf(n.KubeletStarts() == nil, "the kubelet took a new CPU just after a boot")

	unplug()
	n.LaunchKubelet(firstCPUReserved())
	suite.Symptom(n.KubeletStarts())
	suite.Symptom(pod.Starts())
})

var _ = ginkgo.It("a pod survives a boot in which its CPU appears only after the kubelet", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	unplug, plug := standInCPUs(n)
	_, showUptime := standIn(n, "/proc/uptime")
	n.StartKubelet(firstCPUReserved())
	pod := n.RunPod("pinned", node.ExclusiveCPUs(1))

	n.PowerCycle()
	showUptime("20.00 20.00\n")
	unplug()
	n.LaunchKubelet(firstCPUReserved())
	suite.SymptomIf(n.KubeletStarts() == nil, "the kubelet started without the pod's CPU just after a boot")

	plug()
	n.LaunchKubelet(firstCPUReserved())
	suite.Symptom(n.KubeletStarts())
	suite.Symptom(pod.Starts())
})

var _ = ginkgo.Describe("a running pod is not rejected at a restart", suite.Guard, func() {
	// The kubelet may refuse to start. If it does start, it has judged the pod once it has judged a newer one.
	survives := func(n *node.Node, pod *node.Pod, change func() node.Kubelet) {
		before := pod.Main().View()
		n.KillKubelet()
		n.LaunchKubelet(change())
		if n.KubeletStarts() == nil {
			late := n.CreatePod("late-" + strings.ToLower(rand.Text()))
			n.Until("a verdict on a newer pod", func() bool { return len(late.Events()) > 0 })
		}
		suite.Symptom(pod.Rejection())
		suite.Symptom(pod.Main().Undisturbed(before))
	}

	ginkgo.It("after its memory was made into huge pages", suite.Since(27), func() {
		n := suite.Node()
		_, showOnNode := standIn(n, "/sys/devices/system/node/node0/hugepages/hugepages-2048kB/nr_hugepages")
		_, showOnMachine := standIn(n, "/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages")
		options := node.Kubelet{MemoryPolicy: "Static"}
		n.StartKubelet(options)
		survives(n, n.RunPod("database", memoryShare(n, 95)), func() node.Kubelet {
			pages := fmt.Sprintln(n.Allocatable("memory") / 10 / (2 << 20))
			showOnNode(pages)
			showOnMachine(pages)
			return options
		})
	})

	ginkgo.It("after its full node lost a little memory", suite.Since(27), func() {
		n := suite.Node()
		shrink := standInMemory(n)
		options := node.Kubelet{MemoryPolicy: "Static"}
		n.StartKubelet(options)
		survives(n, n.RunPod("database", memoryShare(n, 100)), func() node.Kubelet {
			shrink()
			return options
		})
	})

	ginkgo.It("after its CPU was reserved, strictly or no longer so", suite.Since(32), func() {
		n := suite.Node()
		longAfterBoot(n)
		reserving := func(milliCPU int, strict bool) node.Kubelet {
			return node.Kubelet{
				Config: map[string]any{
					"cpuManagerPolicy": "static", "kubeReserved": map[string]string{"cpu": fmt.Sprint(milliCPU, "m")},
					"featureGates": map[string]bool{"CPUManagerPolicyAlphaOptions": true}, // for 1.32
				},
				CPUPolicyOptions: map[string]string{"strict-cpu-reservation": strconv.FormatBool(strict)},
			}
		}
		allButOne := 1000 * (runtime.NumCPU() - 1)
		n.StartKubelet(reserving(allButOne, true))
		pod := n.RunPod("web", node.Resources{v1.ResourceCPU: resource.MustParse("800m")})
		for _, strict := range []bool{true, false} {
			survives(n, pod, func() node.Kubelet { return reserving(allButOne+500, strict) })
		}
	})

	ginkgo.It("after the strict reservation was moved, enlarged and switched off", suite.Since(33), func() {
		n := suite.Node()
		longAfterBoot(n)
		n.StartKubelet(node.Kubelet{
			Config:           map[string]any{"cpuManagerPolicy": "static", "kubeReserved": map[string]string{"cpu": "100m"}},
			CPUPolicyOptions: map[string]string{"strict-cpu-reservation": "true"},
		})
		allButAHalf := resource.NewMilliQuantity(int64(1000*runtime.NumCPU()-500), resource.DecimalSI)
		survives(n, n.RunPod("web", node.Resources{v1.ResourceCPU: *allButAHalf}), func() node.Kubelet {
			return node.Kubelet{Config: map[string]any{"cpuManagerPolicy": "static", "reservedSystemCPUs": "1"}}
		})
	})

	ginkgo.It("after its full node gained a CPU and lost a little memory", suite.Since(27), func() {
		n := suite.Node()
		unplug, plug := standInCPUs(n)
		shrink := standInMemory(n)
		longAfterBoot(n)
		unplug()
		n.StartKubelet(firstCPUReserved())
		survives(n, n.RunPod("database", memoryShare(n, 100)), func() node.Kubelet {
			plug()
			shrink()
			return firstCPUReserved()
		})
	})
})

// standInMemory returns a way to show the first NUMA node, and so the machine, with 4 MiB less.
func standInMemory(n *node.Node) (shrink func()) {
	ofNode, showOnNode := standIn(n, node.NUMANodeMeminfo)
	ofMachine, showOnMachine := standIn(n, node.MachineMeminfo)
	return func() {
		showOnNode(n.WithLessMemory(ofNode, 4096))
		showOnMachine(n.WithLessMemory(ofMachine, 4096))
	}
}

// longAfterBoot shows an uptime at which the kubelet no longer expects the machine to change.
func longAfterBoot(n *node.Node) {
	_, show := standIn(n, "/proc/uptime")
	show("600.00 600.00\n")
}

func firstCPUReserved() node.Kubelet {
	return node.Kubelet{Config: map[string]any{"cpuManagerPolicy": "static", "reservedSystemCPUs": "0"}}
}

// standInCPUs returns a way to show every CPU but the first as offline, and a way back.
func standInCPUs(n *node.Node) (unplug, plug func()) {
	actual, show := standIn(n, "/sys/devices/system/cpu/online")
	others := parseCPUs(actual).Difference(cpuset.New(0))
	if others.IsEmpty() {
		ginkgo.Skip("it needs two CPUs")
	}
	var covered []string
	unplug = func() {
		show("0\n")
		for _, cpu := range others.List() { // some kubelets go by this directory, which an offline CPU lacks
			dir := fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology", cpu)
			n.Must(unix.Mount("none", dir, "tmpfs", unix.MS_RDONLY, ""))
			covered = append(covered, dir)
		}
	}
	plug = func() {
		for _, dir := range covered {
			n.Must(unix.Unmount(dir, unix.MNT_DETACH))
		}
		covered = nil
		show(actual)
	}
	ginkgo.DeferCleanup(plug)
	return unplug, plug
}

// standIn covers a file of the kernel until the spec ends. It returns the real text, and a way to show another.
func standIn(n *node.Node, path string) (actual string, show func(string)) {
	data, err := os.ReadFile(path)
	n.Must(err)
	uncover := n.Cover(path, string(data))
	ginkgo.DeferCleanup(func() { n.Must(uncover()) })
	return string(data), func(text string) { n.Must(os.WriteFile(path, []byte(text), 0o644)) }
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
