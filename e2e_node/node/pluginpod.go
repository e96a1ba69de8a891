package node

import (
	"encoding/json"
	"os"
	"os/signal"
	"syscall"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
)

// A Machine steers its plugin with files, in a directory that a power cut empties.
const (
	pluginControlDir = "/run/kubequilt-plugin"
	blockFile        = pluginControlDir + "/block"
	armedFile        = pluginControlDir + "/armed"
	blockedFile      = pluginControlDir + "/blocked"
)

// RunPlugin runs the machine's one device plugin as a pod, and waits until the node offers its devices.
func (m *Machine) RunPlugin(resource string, devices []deviceplugin.Device) {
	list, err := json.Marshal(devices)
	m.Must(err)
	m.CreatePod("device-plugin", Tweak(func(pod *v1.Pod) {
		main := &pod.Spec.Containers[0]
		main.Command, main.Args = []string{binDir + "/suite"}, []string{GuestPlugin, resource, string(list)}
		for name, path := range map[string]string{"programs": binDir, "sockets": DevicePluginDir, "steering": pluginControlDir} {
			source := &v1.HostPathVolumeSource{Path: path, Type: new(v1.HostPathDirectoryOrCreate)}
			pod.Spec.Volumes = append(pod.Spec.Volumes, v1.Volume{Name: name, VolumeSource: v1.VolumeSource{HostPath: source}})
			main.VolumeMounts = append(main.VolumeMounts, v1.VolumeMount{Name: name, MountPath: path})
		}
	}))
	m.Until("the devices of "+resource, func() bool { return m.Allocatable(resource) == len(devices) })
}

// BlockSecondAllocation calls create, and returns once the plugin has answered
// one Allocate and holds the next. It holds it until the power is cut.
func (m *Machine) BlockSecondAllocation(create func()) {
	exists := func(path string) func() bool {
		return func() bool { return m.Shell(`[ ! -e "$1" ] || echo yes`, path) != "" }
	}
	m.Must(m.guest.WriteFile(blockFile, ""))
	m.Until("the plugin to be ready to block", exists(armedFile))
	create()
	m.Until("the kubelet's second Allocate", exists(blockedFile))
}

// ServePlugin is the program of RunPlugin's pod. It returns on SIGTERM.
func ServePlugin(resource, list string) error {
	var devices []deviceplugin.Device
	if err := json.Unmarshal([]byte(list), &devices); err != nil {
		return err
	}
	terminate := make(chan os.Signal, 1)
	signal.Notify(terminate, syscall.SIGTERM)
	plugin := deviceplugin.New(DevicePluginDir, resource, devices)
	plugin.Start()
	var second *deviceplugin.Gate
	for {
		var err error
		if os.Remove(blockFile) == nil {
			plugin.Block(deviceplugin.Allocate).Release()
			second = plugin.Block(deviceplugin.Allocate)
			err = os.WriteFile(armedFile, nil, 0o644)
		} else if second != nil && second.Reached() {
			err = os.WriteFile(blockedFile, nil, 0o644)
		}
		if err != nil {
			return err
		}
		select {
		case <-terminate:
			return nil
		case <-time.After(time.Second):
		}
	}
}
