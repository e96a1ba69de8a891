package e2e_node

import (
	"context"
	"fmt"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("instances of a plugin overlap on one socket, and end in either order", suite.Proof("plugin-same-socket"), func() {
	n := suite.Node()
	offers := func(count int) {
		n.Until(fmt.Sprint("the node to offer ", count), func() bool { return n.Allocatable(gpu) == count })
	}
	n.StartKubelet(node.Kubelet{})
	first := serveOnFixedSocket(n, 1)
	n.Must(registerFixedSocket())
	offers(1)

	ginkgo.By("ending the successor first")
	second := serveOnFixedSocket(n, 2)
	suite.Symptom(registerFixedSocket())
	early := n.CreatePod("early", node.Devices(gpu, 1))
	suite.Symptom(early.Starts())
	early.Remove()
	second.Stop()
	offers(1)

	ginkgo.By("ending the old instance first")
	third := serveOnFixedSocket(n, 3)
	suite.Symptom(registerFixedSocket())
	_ = registerFixedSocket() // a repeat is refused, and must change nothing
	first.Stop()
	offers(3)
	suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 3)).Starts())

	ginkgo.By("ending the last instance")
	third.Stop()
	offers(0)
	serveOnFixedSocket(n, 4)
	suite.Symptom(registerFixedSocket())
	offers(4)
})

var _ = ginkgo.It("a faulty successor on the same socket takes no allocations from the plugin that serves", suite.Guard, suite.Since(37), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	serveOnFixedSocket(n, 1)
	n.Must(registerFixedSocket())
	n.Until("the node to offer the device", func() bool { return n.Allocatable(gpu) == 1 })

	serveOnFixedSocket(n, 0)  // it finds no devices
	_ = registerFixedSocket() // stock refuses it
	n.Settle()
	suite.SymptomIf(len(n.AllocatableResources().GetDevices()) != 1, "the serving plugin's device is no longer on offer")
	suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 1)).Starts())
})

var _ = ginkgo.It("a successor on the same socket serves though the old instance hangs in its registration", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	asked := make(chan struct{}, 1)
	serveAt(n, fixedSocket, fixedSocketPlugin{count: 1, options: func(ctx context.Context) error {
		asked <- struct{}{}
		<-ctx.Done()
		return ctx.Err()
	}})
	go func() { _ = registerFixedSocket() }() // it is never answered
	n.Until("the kubelet's call", func() bool { return len(asked) > 0 })

	serveOnFixedSocket(n, 2)
	suite.Symptom(registerFixedSocket())
	n.Settle()
	suite.SymptomIf(len(n.AllocatableResources().GetDevices()) != 2, "the successor's devices are not on offer")
})
