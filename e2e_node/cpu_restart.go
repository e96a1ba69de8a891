package e2e_node

import (
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("a container keeps its exclusive CPUs across restarts, until its pod is gone", suite.Proof("cpu-restart"), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{ExclusiveCPUs: 1})
	pod := n.RunPod("pinned", node.ExclusiveCPUs(1))
	exclusive := pod.Main().View().CPUs

	// The first exit is seen by the CPU manager's reconcile loop, if that is
	// quicker than the restart. The second also has the kubelet remove the first
	// instance, which always runs the stop hook.
	for range 2 {
		ginkgo.By("restarting the container")
		pod.Main().Restart()
		suite.Watch(time.Second, func() {
			now := pod.Main().View().CPUs
			suite.SymptomIf(now != exclusive, "cpuset went from %s to %s", exclusive, now)
		})
	}

	ginkgo.By("giving the node's only exclusive CPU to the next pod")
	pod.Remove()
	next := n.CreatePod("next", node.ExclusiveCPUs(1))
	suite.Symptom(next.Starts())
	got := next.Main().View().CPUs
	suite.SymptomIf(got != exclusive, "the next pod got cpuset %s, not the freed %s", got, exclusive)
})
