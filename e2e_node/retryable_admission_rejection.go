package e2e_node

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a pod does not wait for devices", admissionFeature, func() {
	ginkgo.It("once it is known that the node has too few of them, or too little CPU", func() {
		n := suite.Node()
		n.StartKubelet(withoutResync(node.Kubelet{}))
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))

		ginkgo.By("asking for more devices than there are, healthy or not")
		plugin.SetHealthy(false, "dev-1")
		n.AwaitPlugin(plugin)
		greedy := n.CreatePod("greedy", node.Devices(gpu, 3))
		rejectedAtOnce(n, greedy, reasonRejected)
		greedy.ForceDelete()

		ginkgo.By("asking for too much CPU while the plugin is away")
		rebootWithout(n, plugin)
		cpus := strconv.Itoa(n.Allocatable(string(v1.ResourceCPU)) + 1)
		rejectedAtOnce(n, n.CreatePod("hungry", node.Devices(gpu, 1), node.Guaranteed(cpus, "64Mi")), "OutOfcpu")

		ginkgo.By("letting the plugin bring too few devices for two waiting pods")
		older := n.CreatePod("older", node.Devices(gpu, 1))
		younger := n.CreatePod("younger", node.Devices(gpu, 2))
		awaitWaiting(n, older, younger)
		plugin.SetHealthy(true)
		plugin.Release()
		startsWith(older, "dev-0")
		failsWith(n, younger, reasonRejected)
		outcomes{"admitted": 1, "rejected": 1}.check(n)
	})

	ginkgo.It("that turn out to break the single-numa-node policy, while aligned pods start", func() {
		n := suite.Node()
		n.StartKubelet(withoutResync(node.Kubelet{ExclusiveCPUs: 1, TopologyPolicy: "single-numa-node"}))
		// The first pod leaves two devices, which are on different NUMA nodes.
		devices := deviceplugin.Devices(4, 0)
		devices[3].NUMANodes = []int64{1}
		plugin := n.StartPlugin(gpu, devices)
		pinned := n.RunPod("pinned", node.Devices(gpu, 2), node.ExclusiveCPUs(1))
		before := pinned.Main().View()

		rebootWithout(n, plugin)
		split := n.CreatePod("split", node.Devices(gpu, 2))
		aligned := n.CreatePod("aligned", node.Devices(gpu, 1))
		awaitWaiting(n, pinned, split, aligned)

		plugin.Release()
		failsWith(n, split, "TopologyAffinityError")
		startsWith(aligned, "dev-2")
		startsWith(pinned, before.Devices[gpu]...)
		cpus := pinned.Main().View().CPUs
		suite.SymptomIf(cpus != before.CPUs, "cpuset went from %s to %s", before.CPUs, cpus)
		outcomes{"admitted": 2, "rejected": 1}.check(n)
	})

	ginkgo.It("with a timeout of 0, which finds the checkpoint in the stock format", func() {
		n := suite.Node()
		n.StartKubelet(withoutResync(node.Kubelet{}))
		plugin := n.StartPlugin(gpu, deviceplugin.Devices(2))
		pod := n.RunPod("trainer", node.Devices(gpu, 1))
		rebootWithout(n, plugin)

		ginkgo.By("having the checkpoint written while the pod waits")
		plugin.SetHealthy(false, "dev-0")
		plugin.Release()
		n.AwaitPlugin(plugin)
		awaitWaiting(n, pod)
		plugin.HoldBack()
		n.StopKubelet()
		holders := checkpointedHolders(n)
		suite.SymptomIf(!slices.Equal(holders, []string{string(pod.Object().UID)}), "the checkpoint has entries for %v, not for the waiting pod", holders)

		ginkgo.By("turning the wait off")
		n.StartKubelet(withoutResync(node.Kubelet{Flags: []string{"--admission-retry-timeout=0"}}))
		// A kubelet that could not read the checkpoint would not know the resource.
		for _, message := range []string{
			failsWith(n, pod, reasonRejected),
			rejectedAtOnce(n, n.CreatePod("fresh", node.Devices(gpu, 1)), reasonRejected).Message,
		} {
			suite.SymptomIf(!strings.Contains(message, noHealthyDevices) || strings.Contains(message, "waited"), "the rejection reads %q", message)
		}
	})
})

// checkpointedHolders returns the pod UID of each entry in the device
// checkpoint, which may have no field that a stock kubelet lacks.
func checkpointedHolders(n *node.Node) (uids []string) {
	var checkpoint struct {
		Data struct {
			PodDeviceEntries []struct {
				PodUID, ContainerName, ResourceName string
				DeviceIDs                           map[int64][]string
				AllocResp                           []byte
			}
			RegisteredDevices map[string][]string
		}
		Checksum uint64
	}
	data, err := os.ReadFile(filepath.Join(node.DevicePluginDir, "kubelet_internal_checkpoint"))
	n.Must(err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&checkpoint)
	suite.SymptomIf(err != nil, "the device checkpoint is not in the stock format: %v", err)
	for _, entry := range checkpoint.Data.PodDeviceEntries {
		uids = append(uids, entry.PodUID)
	}
	return uids
}
