package e2e_node

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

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

var _ = ginkgo.It("a successor on the same socket serves though it is busy when the old instance ends", suite.Guard, suite.Since(37), func() {
	const busyFor = 12 * time.Second // longer than the kubelet waits before it tries the next instance
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	old := serveOnFixedSocket(n, 1)
	n.Must(registerFixedSocket())
	n.Until("the node to offer the device", func() bool { return n.Allocatable(gpu) == 1 })

	var busy atomic.Bool
	serveAt(n, fixedSocket, fixedSocketPlugin{count: 1, options: func(context.Context) error {
		if !busy.Load() {
			return nil
		}
		time.Sleep(busyFor)
		return errors.New("stock asks only once")
	}})
	_ = registerFixedSocket() // stock refuses it, but then reaches it in the old one's place
	busy.Store(true)
	old.Stop()
	n.Settle()
	suite.SymptomIf(!comesTrue(n.CreatePod("trainer", node.Devices(gpu, 1)).Main().Running), "the pod did not start")
})

var _ = ginkgo.It("a successor on the same socket that has come to fail gives way to the next", suite.Guard, suite.Since(37), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	old := serveOnFixedSocket(n, 1)
	n.Must(registerFixedSocket())
	n.Until("the node to offer the device", func() bool { return n.Allocatable(gpu) == 1 })

	var broken atomic.Bool
	serveAt(n, fixedSocket, fixedSocketPlugin{options: func(context.Context) error {
		if broken.Load() {
			return errors.New("the driver is gone")
		}
		return nil
	}})
	_ = registerFixedSocket() // stock refuses both successors, but then reaches the last
	broken.Store(true)
	serveOnFixedSocket(n, 1)
	_ = registerFixedSocket()
	old.Stop()
	n.Settle()
	suite.SymptomIf(!comesTrue(n.CreatePod("trainer", node.Devices(gpu, 1)).Main().Running), "the pod did not start")
})

var _ = ginkgo.It("a successor on the same socket serves though the old instance hangs in its registration", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	registerSlowly(n, 1)

	var asked atomic.Bool
	serveAt(n, fixedSocket, fixedSocketPlugin{count: 2, options: func(context.Context) error {
		if asked.Swap(true) {
			return errors.New("stock asks only once")
		}
		return nil
	}})
	suite.Symptom(registerFixedSocket())
	n.Settle()
	suite.SymptomIf(len(n.AllocatableResources().GetDevices()) != 2, "the successor's devices are not on offer")
})

var _ = ginkgo.Describe("of instances on one socket, the first to answer serves", suite.Guard, suite.Since(37), func() {
	var n *node.Node
	ginkgo.BeforeEach(func() {
		n = suite.Node()
		n.StartKubelet(node.Kubelet{})
	})
	offers := func(count int) bool { return len(n.AllocatableResources().GetDevices()) == count }

	ginkgo.It("when the old one answers late, and ends", func() {
		answer, stop := registerSlowly(n, 1)
		serveOnFixedSocket(n, 2)
		n.Must(registerFixedSocket())
		n.Until("the successor's devices", func() bool { return offers(2) })
		answer()
		n.Settle()
		stop()
		suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 2)).Starts())
	})

	ginkgo.It("when a faulty successor answers late", func() {
		answerOld, _ := registerSlowly(n, 1)
		answerSuccessor, _ := registerSlowly(n, 0)
		answerOld()
		n.Until("the old instance's device", func() bool { return offers(1) })
		answerSuccessor()
		n.Settle()
		suite.SymptomIf(!offers(1), "the serving plugin's device is no longer on offer")
	})
})

// registerSlowly starts an instance on the fixed socket that holds the kubelet's first call until answer is called.
func registerSlowly(n *node.Node, count int) (answer, stop func()) {
	var asked atomic.Bool
	open, judged := make(chan struct{}), make(chan struct{})
	server := serveAt(n, fixedSocket, fixedSocketPlugin{count: count, options: func(ctx context.Context) error {
		asked.Store(true)
		select {
		case <-open:
		case <-ctx.Done():
		}
		return ctx.Err()
	}})
	go func() {
		defer close(judged)
		_ = registerFixedSocket() // it may be refused
	}()
	n.Until("the kubelet's call", asked.Load)
	return func() { close(open); <-judged }, server.Stop
}
