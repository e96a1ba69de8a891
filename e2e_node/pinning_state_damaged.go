package e2e_node

import (
	"bytes"
	"errors"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("damaged CPU and memory state is made anew after a reboot, and not under a running pod", suite.Proof("pinning-state-damaged"), func() {
	n := suite.Node()
	options := node.Kubelet{ExclusiveCPUs: 1, MemoryPolicy: "Static"}
	n.StartKubelet(options)
	pod := n.RunPod("pinned", node.ExclusiveCPUs(1))
	before := pod.Main().View()

	n.KillKubelet()
	cpuKept := damage(n, "cpu_manager_state", firstHalf)
	memoryKept := damage(n, "memory_manager_state", func(data []byte) []byte { // still JSON, with a wrong checksum
		return bytes.ReplaceAll(data, []byte("134217728"), []byte("134217729"))
	})
	n.LaunchKubelet(options)
	suite.SymptomIf(n.KubeletStarts() == nil, "the kubelet started without the state of a running pod")
	suite.Symptom(pod.Main().Undisturbed(before))

	n.PowerCycle()
	n.LaunchKubelet(options)
	suite.Symptom(n.KubeletStarts())
	suite.Symptom(pod.Starts())
	suite.SymptomIf(cpusOf(pod).Size() != 1, "the pod has cpuset %s", cpusOf(pod))
	suite.Symptom(errors.Join(cpuKept(), memoryKept()))

	ginkgo.By("damaging each file in the other way")
	n.PowerCycle()
	cpuKept = damage(n, "cpu_manager_state", func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("main"), []byte("mein")) })
	memoryKept = damage(n, "memory_manager_state", zeroed)
	n.LaunchKubelet(options)
	suite.Symptom(n.KubeletStarts())
	suite.Symptom(pod.Starts())
	suite.Symptom(errors.Join(cpuKept(), memoryKept()))
})
