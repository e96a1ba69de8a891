package e2e_node

import (
	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("under full-pcpus-only a pod reuses its init container's last free core", suite.Proof("cpu-full-cores-reuse"), suite.Since(22), func() {
	n := suite.Node()
	core := n.ThreadsPerCore()
	n.StartKubelet(node.Kubelet{ExclusiveCPUs: core, CPUPolicyOptions: map[string]string{"full-pcpus-only": "true"}})
	pod := n.CreatePod("pinned", node.InitContainer("prepare", node.ExclusiveCPUs(core)), node.ExclusiveCPUs(core))
	suite.Symptom(pod.Starts())
	suite.SymptomIf(cpusOf(pod).Size() != core, "the pod has cpuset %s", cpusOf(pod))
})
