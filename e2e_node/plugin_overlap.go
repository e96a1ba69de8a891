package e2e_node

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.It("the end of a plugin's old instance leaves the new one's devices on offer", suite.Proof("plugin-overlap"), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	old := n.StartPlugin(gpu, deviceplugin.Devices(1))
	successor := n.StartPlugin(gpu, deviceplugin.Devices(2))
	successor.HoldBack() // like a vendor's plugin, it registers again only with a new kubelet

	old.Kill()
	keepsOffering(n, 2)
	suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 2)).Starts())
})

// From 1.37 the old instance serves while both are on one socket: see plugin-same-socket.
var _ = ginkgo.It("the newest live instance of a plugin serves, whichever ends first on one socket", suite.Proof("plugin-overlap"), suite.Until(36), func() {
	n := suite.Node()
	start := func(count int) (stop func()) {
		server := serveOnFixedSocket(n, count)
		n.Must(registerFixedSocket())
		n.Until(fmt.Sprint("the node to offer ", count), func() bool { return n.Allocatable(gpu) == count })
		return server.Stop
	}
	n.StartKubelet(node.Kubelet{})
	stopFirst, stopSecond, stopThird := start(1), start(2), start(3)

	ginkgo.By("ending the newest")
	stopThird()
	n.Until("the node to notice", func() bool { return n.Allocatable(gpu) != 3 })
	keepsOffering(n, 2)

	ginkgo.By("ending the oldest")
	stopFirst()
	keepsOffering(n, 2)
	suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 2)).Starts())

	ginkgo.By("ending the last")
	stopSecond()
	suite.SymptomIf(!comesTrue(func() bool { return n.Allocatable(gpu) == 0 }), "the node offers the devices of a plugin that has ended")
})

var _ = ginkgo.It("the plugin watcher's deregistration of an old instance spares a successor that has restarted", suite.Proof("plugin-overlap"), func() {
	n := suite.Node()
	start := func(socketName string, count int) (stop func()) {
		stop = serveWatched(n, socketName, fixedSocketPlugin{count: count})
		n.Until(fmt.Sprint("the node to offer ", count), func() bool { return n.Allocatable(gpu) == count })
		return stop
	}
	n.StartKubelet(node.Kubelet{})
	stopOld := start("old.sock", 1)
	start("new.sock", 2)()
	start("new.sock", 3)

	stopOld()
	keepsOffering(n, 3)
})

var _ = ginkgo.It("a faulty instance that restarts under the plugin watcher spares the one that serves", suite.Guard, suite.Since(27), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	serveWatched(n, "old.sock", fixedSocketPlugin{count: 1})
	n.Until("the node to offer the device", func() bool { return n.Allocatable(gpu) == 1 })

	faulty := fixedSocketPlugin{options: func(context.Context) error { return errors.New("not ready") }}
	serveWatched(n, "new.sock", faulty)()
	serveWatched(n, "new.sock", faulty)
	suite.Symptom(n.CreatePod("trainer", node.Devices(gpu, 1)).Starts())
})

// From 1.37 stock itself goes back to the old instance, and hangs.
var _ = ginkgo.It("an old instance that hangs keeps no plain pod from starting when its successor ends", suite.Guard, suite.Since(27), suite.Until(36), func() {
	n := suite.Node()
	n.StartKubelet(node.Kubelet{})
	hang := n.StartPlugin(gpu, deviceplugin.Devices(1)).Block(deviceplugin.Allocate)
	defer hang.Release()
	n.StartPlugin(gpu, deviceplugin.Devices(2)).Kill()
	n.Until("the node to notice", func() bool { return n.Allocatable(gpu) != 2 })

	pod := n.CreatePod("trainer", node.Devices(gpu, 1))
	n.Until("a call or a verdict", func() bool { return hang.Reached() || len(pod.Events()) > 0 })
	suite.SymptomIf(!comesTrue(n.CreatePod("plain").Main().Running), "a pod that needs no device does not start")
})

func keepsOffering(n *node.Node, count int) {
	suite.Watch(node.Scaled(5*time.Second), func() {
		offered := n.Allocatable(gpu)
		suite.SymptomIf(offered != count, "the node offers %d of the live instance's %d devices", offered, count)
	})
}
