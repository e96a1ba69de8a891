package e2e_node

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

var _ = ginkgo.Describe("a kubelet that starts on an unreadable device checkpoint", suite.Proof("device-checkpoint-unreadable"), func() {
	var n *node.Node
	var plugin *deviceplugin.Plugin
	ginkgo.BeforeEach(func() {
		n = suite.Node()
		n.StartKubelet(node.Kubelet{})
		plugin = n.StartPlugin(gpu, deviceplugin.Devices(4))
	})

	ginkgo.It("keeps the file and the running pods, and starts no new pod without its device", func() {
		trainer := n.RunPod("trainer", node.InitContainer("warm-up", node.Devices(gpu, 1)), node.Devices(gpu, 1))
		before := trainer.Main().View()
		restartAndCreate := func(name string) {
			n.RestartKubelet()
			n.Settle()
			heldBackWithoutPlugin(n, n.CreatePod(name, node.Devices(gpu, 1)), "")
			suite.Symptom(trainer.Failure())
			suite.Symptom(trainer.Main().Undisturbed(before))
		}

		ginkgo.By("cutting the checkpoint short, and creating a pod before the plugin is back")
		plugin.HoldBack()
		truncated := n.RewriteDeviceCheckpoint(func(whole []byte) ([]byte, error) { return whole[:len(whole)/2], nil })
		restartAndCreate("early")

		ginkgo.By("restarting again, on a good checkpoint that knows only another plugin")
		n.AwaitCheckpointed(n.StartPlugin(nic, deviceplugin.Devices(1)), truncated)
		restartAndCreate("still-early")

		ginkgo.By("letting the plugin register")
		plugin.Release()
		n.AwaitCheckpointed(plugin, truncated)
		startsWithOneDevice(n.CreatePod("late", node.Devices(gpu, 1)))
		suite.Symptom(trainer.Main().Undisturbed(before))

		paths, err := filepath.Glob(filepath.Join(node.DevicePluginDir, "*", "*"))
		n.Must(err)
		suite.SymptomIf(!slices.ContainsFunc(paths, func(path string) bool {
			content, err := os.ReadFile(path)
			return err == nil && bytes.Equal(content, truncated)
		}), "the unreadable checkpoint was not kept; the subdirectories hold %v", paths)
	})

	ginkgo.It("after a reboot starts a pod only when it can have a device", func() {
		trainer := n.RunPod("trainer", node.Devices(gpu, 1))
		instance := trainer.Main().View().Instance

		empty := n.RewriteDeviceCheckpoint(func([]byte) ([]byte, error) { return nil, nil })
		rebootWithout(n, plugin)
		rejected := heldBackWithoutPlugin(n, trainer, instance)
		suite.SymptomIf(rejected, "a pod that was on the node before was rejected")

		ginkgo.By("letting the plugin register")
		plugin.Release()
		n.AwaitCheckpointed(plugin, empty)
		trainer.Annotate("example.com/sync", "now")
		startsWithOneDevice(trainer)
	})
})

var _ = ginkgo.It("an unreadable device checkpoint holds up no pod that needs no plugin", suite.Guard, func() {
	n := suite.Node()
	sparesPodsWithoutPlugin(n, func() { n.RewriteDeviceCheckpoint(func([]byte) ([]byte, error) { return nil, nil }) })
})
