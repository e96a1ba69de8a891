package e2e_node

import (
	"slices"
	"strconv"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a pod that a restarted kubelet finds waiting", suite.Proof("stale-holders-at-startup"), func() {
	ginkgo.It("gets the CPU of a pod that was deleted meanwhile", func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1})
		holder := n.RunPod("holder", node.ExclusiveCPUs(1))
		cpu := holder.Main().View().CPUs

		n.KillKubelet()
		holder.ForceDelete()
		successor := n.CreatePod("successor", node.ExclusiveCPUs(1))
		n.RestartKubelet()
		startsOnCPU(successor, cpu)
	})

	// The 1.18 kubelet can free a CPU as soon as its container has stopped.
	ginkgo.It("gets the CPU of a younger pod that has finished", suite.Since(20), func() {
		n := suite.Node()
		// The kubelet is to end before a reconcile has collected the CPU.
		n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1, Config: map[string]any{"cpuManagerReconcilePeriod": "1h"}})
		successor := n.CreateUnboundPod("successor", node.ExclusiveCPUs(1))
		holder := n.RunPod("holder", node.ExclusiveCPUs(1),
			node.Tweak(func(pod *v1.Pod) { pod.Spec.RestartPolicy = v1.RestartPolicyNever }))
		cpu := holder.Main().View().CPUs
		holder.Main().Exit(0)
		n.Until("the holder to succeed", func() bool { return holder.Status().Phase == v1.PodSucceeded })

		n.KillKubelet()
		successor.Bind()
		n.RestartKubelet()
		startsOnCPU(successor, cpu)
	})

	ginkgo.It("gets the memory of a pod that was deleted meanwhile", suite.Since(22), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{MemoryPolicy: "Static"})
		mostMemory := node.Guaranteed("100m", strconv.Itoa(n.Allocatable("memory")>>20*2/3)+"Mi")
		holder := n.RunPod("holder", mostMemory)

		n.KillKubelet()
		holder.ForceDelete()
		successor := n.CreatePod("successor", mostMemory)
		n.RestartKubelet()
		suite.Symptom(successor.Starts())
	})

	// The plugin has to register before the successor comes, or that would be
	// refused, or kept waiting, for want of a plugin. So it comes from the URL.
	ginkgo.It("gets the device of a pod that was deleted meanwhile", func() {
		n := suite.Node()
		url := n.NewPodURL()
		ginkgo.DeferCleanup(url.Close)
		n.StartKubelet(node.Kubelet{Config: url.Config()})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		holder := n.RunPod("holder", node.Devices(gpu, 1))
		device := holder.Main().View().Devices[gpu]

		n.KillKubelet()
		holder.ForceDelete()
		successor := url.SetPod("successor", node.Devices(gpu, 1))
		restartAheadOfURL(n, url, plugin)
		url.Release()
		n.Until("the successor to run or be rejected", func() bool {
			return successor.Main().Running() || successor.Rejection() != nil
		})
		suite.Symptom(successor.Rejection())
		gomega.Expect(successor.Main().View().Devices[gpu]).To(gomega.Equal(device))
	})
})

var _ = ginkgo.Describe("a restarted kubelet takes no live pod for a stale holder", suite.Guard, func() {
	ginkgo.It("when it comes later in the first batch", func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1})
		rival := n.CreateUnboundPod("rival", node.ExclusiveCPUs(1))
		holder := n.RunPod("holder", node.ExclusiveCPUs(1))
		before := holder.Main().View()

		n.KillKubelet()
		rival.Bind()
		n.RestartKubelet()
		n.Settle()
		suite.SymptomIf(rival.Failure() == nil, "the rival was admitted, though the only CPU is taken")
		suite.Symptom(holder.Failure())
		suite.Symptom(holder.Main().Undisturbed(before))
		after := holder.Main().View()
		suite.SymptomIf(after.CPUs != before.CPUs, "the cpuset went from %s to %s", before.CPUs, after.CPUs)
	})

	ginkgo.It("when its source has not been seen", func() {
		n := suite.Node()
		url := n.NewPodURL()
		ginkgo.DeferCleanup(url.Close)
		n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1, Config: url.Config()})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		holder := url.SetPod("holder", node.ExclusiveCPUs(1), node.Devices(gpu, 1))
		n.Must(holder.Starts())
		before, allocated := holder.Main().View(), plugin.LastCall(deviceplugin.Allocate)

		n.KillKubelet()
		rival := n.CreatePod("rival", node.ExclusiveCPUs(1))
		restartAheadOfURL(n, url, plugin)
		suite.SymptomIf(rival.Rejection() == nil, "the rival was admitted, though the only CPU is taken")

		ginkgo.By("letting the kubelet see the holder")
		url.Release()
		n.Until("the holder to be listed or rejected", func() bool {
			return len(holder.ListedDevices(gpu)) > 0 || holder.Rejection() != nil
		})
		n.Settle()
		suite.Symptom(holder.Rejection())
		suite.Symptom(holder.Main().Undisturbed(before))
		after, listed := holder.Main().View(), holder.ListedDevices(gpu)
		suite.SymptomIf(after.CPUs != before.CPUs, "the cpuset went from %s to %s", before.CPUs, after.CPUs)
		suite.SymptomIf(!slices.Equal(listed, before.Devices[gpu]), "devices went from %v to %v", before.Devices[gpu], listed)
		suite.SymptomIf(plugin.LastCall(deviceplugin.Allocate).After(allocated), "the holder's device was allocated anew")
	})
})

func startsOnCPU(pod *node.Pod, want string) {
	suite.Symptom(pod.Starts())
	got := pod.Main().View().CPUs
	suite.SymptomIf(got != want, "pod %s has cpuset %s, not the exclusive CPU %s", pod.Name, got, want)
}

// restartAheadOfURL starts a kubelet that has the plugin's devices and has been
// through the API server's pods, but has not seen the URL.
func restartAheadOfURL(n *node.Node, url *node.PodURL, plugin *deviceplugin.Plugin) {
	url.HoldBack()
	plugin.HoldBack()
	n.RestartKubelet()
	// Until then the Node shows what the last kubelet offered.
	n.Until("the devices to be withdrawn", func() bool { return n.Allocatable(plugin.Resource()) == 0 })
	plugin.Release()
	n.AwaitPlugin(plugin)
	n.Settle()
}
