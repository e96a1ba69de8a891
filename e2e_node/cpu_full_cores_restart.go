package e2e_node

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a pod on the last whole core survives a kubelet restart under full-pcpus-only",
	suite.Proof("cpu-full-cores-restart"), suite.Since(23), func() {
		n := suite.Node()
		core := n.ThreadsPerCore()
		n.StartKubelet(node.Kubelet{ExclusiveCPUs: core, CPUPolicyOptions: map[string]string{"full-pcpus-only": "true"}})
		pod := n.RunPod("pinned", node.ExclusiveCPUs(core))
		before := pod.Main().View()

		n.RestartKubelet()
		n.Settle()
		suite.Symptom(pod.Failure())
		suite.Symptom(pod.Main().Undisturbed(before))
	})
