package e2e_node

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
	"github.com/kubequilt/kubequilt/e2e_node/workload"
)

// A plugin that is a pod cannot register before the kubelet admits pods, so only
// a kubelet that lets pods wait brings a device pod through a real boot.
var _ = ginkgo.Describe("on a machine,", suite.OnMachine, suite.Slow, suite.Feature("retryable-admission"), suite.Since(22), func() {
	ginkgo.It("pods keep their devices, CPUs and memory through a power cut, even in the middle of an admission", func() {
		m := suite.Machine()
		m.StartKubelet(node.Kubelet{ExclusiveCPUs: 4, MemoryPolicy: "Static"})
		m.RunPlugin(gpu, deviceplugin.Devices(4))
		held := holdings{}
		for _, name := range []string{"first", "second"} {
			held.add(m.CreatePod(name, node.Devices(gpu, 1), node.ExclusiveCPUs(1)), 1)
		}

		ginkgo.By("cutting the power under running pods")
		m.CutPower()
		held.comeBack()

		ginkgo.By("cutting the power when one container of a new pod has its share, and the other has not")
		var late *node.Pod
		m.BlockSecondAllocation(func() {
			late = m.CreatePod("late", node.Devices(gpu, 1), node.ExclusiveCPUs(1),
				node.ExtraContainer("extra", node.Devices(gpu, 1), node.ExclusiveCPUs(1)))
		})
		m.CutPower()
		held.comeBack()
		held.add(late, 1) // it takes all that is left, so it also shows that nothing has leaked
	})

	ginkgo.It("whole cores, memory and devices stay on one NUMA node through a restart and a reboot", suite.NUMANodes(2), func() {
		m := suite.Machine()
		m.StartKubelet(node.Kubelet{
			ExclusiveCPUs: 6, CPUPolicyOptions: map[string]string{"full-pcpus-only": "true"},
			MemoryPolicy: "Static", TopologyPolicy: "single-numa-node",
		})
		// The plugin prefers the lowest ID, which is on the NUMA node that the kubelet prefers least.
		deviceNode := map[string]string{"dev-0": "1", "dev-1": "0"}
		m.RunPlugin(gpu, []deviceplugin.Device{{ID: "dev-0", NUMANodes: []int64{1}}, {ID: "dev-1", NUMANodes: []int64{0}}})
		held := holdings{}
		for _, name := range []string{"first", "second"} {
			held.add(m.CreatePod(name, node.Devices(gpu, 1), node.ExclusiveCPUs(2)), 2)
		}
		for _, h := range held {
			numa, cpus := deviceNode[h.view.Devices[gpu][0]], parseCPUs(h.view.CPUs)
			local := parseCPUs(m.Shell("cat /sys/devices/system/node/node" + numa + "/cpulist"))
			core := parseCPUs(m.Shell("cat /sys/devices/system/cpu/cpu" + strconv.Itoa(cpus.List()[0]) + "/topology/thread_siblings_list"))
			suite.SymptomIf(!cpus.IsSubsetOf(local) || h.view.MemoryNodes != numa, "%s has %s, and its device is on NUMA node %s", h.container, share(h.view), numa)
			suite.SymptomIf(!cpus.Equals(core), "%s has CPUs %s, and not the whole core %s", h.container, cpus, core)
		}

		m.RestartKubelet()
		m.Settle()
		held.runOn()
		m.Reboot()
		held.comeBack()

		failure := m.CreatePod("half-a-core", node.ExclusiveCPUs(1)).Starts()
		suite.SymptomIf(failure == nil || !strings.Contains(failure.Error(), "SMTAlignmentError"), "a pod that asks for half a core is not refused for that: %v", failure)
	})

	ginkgo.It("the deb replaces a stock package under running pods, boots, and rolls back", suite.WithStock, suite.WithPackage, func() {
		m := suite.Machine()
		m.InstallStockPackage()
		m.StartKubelet(node.Kubelet{ExclusiveCPUs: 2, MemoryPolicy: "Static"})
		stock := m.KubeletVersion()
		m.RunPlugin(gpu, deviceplugin.Devices(2))
		held := holdings{}
		held.add(m.CreatePod("from-stock", node.Devices(gpu, 1), node.ExclusiveCPUs(1)), 1)

		ginkgo.By("installing the deb")
		pid := m.KubeletPID()
		m.InstallPackage()
		suite.SymptomIf(m.KubeletPID() != pid, "installing the deb restarted the kubelet")
		m.RestartKubelet()
		m.Settle()
		suite.SymptomIf(m.KubeletVersion() == stock, "after the restart the kubelet is still %s", stock)
		held.runOn()

		ginkgo.By("rebooting")
		m.Reboot()
		held.comeBack()

		ginkgo.By("rolling back")
		m.InstallStockPackage()
		m.RestartKubelet()
		m.Settle()
		suite.SymptomIf(m.KubeletVersion() != stock, "after the rollback the kubelet is %s", m.KubeletVersion())
		held.runOn()
		m.Until("the plugin to register", func() bool { return m.Allocatable(gpu) == 2 })
		held.add(m.CreatePod("after-rollback", node.Devices(gpu, 1), node.ExclusiveCPUs(1)), 1)
	})
})

// holding is a container with a device and exclusive CPUs, and what it saw when it last started.
type holding struct {
	pod       *node.Pod
	container *node.Container
	view      workload.View
}

type holdings []*holding

// add waits for a pod, and checks that each container has one device and that many CPUs to itself.
func (held *holdings) add(pod *node.Pod, cpus int) {
	suite.Symptom(pod.Starts())
	for _, status := range pod.Status().ContainerStatuses {
		container := pod.Container(status.Name)
		view := container.View()
		suite.SymptomIf(len(view.Devices[gpu]) != 1 || parseCPUs(view.CPUs).Size() != cpus, "%s has %s", container, share(view))
		for _, other := range *held {
			suite.SymptomIf(reflect.DeepEqual(view.Devices, other.view.Devices) || !parseCPUs(view.CPUs).Intersection(parseCPUs(other.view.CPUs)).IsEmpty(),
				"%s has %s, and %s has %s", container, share(view), other.container, share(other.view))
		}
		*held = append(*held, &holding{pod, container, view})
	}
}

// comeBack checks that every container starts again with what it had.
func (held holdings) comeBack() {
	for _, h := range held {
		suite.Symptom(h.pod.Starts())
		now := h.container.View()
		suite.SymptomIf(share(now) != share(h.view), "%s went from %s to %s", h.container, share(h.view), share(now))
		h.view = now
	}
}

// runOn checks that no container has been touched.
func (held holdings) runOn() {
	for _, h := range held {
		suite.Symptom(keeps(h.pod, h.view))
	}
	held.comeBack()
}

func share(view workload.View) string {
	return fmt.Sprintf("devices %v, CPUs %s and memory nodes %s", view.Devices[gpu], view.CPUs, view.MemoryNodes)
}

func parseCPUs(list string) cpuset.CPUSet {
	cpus, err := cpuset.Parse(strings.TrimSpace(list))
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return cpus
}
