package e2e_node

import (
	"fmt"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a plain pod runs", suite.Guard, func() {
	n := suite.Node()
	// The figures count from the suite's start, as if no spec had come before.
	began := time.Now().Add(-max(n.Startup.ControlPlane, n.Startup.Runtime))
	suite.Figure("control_plane_ready_seconds", n.Startup.ControlPlane.Seconds())
	suite.Figure("runtime_ready_seconds", n.Startup.Runtime.Seconds())

	n.StartKubelet(node.Kubelet{})
	suite.Figure("kubelet_ready_seconds", time.Since(began).Seconds())

	pod := n.CreatePod("plain")
	suite.Symptom(pod.Starts())
	suite.Figure("first_pod_running_seconds", time.Since(began).Seconds())
	suite.Figure("first_pod_running_unix", float64(time.Now().UnixMilli())/1000)

	ginkgo.By("deleting it")
	pod.Remove()
	suite.SymptomIf(pod.Main().Running(), "the container outlived its pod")
})

var _ = ginkgo.It("a plain pod survives a kubelet restart", suite.Guard, func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	pod := n.RunPod("plain")
	before := pod.Main().View()

	n.StopKubelet()
	n.RestartKubelet()
	n.Settle()
	suite.Symptom(pod.Failure())
	suite.Symptom(pod.Main().Undisturbed(before))
})

var _ = ginkgo.It("a static pod runs, outlives the runtime and comes back after a reboot", suite.Guard, func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	pod := n.CreateStaticPod("static")
	suite.Symptom(pod.Starts())
	before := pod.Main().View()

	n.StopRuntime()
	n.StartRuntime()
	suite.Symptom(pod.Main().Undisturbed(before))

	n.Reboot()
	suite.Symptom(pod.Starts())
	suite.SymptomIf(pod.Main().View().Instance == before.Instance, "the container outlived a reboot")
})

var _ = ginkgo.It("device pods get distinct devices, which are listed and freed again", suite.Guard, func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	n.StartPlugin(gpu, deviceplugin.Devices(3))
	n.StartPlugin(nic, deviceplugin.Devices(1))

	devicesOf := func(pod *node.Pod, resource string, want int) []string {
		suite.Symptom(pod.Starts())
		seen, listed := pod.Main().View().Devices[resource], pod.ListedDevices(resource)
		suite.SymptomIf(len(seen) != want, "pod %s asked for %d of %s and got %v", pod.Name, want, resource, seen)
		suite.SymptomIf(!slices.Equal(seen, listed), "pod %s has %v, but pod-resources lists %v", pod.Name, seen, listed)
		return seen
	}
	first := n.CreatePod("first", node.Devices(gpu, 2), node.Devices(nic, 1))
	second := n.CreatePod("second", node.Devices(gpu, 1))
	devicesOf(first, nic, 1)
	ofFirst, ofSecond := devicesOf(first, gpu, 2), devicesOf(second, gpu, 1)
	suite.SymptomIf(slices.Contains(ofFirst, ofSecond[0]), "two pods have device %s", ofSecond[0])

	ginkgo.By("replacing the first pod")
	first.Remove()
	ofThird := devicesOf(n.CreatePod("third", node.Devices(gpu, 2)), gpu, 2)
	suite.SymptomIf(!slices.Equal(ofThird, ofFirst), "the free devices were %v, but the next pod got %v", ofFirst, ofThird)

	const registrations = `kubelet_device_plugin_registration_total{resource_name="` + gpu + `"}`
	count := n.Metrics()[registrations]
	suite.SymptomIf(count < 1, "%s is %v", registrations, count)
})

var _ = ginkgo.It("a pod that asks for too many devices is rejected", suite.Guard, func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	n.StartPlugin(gpu, deviceplugin.Devices(1))

	pod := n.CreatePod("greedy", node.Devices(gpu, 2))

	ginkgo.By("running a pod that fits: the rejected one holds nothing")
	modest := n.CreatePod("modest", node.Devices(gpu, 1))
	suite.Symptom(modest.Starts())
	modest.Remove()

	suite.SymptomIf(pod.Starts() == nil, "a pod that asks for 2 devices runs on a node with 1")
	suite.Symptom(n.KubeletCrash())
	reason := pod.Status().Reason
	suite.SymptomIf(reason != "UnexpectedAdmissionError" && reason != "OutOf"+gpu, "pod Failed for the wrong reason: %q", reason)
})

var _ = ginkgo.It("an exclusive CPU is exclusive", suite.Guard, func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1})
	earlier := n.RunPod("earlier")

	exclusive := cpusOf(n.RunPod("pinned", node.ExclusiveCPUs(1)))
	suite.SymptomIf(exclusive.Size() != 1, "a pod that asks for 1 CPU has cpuset %s", exclusive)

	later := cpusOf(n.RunPod("later"))
	suite.SymptomIf(exclusive.IsSubsetOf(later), "a later pod's cpuset %s includes the exclusive CPU %s", later, exclusive)

	// A running container is moved by the CPU manager's reconcile loop.
	n.Await("the earlier pod to leave the exclusive CPU", func() error {
		if shared := cpusOf(earlier); exclusive.IsSubsetOf(shared) {
			return fmt.Errorf("its cpuset %s includes %s", shared, exclusive)
		}
		return nil
	})
})

// cpusOf is the cpuset that a pod's main container sees.
func cpusOf(pod *node.Pod) cpuset.CPUSet { return parseCPUs(pod.Main().View().CPUs) }
