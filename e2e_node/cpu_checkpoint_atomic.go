package e2e_node

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a kubelet killed after the first write of a CPU allocation starts again", suite.Proof("cpu-checkpoint-atomic"), func() {
	n := suite.Node()
	static := node.Kubelet{ExclusiveCPUs: 1}
	n.StartKubelet(static)
	n.RunPod("shared") // the writes of the kubelet's start are over by then

	pod := n.KillAfterOneWrite("cpu_manager_state", func() *node.Pod { return n.CreatePod("pinned", node.ExclusiveCPUs(1)) })
	n.LaunchKubelet(static)
	suite.Symptom(n.KubeletStarts())
	suite.Symptom(pod.Starts())
	suite.SymptomIf(cpusOf(pod).Size() != 1, "the pod has cpuset %s", cpusOf(pod))
})
