package e2e_node

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a pod that waits for devices", admissionFeature, func() {
	var n *node.Node
	ginkgo.BeforeEach(func() {
		n = suite.Node()
		n.StartKubelet(withoutResync(node.Kubelet{}))
	})

	ginkgo.It("says so in its status, events and metrics, and has its secret ready", func() {
		const watched = 2 * time.Second
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		killPlugin(n, plugin)
		n.CreateSecret("licence")
		pod := n.CreatePod("trainer", node.Devices(gpu, 1), node.SecretVolume("licence"))
		keepWaiting(n, watched, pod)
		suite.SymptomIf(pod.Main().LastStart().Instance != "", "the pod started with no device plugin")
		message := pod.Status().Message
		suite.SymptomIf(!strings.HasPrefix(message, "Waiting for devices: "+gpu+" ("), "the pod's message is %q", message)
		event := awaitEvent(n, pod, reasonWaiting)
		suite.SymptomIf(event.Type != v1.EventTypeWarning || event.Message != message, "the event is %s %q", event.Type, event.Message)
		suite.SymptomIf(event.Count != 1, "the event of one wait was sent %d times", event.Count)

		ginkgo.By("starting the plugin")
		plugin.Start()
		startsWith(pod, "dev-0")
		status := pod.Status()
		suite.SymptomIf(status.Reason != "" || status.Message != "", "the running pod has reason %q and message %q", status.Reason, status.Message)
		event = awaitEvent(n, pod, reasonReady)
		suite.SymptomIf(event.Type != v1.EventTypeNormal, "event %s is a %s", reasonReady, event.Type)
		outcomes{"admitted": 1}.check(n)
		waited := n.Metrics()[waitMetric+`_sum{outcome="admitted"}`]
		suite.SymptomIf(waited < watched.Seconds(), "the metric has %v s for a wait of over %v", waited, watched)

		// Each failed mount doubles a back-off, which would outlast the wait.
		awaitEvent(n, pod, "Started")
		if failed := eventsOf(pod, "FailedMount"); len(failed) > 0 {
			suite.Symptom(fmt.Errorf("a mount failed during the wait: %s", failed[0].Message))
		}
	})

	ginkgo.It("starts its init container only when all its devices of every resource are healthy", func() {
		gpus := n.StartPlugin(gpu, deviceplugin.Devices(3))
		nics := n.StartPlugin(nic, deviceplugin.Devices(1))
		pod := n.RunPod("trainer", node.InitContainer("warm-up", node.Devices(gpu, 1)), node.Devices(gpu, 2), node.Devices(nic, 1))
		warmUp := pod.Container("warm-up")
		initBefore, before := warmUp.LastStart(), pod.Main().View()
		waitsFor := func(resources ...string) {
			n.Await(fmt.Sprint("the pod to name just ", resources), func() error {
				suite.Symptom(pod.Failure())
				message := pod.Status().Message
				for _, name := range []string{gpu, nic} {
					if strings.Contains(message, name) != slices.Contains(resources, name) {
						return fmt.Errorf("its message is %q", message)
					}
				}
				return nil
			})
			keepWaiting(n, time.Second, pod)
		}

		rebootWithout(n, gpus, nics)
		waitsFor(gpu, nic)

		ginkgo.By("letting both plugins register, one with no healthy device")
		gpus.SetHealthy(false)
		gpus.Release()
		nics.Release()
		waitsFor(gpu)

		ginkgo.By("bringing up enough GPUs, but only one of the pod's own")
		gpus.SetHealthy(true, "dev-0", "dev-2")
		n.AwaitPlugin(gpus)
		waitsFor(gpu)
		suite.SymptomIf(warmUp.LastStart().Instance != initBefore.Instance, "%s ran during the wait", warmUp)

		ginkgo.By("bringing up the last")
		gpus.SetHealthy(true)
		suite.Symptom(pod.Starts())
		initAfter, after := warmUp.LastStart(), pod.Main().View()
		suite.SymptomIf(initAfter.Instance == initBefore.Instance, "%s did not run after the reboot", warmUp)
		suite.SymptomIf(!reflect.DeepEqual(initAfter.Devices, initBefore.Devices), "the devices of %s went from %v to %v", warmUp, initBefore.Devices, initAfter.Devices)
		suite.SymptomIf(!reflect.DeepEqual(after.Devices, before.Devices), "devices went from %v to %v", before.Devices, after.Devices)
	})

	ginkgo.It("holds up neither a plain pod nor the plugin's own", func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
		first, second := n.RunPod("first", node.Devices(gpu, 1)), n.RunPod("second", node.Devices(gpu, 1))
		standIn := n.RunPod("plugin", node.Guaranteed("100m", "64Mi"),
			node.Tweak(func(pod *v1.Pod) { pod.Spec.PriorityClassName = "system-node-critical" }))

		ginkgo.By("rebooting: the plugin registers only once its pod runs")
		rebootWithout(n, plugin)
		awaitWaiting(n, first, second)
		suite.Symptom(standIn.Starts())
		suite.Symptom(n.CreatePod("plain").Starts())
		awaitWaiting(n, first, second)
		plugin.Release()
		startsWith(first, "dev-0")
		startsWith(second, "dev-1")
	})

	ginkgo.It("keeps its turn, oldest first, across a kubelet restart", func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(4))
		plugin.SetHealthy(false)
		n.AwaitPlugin(plugin)
		// Their names sort the other way round. A creation time has whole seconds.
		oldest := n.CreatePod("c-oldest", node.InitContainer("warm-up", node.Devices(gpu, 2)), node.Devices(gpu, 2))
		keepWaiting(n, time.Second, oldest)
		middle := n.CreatePod("b-middle", node.Devices(gpu, 1))
		keepWaiting(n, time.Second, oldest, middle)

		n.RestartKubelet()
		awaitWaiting(n, oldest, middle)

		ginkgo.By("bringing up one device, which would do for a younger pod")
		plugin.SetHealthy(true, "dev-0")
		n.AwaitPlugin(plugin)
		youngest := n.CreatePod("a-youngest", node.Devices(gpu, 1))
		keepWaiting(n, time.Second, oldest, middle, youngest)

		ginkgo.By("bringing up the others one by one")
		plugin.SetHealthy(true, "dev-1")
		startsWith(oldest, "dev-0", "dev-1")
		awaitWaiting(n, middle, youngest)
		plugin.SetHealthy(true, "dev-2")
		startsWith(middle, "dev-2")
		awaitWaiting(n, youngest)
		plugin.SetHealthy(true, "dev-3")
		startsWith(youngest, "dev-3")
		outcomes{"admitted": 3}.check(n)
	})

	ginkgo.It("gets other devices once its own stay unlisted, but not those of another pod", func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
		moved, stayed := n.RunPod("moved", node.Devices(gpu, 1)), n.RunPod("stayed", node.Devices(gpu, 1))
		own := stayed.Main().View().Devices[gpu][0]
		rebootWithout(n, plugin)
		awaitWaiting(n, moved, stayed)
		plugin.SetDevices([]deviceplugin.Device{{ID: own}, {ID: "renumbered"}})
		plugin.Release()
		startsWith(moved, "renumbered")
		startsWith(stayed, own)
	})

	ginkgo.It("preempts only when they have come, if it is critical", func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		killPlugin(n, plugin)
		victim := n.RunPod("database", memoryShare(n, 60), exitsPromptly)
		agent := n.CreateStaticPod("agent", node.Devices(gpu, 1), memoryShare(n, 60))
		awaitWaiting(n, agent)
		suite.SymptomIf(!victim.Main().Running(), "a pod was preempted for one that waits")
		plugin.Start()
		startsWith(agent, "dev-0")
		failsWith(n, victim, "Preempting")
	})

	ginkgo.It("may be a static pod, even one that is removed and put back", func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(1))
		killPlugin(n, plugin)
		// The same manifest gives the same UID each time.
		create := func() *node.Pod { return n.CreateStaticPod("static", node.Devices(gpu, 1)) }
		pod := create()
		awaitWaiting(n, pod)

		ginkgo.By("removing it, and putting it back once it is gone")
		pod.Remove()
		awaitWaiting(n)
		awaitWaiting(n, create())

		ginkgo.By("removing it, and putting it back at once")
		pod.Delete()
		// Such a pod is left to housekeeping, which runs every two seconds.
		keepWaiting(n, 5*time.Second, create())
		suite.SymptomIf(pod.Main().LastStart().Instance != "", "the pod started with no device plugin")
		plugin.Start()
		startsWith(pod, "dev-0")

		ginkgo.By("rebooting")
		rebootWithout(n, plugin)
		awaitWaiting(n, pod)
		plugin.Release()
		startsWith(pod, "dev-0")
	})

	ginkgo.It("outlasts the five minutes after which a kubelet drops the resource", suite.Slow, func() {
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
		pod := n.RunPod("trainer", node.Devices(gpu, 1))
		rebootWithout(n, plugin)
		keepWaiting(n, 5*time.Minute+5*time.Second, pod)

		ginkgo.By("adding a pod, and restarting the kubelet")
		late := n.CreatePod("late", node.Devices(gpu, 1))
		awaitWaiting(n, pod, late)
		n.RestartKubelet()
		keepWaiting(n, 2*time.Second, pod, late)

		plugin.Release()
		startsWith(pod, "dev-0")
		startsWith(late, "dev-1")
	})
})
