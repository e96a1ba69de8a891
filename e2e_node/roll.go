package e2e_node

import (
	"fmt"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
	"github.com/kubequilt/kubequilt/e2e_node/workload"
)

var _ = ginkgo.Describe("rolling from stock to this kubelet and back", suite.Guard, suite.WithStock, func() {
	// Stock 1.18 frees the CPUs that an init container has handed on, with or without a roll.
	ginkgo.It("keeps the devices and CPUs of pods with no init container", suite.Until(18), func() {
		rollForwardAndBack(node.Kubelet{ExclusiveCPUs: 1})
	})
	prepare := node.InitContainer("prepare", node.ExclusiveCPUs(1))
	ginkgo.It("keeps every pod's devices and CPUs", suite.Since(19), suite.Until(21), func() {
		rollForwardAndBack(node.Kubelet{ExclusiveCPUs: 1}, prepare)
	})
	ginkgo.It("keeps every pod's devices, CPUs and memory", suite.Since(22), func() {
		rollForwardAndBack(node.Kubelet{ExclusiveCPUs: 1, MemoryPolicy: "Static"}, prepare)
	})
})

func rollForwardAndBack(options node.Kubelet, pinnedPod ...node.PodOption) {
	n := suite.Node()
	n.InstallStock()
	n.StartKubelet(options)
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(3))

	running := map[*node.Pod]workload.View{}
	run := func(name string, options ...node.PodOption) *node.Pod {
		pod := n.CreatePod(name, append(options, node.Devices(gpu, 1))...)
		suite.Symptom(pod.Starts())
		view := pod.Main().View()
		suite.SymptomIf(len(view.Devices[gpu]) != 1, "pod %s runs with devices %v", name, view.Devices[gpu])
		for other, held := range running {
			suite.SymptomIf(slices.Equal(held.Devices[gpu], view.Devices[gpu]), "pods %s and %s both have %v", other.Name, name, view.Devices[gpu])
		}
		running[pod] = view
		return pod
	}
	runPinned := func(name string) *node.Pod {
		return run(name, append([]node.PodOption{node.ExclusiveCPUs(1)}, pinnedPod...)...)
	}
	swapTo := func(install func(), pinned *node.Pod) {
		pinnedTo := pinning(pinned)
		n.StopKubelet()
		n.Until("the plugin to lose the kubelet", func() bool { return !plugin.Registered() })
		install()
		// Some stock kubelets kill a device pod that they see before its plugin,
		// at any restart. That defect has its own proof.
		n.WithoutAPIServer(func() {
			n.LaunchKubelet(options)
			n.Until("the plugin to register", func() bool { return plugin.Registered() || !n.KubeletAlive() })
		})
		suite.Symptom(n.KubeletStarts())
		n.Settle()
		for pod, before := range running {
			suite.Symptom(keeps(pod, before))
		}
		now := pinning(pinned)
		suite.SymptomIf(now != pinnedTo, "pod %s went from %s to %s", pinned.Name, pinnedTo, now)
	}

	run("oldest")
	pinned := runPinned("pinned-by-stock")

	ginkgo.By("rolling forward")
	swapTo(n.InstallTested, pinned)
	pinned.Remove()
	delete(running, pinned)
	pinned = runPinned("pinned-after-the-upgrade")

	ginkgo.By("rolling back, onto checkpoints that this kubelet wrote")
	swapTo(n.InstallStock, pinned)
	shared, exclusive := cpusOf(run("newest")), cpusOf(pinned)
	suite.SymptomIf(exclusive.IsSubsetOf(shared), "a new pod's cpuset %s includes the exclusive CPU %s", shared, exclusive)
}

// pinning describes a pod's cpuset, and the memory that pod-resources lists for it.
func pinning(pod *node.Pod) string {
	text := "CPU " + pod.Main().View().CPUs
	for _, listed := range suite.Node().PodResources() {
		for _, container := range listed.Containers {
			for _, block := range container.Memory {
				if listed.Name == pod.Name {
					text += fmt.Sprintf(" and %d bytes of %s", block.Size, block.MemoryType)
				}
			}
		}
	}
	return text
}

// keeps returns an error if a pod has changed, as seen from inside it or in the pod-resources API.
func keeps(pod *node.Pod, before workload.View) error {
	if err := pod.Failure(); err != nil {
		return fmt.Errorf("%s: %w", pod.Name, err)
	}
	if listed := pod.ListedDevices(gpu); !slices.Equal(listed, before.Devices[gpu]) {
		return fmt.Errorf("pod %s has %v, but pod-resources lists %v", pod.Name, before.Devices[gpu], listed)
	}
	return pod.Main().Undisturbed(before)
}
