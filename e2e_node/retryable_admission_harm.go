package e2e_node

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// Stock rejects a pod that lacks devices. These guards show that letting it
// wait leaves no pod worse off, so each accepts a rejection in place of the wait.
var _ = ginkgo.Describe("beside a pod that lacks devices,", suite.Guard, suite.Since(27), func() {
	var n *node.Node
	ginkgo.BeforeEach(func() { n = suite.Node() })
	startWithDeadPlugin := func() {
		n.StartKubelet(node.Kubelet{})
		killPlugin(n, n.StartPlugin(gpu, deviceplugin.Devices(2)))
	}
	survivesRestart := func(pod *node.Pod) {
		before := pod.Main().View()
		n.RestartKubelet()
		n.Settle()
		suite.Symptom(pod.Rejection())
		suite.Symptom(pod.Main().Undisturbed(before))
	}

	ginkgo.It("and was resized beyond the node's room, a running pod survives a restart and a new one starts", suite.Since(33), func() {
		startWithDeadPlugin()
		lacking := n.CreatePod("a-trainer", node.Devices(gpu, 1), memoryShare(n, 20))
		awaitVerdict(n, lacking)
		running := n.RunPod("database", memoryShare(n, 50))
		n.Must(lacking.Resize(memoryShare(n, 80)))
		n.Settle()
		survivesRestart(running)
		suite.Symptom(n.CreatePod("cache", memoryShare(n, 20)).Starts())
	})

	ginkgo.It("and is critical and large, a running pod survives a restart and a reboot, and a new one starts", func() {
		startWithDeadPlugin()
		running := n.RunPod("database", memoryShare(n, 60))
		awaitVerdict(n, n.CreateStaticPod("agent", node.Devices(gpu, 1), memoryShare(n, 60)))
		suite.Symptom(n.CreatePod("cache", memoryShare(n, 10)).Starts())
		survivesRestart(running)
		suite.Symptom(n.CreatePod("index", memoryShare(n, 10)).Starts())
		n.Reboot()
		suite.Symptom(running.Starts())
	})

	ginkgo.It("a critical pod that has room preempts no other", func() {
		startWithDeadPlugin()
		awaitVerdict(n, n.CreatePod("trainer", node.Devices(gpu, 1), memoryShare(n, 30)))
		running := n.RunPod("database", memoryShare(n, 45))
		before := running.Main().View()
		suite.Symptom(n.CreateStaticPod("agent", memoryShare(n, 45)).Starts())
		suite.Symptom(running.Main().Undisturbed(before))
	})

	ginkgo.It("a critical pod that has no room preempts a pod that runs", func() {
		startWithDeadPlugin()
		awaitVerdict(n, n.CreatePod("trainer", node.Devices(gpu, 1), memoryShare(n, 30)))
		n.RunPod("database", memoryShare(n, 55), exitsPromptly)
		suite.Symptom(n.CreateStaticPod("agent", memoryShare(n, 60)).Starts())
		suite.Symptom(n.CreatePod("cache", memoryShare(n, 5)).Starts())
	})

	ginkgo.It("and is older, a running pod that has grown survives a restart with the plugin back", suite.Since(33), func() {
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		killPlugin(n, plugin)
		lacking := n.CreatePod("a-trainer", node.Devices(gpu, 1), memoryShare(n, 30))
		awaitVerdict(n, lacking)
		running := n.RunPod("database", memoryShare(n, 45))
		n.Must(running.Resize(memoryShare(n, 80)))
		failed := comesTrue(func() bool { return lacking.Status().Phase == v1.PodFailed })
		suite.SymptomIf(!failed, "a pod goes on waiting for room that a running pod has taken")
		plugin.Start()
		survivesRestart(running)
	})

	ginkgo.It("and needs more of them than are healthy, a pod gets the one that is", func() {
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
		plugin.SetHealthy(false, "dev-1")
		n.AwaitPlugin(plugin)
		awaitVerdict(n, n.CreatePod("a-trainer", node.Devices(gpu, 2)))
		suite.SymptomIf(!comesTrue(n.CreatePod("modest", node.Devices(gpu, 1)).Main().Running), "the pod waits beside a free, healthy device")
	})

	ginkgo.It("and waits for another resource too, a pod gets the device that is free", func() {
		startWithDeadPlugin()
		n.StartPlugin(nic, deviceplugin.Devices(1))
		awaitVerdict(n, n.CreatePod("a-trainer", node.Devices(gpu, 1), node.Devices(nic, 1)))
		router := n.CreatePod("router", node.Devices(nic, 1))
		n.Settle()
		suite.SymptomIf(len(eventsOf(router, reasonWaiting)) > 0, "the pod waits for a device that is free and healthy")
		suite.Symptom(router.Starts())
	})

	ginkgo.It("and is a static pod, its next version starts while the API server is away", func() {
		startWithDeadPlugin()
		n.KillKubelet()
		n.WithoutAPIServer(func() {
			n.WriteStaticPod("agent", "with-device", node.Devices(gpu, 1))
			marker := n.WriteStaticPod("marker", "marker")
			n.LaunchKubelet(node.Kubelet{Config: map[string]any{"nodeStatusUpdateFrequency": "10s"}})
			n.Until("a plain static pod to run", marker.Main().Running)
			edited := n.WriteStaticPod("agent", "without-device")
			n.Until("a later static pod to run", n.WriteStaticPod("later", "later").Main().Running)
			suite.SymptomIf(!comesTrue(edited.Main().Running), "the edited static pod, which needs no device, did not start, and a later one did")
		})
	})
})

// This is no guard: on stock the rejected pod keeps what it holds until its sandbox stops.
var _ = ginkgo.It("a pod gets what a timed-out pod held, although that cannot be torn down", admissionFeature, func() {
	n := suite.Node()
	proxy := n.StartRuntimeProxy()
	ginkgo.DeferCleanup(proxy.Stop)
	ginkgo.GinkgoT().Setenv(timeoutVariable, "5s")
	n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1, Config: map[string]any{"containerRuntimeEndpoint": proxy.Endpoint()}})
	gpus, nics := n.StartPlugin(gpu, deviceplugin.Devices(1)), n.StartPlugin(nic, deviceplugin.Devices(1))
	stuck := n.RunPod("stuck", node.Devices(nic, 1), node.Devices(gpu, 1), node.ExclusiveCPUs(1))
	proxy.FailSandboxStops()
	rebootWithout(n, nics)
	n.Until("the first pod to be rejected", func() bool { return stuck.Rejection() != nil })
	n.AwaitPlugin(gpus)
	suite.Symptom(n.CreatePod("heir", node.Devices(gpu, 1), node.ExclusiveCPUs(1)).Starts())
})

var _ = ginkgo.Describe("a pod that lacks devices is not left waiting", suite.Guard, suite.Since(27), func() {
	var n *node.Node
	ginkgo.BeforeEach(func() {
		n = suite.Node()
		n.StartKubelet(node.Kubelet{})
	})
	runsOrFails := func(pod *node.Pod) {
		ended := comesTrue(func() bool { return pod.Main().Running() || pod.Rejection() != nil })
		suite.SymptomIf(!ended, "pod %s still waits: %s", pod.Name, pod.Status().Message)
	}

	ginkgo.It("when the devices have other IDs after a reboot", func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
		first, second := n.RunPod("first", node.Devices(gpu, 1)), n.RunPod("second", node.Devices(gpu, 1))
		rebootWithout(n, plugin)
		plugin.SetDevices([]deviceplugin.Device{{ID: "renumbered"}})
		plugin.Release()
		runsOrFails(first)
		runsOrFails(second)
		suite.SymptomIf(first.Main().Running() && second.Main().Running(), "two pods run on one device")
	})

	ginkgo.It("when an operator has put the resource on the Node", func() {
		const dongle = "example.com/dongle"
		n.Advertise(dongle, 0)
		n.Settle()
		pod := n.CreatePod("early", node.Devices(dongle, 1))
		awaitVerdict(n, pod)
		n.Advertise(dongle, 4)
		runsOrFails(pod)
	})

	ginkgo.It("when the plugin lists too few, all unhealthy", func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		plugin.SetHealthy(false)
		n.AwaitPlugin(plugin)
		rejectedAtOnce(n, n.CreatePod("greedy", node.Devices(gpu, 2)), reasonRejected)
	})

	ginkgo.It("when a later admit handler would refuse it", suite.Since(31), func() {
		killPlugin(n, n.StartPlugin(gpu, deviceplugin.Devices(1)))
		// The node has no AppArmor.
		confined := node.Tweak(func(pod *v1.Pod) {
			pod.Spec.SecurityContext = &v1.PodSecurityContext{AppArmorProfile: &v1.AppArmorProfile{Type: v1.AppArmorProfileTypeRuntimeDefault}}
		})
		rejectedAtOnce(n, n.CreatePod("confined", node.Devices(gpu, 1), confined), "AppArmor", reasonRejected)
	})

	ginkgo.It("when it runs already, and the checkpoint has lost it", func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
		stale, err := os.ReadFile(filepath.Join(node.DevicePluginDir, "kubelet_internal_checkpoint"))
		n.Must(err)
		pod := n.RunPod("trainer", node.InitContainer("warm-up", node.Devices(gpu, 1)), node.Devices(gpu, 1))
		plugin.HoldBack()
		n.RewriteDeviceCheckpoint(func([]byte) ([]byte, error) { return stale, nil })
		n.RestartKubelet()
		n.Settle()
		suite.SymptomIf(len(eventsOf(pod, reasonWaiting)) > 0, "a pod whose container runs is held as waiting")
	})
})

var _ = ginkgo.It("after a rollback, stock starts a pod that asks for 0 of a resource that is long gone", suite.Guard, suite.Since(27), suite.WithStock, suite.Slow, func() {
	n := suite.Node()
	kubelet := node.Kubelet{Config: map[string]any{"nodeStatusUpdateFrequency": "2s"}}
	n.StartKubelet(kubelet)
	killPlugin(n, n.StartPlugin(gpu, deviceplugin.Devices(1)))
	// No setting shortens the time after which a kubelet drops a resource.
	time.Sleep(5 * time.Minute)
	n.Until("the resource to be dropped", func() bool {
		capacity := n.Status().Capacity[gpu]
		return capacity.IsZero()
	})
	n.StopKubelet()
	n.InstallStock()
	n.StartKubelet(kubelet)
	suite.Symptom(n.CreatePod("web", node.Devices(gpu, 0)).Starts())
})

// exitsPromptly is for a pod that is preempted, for which the kubelet waits.
var exitsPromptly = node.Tweak(func(pod *v1.Pod) { pod.Spec.TerminationGracePeriodSeconds = new(int64(5)) })

// memoryShare asks for a percentage of the node's memory.
func memoryShare(n *node.Node, percent int) node.Resources {
	mebibytes := int64(n.Allocatable(string(v1.ResourceMemory))) >> 20 * int64(percent) / 100
	return node.Resources{v1.ResourceMemory: *resource.NewQuantity(mebibytes<<20, resource.BinarySI)}
}

// awaitVerdict waits until the pod has been rejected or told to wait.
func awaitVerdict(n *node.Node, pod *node.Pod) {
	n.Until("pod "+pod.Name+" to wait or be rejected", func() bool {
		return slices.ContainsFunc(pod.Events(), func(event v1.Event) bool { return event.Reason == reasonWaiting || node.IsRejection(event) })
	})
}

// comesTrue is node.Until for a condition whose absence is the symptom.
func comesTrue(condition func() bool) bool {
	for deadline := time.Now().Add(node.Scaled(node.Timeout / 2)); !condition(); time.Sleep(node.PollPeriod) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
