package e2e_node

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a waiting pod's device, exclusive CPU and memory", admissionFeature, func() {
	var n *node.Node
	var plugin *deviceplugin.Plugin
	var mostMemory node.Resources
	start := func(flags ...string) {
		n = suite.Node()
		n.StartKubelet(withoutResync(node.Kubelet{ExclusiveCPUs: 1, MemoryPolicy: "Static", Flags: flags}))
		plugin = n.StartPlugin(gpu, deviceplugin.Devices(1))
		size := int64(n.Allocatable(string(v1.ResourceMemory))) / 3 * 2
		mostMemory = node.Resources{v1.ResourceMemory: *resource.NewQuantity(size, resource.BinarySI)}
	}
	// The node has room for one such pod, by each of the three resources.
	createHolder := func(name string) *node.Pod {
		return n.CreatePod(name, node.Devices(gpu, 1), node.ExclusiveCPUs(1), mostMemory)
	}
	holdsAll := func(pod *node.Pod) {
		startsWith(pod, "dev-0")
		cpus := pod.Main().View().CPUs
		suite.SymptomIf(strings.ContainsAny(cpus, ",-"), "pod %s asked for 1 CPU and has cpuset %s", pod.Name, cpus)
	}

	ginkgo.It("are given to no other pod", func() {
		start()
		killPlugin(n, plugin)
		holder := createHolder("holder")
		fendsOffRivals := func(round string) {
			awaitWaiting(n, holder)
			cpuRival := n.CreatePod("cpu-rival-"+round, node.ExclusiveCPUs(1))
			rejectedAtOnce(n, cpuRival, "OutOfcpu", reasonRejected)
			memoryRival := n.CreatePod("memory-rival-"+round, mostMemory)
			rejectedAtOnce(n, memoryRival, "OutOfmemory")
			rival := n.CreatePod("device-rival-"+round, node.Devices(gpu, 1))
			awaitWaiting(n, holder, rival)
			plugin.Start()
			holdsAll(holder)
			failsWith(n, rival, reasonRejected)
			cpuRival.ForceDelete()
			memoryRival.ForceDelete()
		}

		ginkgo.By("waiting as a new pod")
		fendsOffRivals("new")

		ginkgo.By("waiting after a reboot, with all three in the checkpoints")
		plugin.Kill()
		n.Reboot()
		fendsOffRivals("rebooted")
	})

	ginkgo.It("are freed when it fails at the deadline, saying how long it waited", func() {
		const timeout = 5
		start(fmt.Sprintf("--admission-retry-timeout=%ds", timeout))
		holder := createHolder("holder")
		holdsAll(holder)

		rebootWithout(n, plugin)
		newcomer := n.CreatePod("newcomer", node.Devices(gpu, 1))
		form := regexp.MustCompile(regexp.QuoteMeta(noHealthyDevices) + `.*; waited (\w+) for ` + regexp.QuoteMeta(gpu) + ` \(.+\)$`)
		for _, pod := range []*node.Pod{holder, newcomer} {
			message := failsWith(n, pod, reasonRejected)
			match := form.FindStringSubmatch(message)
			suite.SymptomIf(match == nil, "pod %s has message %q", pod.Name, message)
			waited, err := time.ParseDuration(match[1])
			suite.SymptomIf(err != nil || waited < timeout*time.Second, "pod %s failed after %s, with a timeout of %ds", pod.Name, match[1], timeout)
			awaitEvent(n, pod, reasonRejected)
			suite.SymptomIf(len(pod.Status().ContainerStatuses) > 0, "pod %s reports containers, which a rejected pod does not", pod.Name)
		}
		outcomes{"timed_out": 2}.check(n)

		ginkgo.By("letting the plugin register: the failed pods stay so, and the next gets it all")
		plugin.Release()
		n.AwaitPlugin(plugin)
		holdsAll(createHolder("heir"))
		failsWith(n, holder, reasonRejected)
		failsWith(n, newcomer, reasonRejected)
	})

	ginkgo.It("are freed when it is deleted, which needs no plugin", func() {
		start()
		holder := createHolder("holder")
		holdsAll(holder)
		for _, way := range []struct {
			name   string
			delete func(*node.Pod)
		}{{"graceful", (*node.Pod).Remove}, {"forced", (*node.Pod).ForceDelete}} {
			ginkgo.By("deleting a rebooted pod and a new one: " + way.name)
			rebootWithout(n, plugin)
			newcomer := n.CreatePod("newcomer-"+way.name, node.Devices(gpu, 1))
			awaitWaiting(n, holder, newcomer)
			way.delete(holder)
			way.delete(newcomer)
			outcomes{"abandoned": 2}.check(n)

			plugin.Release()
			n.AwaitPlugin(plugin)
			heir := createHolder("heir-" + way.name)
			holdsAll(heir)
			suite.SymptomIf(holder.Main().Running() || newcomer.Main().LastStart().Instance != "", "a pod started after its %s deletion", way.name)
			holder = heir
		}
	})
})
