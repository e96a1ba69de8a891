package e2e_node

import (
	"os"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a pod on the last whole core survives a kubelet restart under full-pcpus-only",
	suite.Proof("cpu-full-cores-restart"), suite.Since(23), func() {
		n := suite.Node()
		siblings, err := os.ReadFile("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list")
		n.Must(err)
		core, err := cpuset.Parse(strings.TrimSpace(string(siblings)))
		n.Must(err)
		if core.Size() != 1 {
			ginkgo.Skip("the node's one exclusive CPU is a whole core only with one thread per core")
		}
		n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1, CPUPolicyOptions: map[string]string{"full-pcpus-only": "true"}})
		pod := n.RunPod("pinned", node.ExclusiveCPUs(1))
		before := pod.Main().View()

		n.RestartKubelet()
		n.Settle()
		suite.Symptom(pod.Failure())
		suite.Symptom(pod.Main().Undisturbed(before))
	})
