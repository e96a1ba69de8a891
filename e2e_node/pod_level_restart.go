package e2e_node

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/onsi/ginkgo/v2"
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a pod keeps its pod-level allocation across two kubelet restarts:", suite.Proof("pod-level-restart"), suite.Since(36), func() {
	keepsAllocation := func(options node.Kubelet, stateFile string) {
		n := suite.Node()
		options.TopologyPolicy = "single-numa-node"
		options.Config = map[string]any{"topologyManagerScope": "pod", "featureGates": map[string]bool{"PodLevelResourceManagers": true}}
		n.StartKubelet(options)
		pod := n.RunPod("pinned", node.InitContainer("prepare"), node.Tweak(func(pod *v1.Pod) {
			budget := v1.ResourceList(node.ExclusiveCPUs(1))
			pod.Spec.Resources = &v1.ResourceRequirements{Requests: budget, Limits: budget}
		}))
		before := pod.Main().View()
		for range 2 {
			n.KillKubelet()
			n.LaunchKubelet(options)
			suite.Symptom(n.KubeletStarts())
			n.Settle()
			suite.Symptom(pod.Failure())
			suite.Symptom(pod.Main().Undisturbed(before))
			now := pod.Main().View().CPUs
			suite.SymptomIf(now != before.CPUs, "the pod moved from CPU %s to %s", before.CPUs, now)
		}
		state, err := os.ReadFile(filepath.Join(node.KubeletDir, stateFile))
		n.Must(err)
		suite.SymptomIf(!strings.Contains(string(state), "prepare"), "the init container would not be pinned if it ran again")
	}
	ginkgo.It("its CPU", func() { keepsAllocation(node.Kubelet{ExclusiveCPUs: 1}, "cpu_manager_state") })
	ginkgo.It("its memory", func() { keepsAllocation(node.Kubelet{MemoryPolicy: "Static"}, "memory_manager_state") })
})
