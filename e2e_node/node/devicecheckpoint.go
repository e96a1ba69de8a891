package node

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
)

const deviceCheckpoint = DevicePluginDir + "/kubelet_internal_checkpoint"

// RewriteDeviceCheckpoint kills the kubelet, and replaces its device checkpoint
// with what rewrite makes of it. It returns the new content.
func (n *Node) RewriteDeviceCheckpoint(rewrite func([]byte) ([]byte, error)) []byte {
	n.KillKubelet()
	content, err := os.ReadFile(deviceCheckpoint)
	n.Must(err)
	content, err = rewrite(content)
	n.Must(err)
	n.Must(os.WriteFile(deviceCheckpoint, content, 0o600))
	return content
}

// DeleteDeviceCheckpoint kills the kubelet, and deletes its device checkpoint.
func (n *Node) DeleteDeviceCheckpoint() {
	n.KillKubelet()
	n.Must(os.Remove(deviceCheckpoint))
}

// DeleteDeviceState kills the kubelet, and deletes all but the sockets in DevicePluginDir.
func (n *Node) DeleteDeviceState() {
	n.KillKubelet()
	entries, err := os.ReadDir(DevicePluginDir)
	n.Must(err)
	for _, entry := range entries {
		if entry.Type() != os.ModeSocket {
			n.Must(os.RemoveAll(filepath.Join(DevicePluginDir, entry.Name())))
		}
	}
}

// AwaitCheckpointed is like AwaitPlugin, for a kubelet that started from the checkpoint in planted. The Node may
// have offered the devices all along, so it also waits until the kubelet has written them to a checkpoint of its
// own.
func (n *Node) AwaitCheckpointed(plugin *deviceplugin.Plugin, planted []byte) {
	n.Await("the devices of "+plugin.Resource()+" to be checkpointed", func() error {
		content, err := os.ReadFile(deviceCheckpoint)
		if err != nil {
			return err
		}
		if bytes.Equal(content, planted) {
			return errors.New("the kubelet has written no checkpoint")
		}
		var checkpoint struct {
			Data struct{ RegisteredDevices map[string][]string }
		}
		if err := json.Unmarshal(content, &checkpoint); err != nil {
			return err
		}
		if len(checkpoint.Data.RegisteredDevices[plugin.Resource()]) == 0 {
			return errors.New("the checkpoint lists none")
		}
		return nil
	})
	n.AwaitPlugin(plugin)
}
