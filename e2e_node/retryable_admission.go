package e2e_node

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("after a reboot", suite.Proof(retryableAdmission), suite.Since(27), func() {
	ginkgo.It("a pod waits for a plugin that is 30 seconds late, and keeps its devices", func() {
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		// The pod gets devices that a new allocation would not choose.
		devices := deviceplugin.Devices(4)
		plugin := n.StartPlugin(gpu, devices[2:])
		pod := n.RunPod("trainer", node.Devices(gpu, 2))
		before := pod.Main().View()
		plugin.SetDevices(devices)
		n.AwaitPlugin(plugin)

		ginkgo.By("rebooting, with the plugin held back")
		rebootWithout(n, plugin)
		suite.Watch(30*time.Second, func() {
			suite.Symptom(pod.Failure())
			suite.SymptomIf(pod.Main().LastStart().Instance != before.Instance, "the pod started with no device plugin")
		})

		ginkgo.By("letting the plugin register")
		plugin.Release()
		startsWith(pod, before.Devices[gpu]...)
		n.AwaitPlugin(plugin)
		startsWith(n.CreatePod("other", node.Devices(gpu, 2)), "dev-0", "dev-1")
	})

	ginkgo.It("ten device pods come back, ten times over, however late the plugin is", suite.Slow, func() {
		const podCount, reboots, longestDelay = 10, 10, 3 * time.Second
		n := suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(podCount))
		random := rand.New(rand.NewPCG(1, 2))

		var pods []*node.Pod
		var failures []error
		shared := 0
		for round := range reboots {
			// As a controller would, replace the pods that have failed.
			for len(pods) < podCount {
				pods = append(pods, n.CreatePod(fmt.Sprintf("trainer-%d-%d", round, len(pods)), node.Devices(gpu, 1)))
			}
			for _, pod := range pods {
				n.Must(pod.Starts())
			}

			delay := time.Duration(random.Int64N(int64(longestDelay)))
			ginkgo.By(fmt.Sprintf("reboot %d, with the plugin %v late", round+1, delay))
			plugin.Delay(delay)
			n.Reboot()
			pods = slices.DeleteFunc(pods, func(pod *node.Pod) bool {
				if pod.Starts() == nil {
					return false
				}
				n.Must(n.KubeletCrash())
				failures = append(failures, pod.Failure())
				pod.ForceDelete()
				return true
			})
			shared += sharedDevices(pods)
			if len(pods) < podCount {
				n.Settle() // by then the Node's status is this kubelet's
				n.AwaitPlugin(plugin)
			}
		}

		suite.Figure("pod_reboots", podCount*reboots)
		suite.Figure("pods_failed", float64(len(failures)))
		suite.Figure("devices_shared", float64(shared))
		if len(failures) > 0 {
			suite.Symptom(fmt.Errorf("%w (%d of %d pods in %d reboots)", failures[0], len(failures), podCount*reboots, reboots))
		}
		suite.SymptomIf(shared > 0, "a device was given to two pods %d times in %d reboots", shared, reboots)
	})
})

// sharedDevices counts the running pods whose one GPU an earlier pod has too.
func sharedDevices(pods []*node.Pod) int {
	taken := map[string]bool{}
	for _, pod := range pods {
		ids := pod.Main().View().Devices[gpu]
		suite.SymptomIf(len(ids) != 1, "pod %s asked for 1 device and has %v", pod.Name, ids)
		taken[ids[0]] = true
	}
	return len(pods) - len(taken)
}
