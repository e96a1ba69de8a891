package e2e_node

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

const pluginCallRetry = "plugin-call-retry"

var _ = ginkgo.It("a pod outlasts calls to its plugin that fail for a moment", suite.Proof(pluginCallRetry), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
	for _, call := range []deviceplugin.Call{deviceplugin.Allocate, deviceplugin.GetPreferredAllocation} {
		ginkgo.By("failing " + string(call))
		earlier := plugin.LastCall(call)
		plugin.Fail(call, errors.New("busy"))
		pod := n.CreatePod(strings.ToLower(string(call)), node.Devices(gpu, 1), node.ExclusiveCPUs(1))
		n.Until("the first verdict on the pod", func() bool { return plugin.LastCall(call).After(earlier) && len(pod.Events()) > 0 })
		suite.Symptom(pod.Rejection())
		plugin.Fail(call, nil)
		suite.Symptom(pod.Starts())
		view := pod.Main().View()
		suite.SymptomIf(len(view.Devices[gpu]) != 1 || cpusOf(pod).Size() != 1, "the pod has devices %v and CPUs %s", view.Devices[gpu], view.CPUs)
		pod.Remove()
	}
})

var _ = ginkgo.It("a pod whose plugin keeps failing holds up no other, and fails with the plugin's error", suite.Feature(pluginCallRetry), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{Flags: []string{"--admission-retry-timeout=8s"}})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	plugin.Fail(deviceplugin.Allocate, errors.New("the device is broken"))
	pod := n.CreatePod("trainer", node.Devices(gpu, 1))
	awaitEvent(n, pod, reasonWaiting)
	suite.Symptom(n.CreatePod("plain").Starts())
	message := failsWith(n, pod, reasonRejected)
	suite.SymptomIf(!strings.Contains(message, "the device is broken"), "the message lacks the plugin's error: %s", message)

	plugin.Fail(deviceplugin.Allocate, nil)
	startsWith(n.CreatePod("next", node.Devices(gpu, 1)), "dev-0")
})

var _ = ginkgo.It("a repeated call that hangs gives way to a plain pod, and meets no other call", suite.Feature(pluginCallRetry), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
	plugin.Fail(deviceplugin.Allocate, errors.New("busy"))
	pod := n.CreatePod("trainer", node.Devices(gpu, 1))
	awaitEvent(n, pod, reasonWaiting)
	hang := plugin.Block(deviceplugin.Allocate)
	n.Until("a call to hang", hang.Reached)
	plugin.Fail(deviceplugin.Allocate, nil)
	hung := plugin.LastCall(deviceplugin.Allocate)

	next := n.CreatePod("next", node.Devices(gpu, 1))
	n.Settle()
	const hangLasts = 55 * time.Second // nearly until the kubelet cancels it
	after := plugin.LastCall(deviceplugin.Allocate).Sub(hung)
	suite.SymptomIf(after > 0 && after < hangLasts, "the plugin got another call %v after the one that hangs", after)
	hang.Release()
	suite.Symptom(next.Starts())
	suite.Symptom(pod.Starts()) // a call that did not give way has used up the pod's time
})

var _ = ginkgo.Describe("a pod that waits only for the end of another's repeated call starts after", suite.Guard, func() {
	awaitAdmission := func(n *node.Node, pod *node.Pod) {
		n.Until("pod "+pod.Name+" to run, wait or be rejected", func() bool {
			return pod.Main().Running() || pod.Rejection() != nil || len(eventsOf(pod, reasonWaiting)) > 0
		})
	}
	// startsAfter makes a change while the pod waits. Stock repeats no call, so there the pod runs by then.
	startsAfter := func(n *node.Node, change func(), options ...node.PodOption) {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(3))
		plugin.Fail(deviceplugin.Allocate, errors.New("busy"))
		first := n.CreatePod("trainer", node.Devices(gpu, 1))
		awaitVerdict(n, first)
		hang := plugin.Block(deviceplugin.Allocate)
		release := sync.OnceFunc(hang.Release)
		n.Until("a call to hang, or a rejection", func() bool { return hang.Reached() || first.Rejection() != nil })
		plugin.Fail(deviceplugin.Allocate, nil)
		if !hang.Reached() {
			release()
		}
		next := n.CreatePod("next", append(options, node.Devices(gpu, 1))...)
		awaitAdmission(n, next)
		change()
		n.Settle()
		release()
		suite.Symptom(next.Starts())
	}

	ginkgo.It("a resize that wants its room, and has then no need to preempt", suite.Since(33), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		running := n.RunPod("database", memoryShare(n, 45))
		before := running.Main().View()
		startsAfter(n, func() { n.Must(running.Resize(memoryShare(n, 80))) }, memoryShare(n, 30), node.Critical())
		suite.Symptom(running.Main().Undisturbed(before))
	})

	ginkgo.It("a new pod, and has preempted no more for that", suite.Since(27), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		a, b := n.RunPod("a", memoryShare(n, 30)), n.RunPod("b", memoryShare(n, 30))
		memory := memoryShare(n, 35)[v1.ResourceMemory]
		late := node.Guaranteed("100m", memory.String()) // it would be preempted last
		startsAfter(n, func() { awaitAdmission(n, n.CreatePod("late", late)) }, memoryShare(n, 60), node.Critical())
		suite.SymptomIf(!a.Main().Running() && !b.Main().Running(), "two pods were preempted, where one is enough")
	})

	ginkgo.It("a resize that leaves no room for a younger waiting pod", suite.Since(33), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		running := n.RunPod("database", memoryShare(n, 20))
		startsAfter(n, func() {
			awaitAdmission(n, n.CreatePod("younger", node.Devices(gpu, 3), memoryShare(n, 30)))
			n.Must(running.Resize(memoryShare(n, 60)))
		}, memoryShare(n, 30))
	})

	ginkgo.It("a critical pod that must preempt", suite.Since(27), func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		n.RunPod("victim", memoryShare(n, 60))
		startsAfter(n, func() {
			awaitAdmission(n, n.CreatePod("critical", node.Devices(gpu, 1), memoryShare(n, 60), node.Critical()))
		}, memoryShare(n, 10))
	})

	ginkgo.It("the loss of the label that it selects", suite.Since(27), func() {
		n := suite.Node()
		selector, unlabel := labelNode(n)
		n.StartKubelet(node.Kubelet{})
		startsAfter(n, unlabel, selector)
	})
})

var _ = ginkgo.It("a plugin that fails and then hangs keeps no plain pod from starting", suite.Guard, suite.Since(27), func() {
	const count = 8 // their calls, each cut short, together outlast comesTrue
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(count))
	plugin.Fail(deviceplugin.Allocate, errors.New("busy"))
	var pod *node.Pod
	for i := range count {
		pod = n.CreatePod(fmt.Sprint("trainer-", i), node.Devices(gpu, 1))
		awaitVerdict(n, pod) // pods that come together have no order, and a first call that hangs blocks stock too
	}

	var gates []*deviceplugin.Gate
	for range count {
		gates = append(gates, plugin.Block(deviceplugin.Allocate))
	}
	n.Until("a call to hang, or the last pod to be rejected", func() bool { return gates[0].Reached() || pod.Rejection() != nil })
	suite.SymptomIf(!comesTrue(n.CreatePod("plain").Main().Running), "a pod that needs no device does not start")
})

var _ = ginkgo.It("a pod whose plugin fails keeps neither CPU nor memory from a critical pod", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	options := node.Kubelet{ExclusiveCPUs: 1, MemoryPolicy: "Static"}
	n.StartKubelet(options)
	plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
	plugin.Fail(deviceplugin.Allocate, errors.New("busy"))
	awaitVerdict(n, n.CreatePod("trainer", node.InitContainer("prepare", pinnedShare(n, 70)), node.Devices(gpu, 1), pinnedShare(n, 50)))

	critical := n.CreatePod("critical", node.Critical(), pinnedShare(n, 90))
	suite.Symptom(critical.Starts())
	n.KillKubelet()
	n.LaunchKubelet(options)
	suite.Symptom(n.KubeletStarts()) // so the memory state still adds up
})
