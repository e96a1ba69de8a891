package e2e_node

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a kubelet restarts with every CPU assigned or strictly reserved", suite.Proof("cpu-empty-pool-restart"), suite.Since(32), func() {
	n := suite.Node()
	strict := node.Kubelet{
		ExclusiveCPUs:    1,
		CPUPolicyOptions: map[string]string{"strict-cpu-reservation": "true"},
		Flags:            []string{"--feature-gates=CPUManagerPolicyAlphaOptions=true"}, // for 1.32
	}
	n.StartKubelet(strict)
	pod := n.RunPod("pinned", node.ExclusiveCPUs(1))
	before := pod.Main().View()

	n.KillKubelet()
	n.LaunchKubelet(strict)
	suite.Symptom(n.KubeletStarts())
	n.Settle()
	suite.Symptom(pod.Failure())
	suite.Symptom(pod.Main().Undisturbed(before))
})
