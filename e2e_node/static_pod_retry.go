package e2e_node

import (
	"errors"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a static pod whose manifest changed while the kubelet was down gets", suite.Proof("static-pod-retry"), func() {
	version := func(v string) node.Tweak {
		return func(pod *v1.Pod) { pod.Annotations = map[string]string{"version": v} }
	}
	follows := func(n *node.Node, pod *node.Pod, first string) {
		n.Until("the second version to start", func() bool {
			suite.Symptom(pod.Rejection())
			return pod.Main().LastStart().Instance != first
		})
	}

	ginkgo.It("the exclusive CPU of its previous version", func() {
		n := suite.Node()
		url := n.NewPodURL()
		defer url.Close()
		n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1, Config: url.Config()})
		pod := n.CreateStaticPod("store", node.ExclusiveCPUs(1), version("1"))
		n.Must(pod.Starts())
		first := pod.Main().View()

		n.StopKubelet()
		n.CreateStaticPod("store", node.ExclusiveCPUs(1), version("2"))
		url.HoldBack()
		n.RestartKubelet()
		n.Until("the first verdict on the second version", func() bool {
			suite.Symptom(pod.Rejection())
			return slices.ContainsFunc(pod.Events(), func(e v1.Event) bool { return e.Reason == reasonWaiting })
		})
		url.Release()
		follows(n, pod, first.Instance)
		suite.SymptomIf(pod.Main().LastStart().CPUs != first.CPUs, "the second version has CPUs %s, not %s", pod.Main().LastStart().CPUs, first.CPUs)
	})

	ginkgo.It("the device of its previous version after a reboot", func() {
		n := suite.Node()
		url := n.NewPodURL()
		defer url.Close()
		n.StartKubelet(node.Kubelet{Config: url.Config()})
		n.StartPlugin(gpu, deviceplugin.Devices(1))
		pod := n.CreateStaticPod("store", node.Devices(gpu, 1), version("1"))
		n.Must(pod.Starts())
		first := pod.Main().View()

		n.PowerCycle()
		n.CreateStaticPod("store", node.Devices(gpu, 1), version("2"))
		url.HoldBack()
		n.RestartKubelet()
		n.Until("a verdict with the plugin there", func() bool {
			suite.Symptom(pod.Rejection())
			// Which of the two it waits for depends on whether the plugin came before the pod.
			return slices.ContainsFunc(pod.Events(), func(e v1.Event) bool {
				return strings.Contains(e.Message, "previous version") || strings.Contains(e.Message, "list of pods")
			})
		})
		url.Release()
		follows(n, pod, first.Instance)
		suite.SymptomIf(!slices.Equal(pod.Main().LastStart().Devices[gpu], first.Devices[gpu]), "the second version lacks the device")
	})
})

var _ = ginkgo.It("a static pod that its previous version kept out takes no room from a running pod, or a new one", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	url := n.NewPodURL()
	defer url.Close()
	n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1, Config: url.Config()})
	small := runSmallVersion(n, node.ExclusiveCPUs(1))
	share := memoryShare(n, 30)
	running := n.RunPod("trainer", share)
	before := running.Main().View()

	n.StopKubelet()
	dropMirror(small)
	bound := n.CreatePod("bound", share) // a scheduler sees only the small version
	large := n.WriteStaticPod("store", "large", pinnedShare(n, 60))
	url.HoldBack()
	n.RestartKubelet()
	awaitVerdict(n, large)
	n.Settle()
	suite.Symptom(bound.Rejection()) // its phase would tell only once all sources have been seen
	n.Must(bound.Starts())
	boundBefore := bound.Main().View()
	url.Release()
	n.Until("the second version to be rejected, or to run", func() bool { return large.Rejection() != nil || large.Main().Running() })
	suite.Symptom(errors.Join(running.Main().Undisturbed(before), bound.Main().Undisturbed(boundBefore)))
})

var _ = ginkgo.It("a static pod's new version that waits for its plugin takes no room from a new pod", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	small := runSmallVersion(n, node.Devices(gpu, 1))
	share := memoryShare(n, 60)

	plugin.HoldBack()
	n.StopKubelet()
	dropMirror(small)
	bound := n.CreatePod("bound", share)
	large := n.WriteStaticPod("store", "large", node.Devices(gpu, 1), share)
	n.RestartKubelet()
	awaitVerdict(n, large)
	suite.Symptom(bound.Starts())
	before := bound.Main().View()
	plugin.Release()
	n.Until("the second version to be rejected, or to run", func() bool { return large.Rejection() != nil || large.Main().Running() })
	suite.Symptom(bound.Main().Undisturbed(before))
})

var _ = ginkgo.It("a static pod's new version whose plugin fails a call preempts no pod", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	url := n.NewPodURL()
	defer url.Close()
	n.StartKubelet(node.Kubelet{Config: url.Config()})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
	runSmallVersion(n, node.Devices(gpu, 1))
	share := memoryShare(n, 60)
	running := n.RunPod("trainer", share)
	before := running.Main().View()

	url.HoldBack()
	n.RestartKubelet()
	n.Until("the kubelet to have the devices", func() bool { return len(n.AllocatableResources().GetDevices()) > 0 })
	n.Settle()
	plugin.Fail(deviceplugin.Allocate, errors.New("busy"))
	large := n.WriteStaticPod("store", "large", node.Devices(gpu, 1), share)
	awaitVerdict(n, large)
	plugin.Fail(deviceplugin.Allocate, nil)
	url.Release()
	n.Until("the second version to be rejected", func() bool {
		suite.Symptom(running.Main().Undisturbed(before))
		return large.Rejection() != nil
	})
})

var _ = ginkgo.Describe("a static pod's new version whose plugin comes before the API server takes", suite.Guard, suite.Since(27), func() {
	var n *node.Node
	var plugin *deviceplugin.Plugin
	var small *node.Pod
	ginkgo.BeforeEach(func() {
		n = suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin = n.StartPlugin(gpu, deviceplugin.Devices(2))
		small = runSmallVersion(n, node.Devices(gpu, 1))
		plugin.HoldBack()
	})
	startWith := func(large ...node.PodOption) {
		// Settle needs the API server.
		settle := func(name string) { n.Until("static pod "+name+" to run", n.WriteStaticPod(name, name).Main().Running) }
		dropMirror(small)
		n.WriteStaticPod("store", "large", large...)
		relay := n.StartAPIRelay()
		ginkgo.DeferCleanup(relay.Cut)
		relay.Cut()
		n.StartKubelet(node.Kubelet{Flags: []string{relay.Flag()}})
		settle("first")
		plugin.Release()
		n.Until("the kubelet to have the devices", func() bool { return len(n.AllocatableResources().GetDevices()) > 0 })
		settle("second")
		relay.Restore()
		n.Settle()
	}

	ginkgo.It("no room from a running pod", func() {
		share := memoryShare(n, 60)
		pod := n.RunPod("trainer", share)
		before := pod.Main().View()
		n.StopKubelet()
		startWith(node.Devices(gpu, 1), share)
		suite.Symptom(errors.Join(pod.Rejection(), pod.Main().Undisturbed(before)))
	})

	ginkgo.It("no room from a pod that ran before a reboot", func() {
		share := memoryShare(n, 60)
		pod := n.RunPod("trainer", share)
		n.PowerCycle()
		startWith(node.Devices(gpu, 1), share)
		suite.Symptom(pod.Rejection())
		suite.Symptom(pod.Starts())
	})

	ginkgo.It("no device from a pod that was bound meanwhile", func() {
		n.StopKubelet()
		bound := n.CreatePod("bound", node.Devices(gpu, 1))
		startWith(node.Devices(gpu, 2))
		suite.Symptom(bound.Starts())
	})
})

// runSmallVersion starts the first version of the static pod "store".
func runSmallVersion(n *node.Node, resources node.PodOption) *node.Pod {
	n.Settle() // a kubelet that has just registered can judge a static pod against an empty Node
	pod := n.WriteStaticPod("store", "small", resources)
	n.Must(pod.Starts())
	return pod
}

// dropMirror makes stock's verdicts certain. A mirror pod gives a rejected
// static pod a worker, and for a moment the pod then counts against others.
func dropMirror(static *node.Pod) { static.ForceDelete() }

// pinnedShare asks for an exclusive CPU, and a share of the node's memory.
func pinnedShare(n *node.Node, percent int) node.Resources {
	memory := memoryShare(n, percent)[v1.ResourceMemory]
	return node.Guaranteed("1", memory.String())
}
