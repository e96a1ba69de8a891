package e2e_node

import (
	"errors"
	"fmt"
	"os"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a CPU that only an init container had goes to the next pod", suite.Proof("cpu-init-leak"), suite.NUMANodes(2), suite.Since(22), func() {
	n := suite.Node()
	options, second := oneCPUAndANUMANode(n)
	n.StartKubelet(options)
	pod := n.RunPod("router", node.InitContainer("prepare", node.ExclusiveCPUs(1)), node.ExclusiveCPUs(second.Size()))
	before := pod.Main().View()
	next := n.CreatePod("next", node.ExclusiveCPUs(1))
	suite.Symptom(next.Starts())
	suite.SymptomIf(!cpusOf(next).Intersection(cpusOf(pod)).IsEmpty(), "the pods have CPUs %s and %s", cpusOf(pod), cpusOf(next))

	n.RestartKubelet()
	n.Settle()
	suite.Symptom(keeps(pod, before))
	suite.Symptom(next.Failure())
})

var _ = ginkgo.It("an init container stays beside its pinned memory", suite.Guard, suite.NUMANodes(2), suite.Since(27), func() {
	n := suite.Node()
	options, second := oneCPUAndANUMANode(n)
	options.MemoryPolicy = "Static"
	n.StartKubelet(options)
	// Two such blocks do not fit one NUMA node, so the router's memory is on the second, like its CPUs.
	block := fmt.Sprint(n.Allocatable("memory")>>20*3/10, "Mi")
	n.RunPod("cache", node.Guaranteed("100m", block))
	runsUntilTold := node.Tweak(func(pod *v1.Pod) { pod.Spec.InitContainers[0].RestartPolicy = nil })
	pod := n.CreatePod("router", node.Sidecar("prepare", node.ExclusiveCPUs(1)), runsUntilTold, node.Guaranteed(fmt.Sprint(second.Size()), block))
	prepare := pod.Container("prepare")
	n.Until("the init container to run", prepare.Running)
	before := prepare.View()
	onSecond := parseCPUs(before.CPUs).IsSubsetOf(second)
	suite.SymptomIf(onSecond != (before.MemoryNodes == "1"), "the init container has CPUs %s and memory nodes %s", before.CPUs, before.MemoryNodes)

	ginkgo.By("restarting with a topology policy that wants the two together")
	options.TopologyPolicy = "single-numa-node"
	n.KillKubelet()
	n.StartKubelet(options)
	n.Settle()
	suite.Symptom(errors.Join(pod.Rejection(), prepare.Undisturbed(before)))
	prepare.Exit(0)
	suite.Symptom(pod.Starts())
})

var _ = ginkgo.It("an init container does not tie its pod to a NUMA node that is too full", suite.Proof("cpu-init-placement"), suite.NUMANodes(2), suite.Since(22), func() {
	n := suite.Node()
	options, second := oneCPUAndANUMANode(n)
	options.TopologyPolicy = "single-numa-node"
	n.StartKubelet(options)
	pod := n.CreatePod("router", node.InitContainer("prepare", node.ExclusiveCPUs(1)), node.ExclusiveCPUs(second.Size()))
	suite.Symptom(pod.Starts())
	suite.SymptomIf(!cpusOf(pod).Equals(second), "the pod has CPUs %s, not %s", cpusOf(pod), second)
	suite.Symptom(n.CreatePod("next", node.ExclusiveCPUs(1)).Starts())
})

// oneCPUAndANUMANode gives away one CPU of NUMA node 0, and all of node 1, which it returns.
func oneCPUAndANUMANode(n *node.Node) (node.Kubelet, cpuset.CPUSet) {
	read := func(name string) cpuset.CPUSet {
		list, err := os.ReadFile("/sys/devices/system/" + name)
		n.Must(err)
		return parseCPUs(string(list))
	}
	second := read("node/node1/cpulist")
	reserved := read("cpu/online").Difference(second).Difference(cpuset.New(n.FirstExclusiveCPU()))
	return node.Kubelet{Config: map[string]any{"cpuManagerPolicy": "static", "reservedSystemCPUs": reserved.String()}}, second
}
