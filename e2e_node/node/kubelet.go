package node

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	v1 "k8s.io/api/core/v1"
)

// StartKubelet starts the kubelet and waits until it is ready.
func (n *Node) StartKubelet(options Kubelet) {
	n.LaunchKubelet(options)
	n.Must(n.KubeletStarts())
}

// LaunchKubelet starts the kubelet without waiting for it.
func (n *Node) LaunchKubelet(options Kubelet) {
	n.Must(n.Isolated())
	if n.kubelet.alive() {
		n.fail(errors.New("the kubelet is running already"))
	}
	cpus, err := cpusToGiveAway(sysfs)
	n.Must(err)
	data, err := n.kubeletConfig(options, cpus)
	n.Must(err)
	n.Must(os.WriteFile(kubeletConfigFile, data, 0o644))
	n.kubeletOptions = options
	n.kubelet, err = startProgram("kubelet", n.installed.program, nil, options.flags(n.installed.minor)...)
	n.Must(err)
}

// KubeletStarts waits until the kubelet is ready, or returns why it ended.
func (n *Node) KubeletStarts() error {
	n.Await("the kubelet to be ready", func() error {
		if n.KubeletCrash() != nil {
			return nil
		}
		// After a restart, the Node's status is still from the previous kubelet. This socket
		// is served once the runtime is up and the managers have their state.
		if err := n.probe("unix", DevicePluginDir+"/kubelet.sock"); err != nil {
			return err
		}
		if err := n.probe("unix", podResourcesSocket); err != nil {
			return err
		}
		for _, condition := range n.Status().Conditions {
			if condition.Type == v1.NodeReady && condition.Status == v1.ConditionTrue {
				return nil
			} else if condition.Type == v1.NodeReady {
				return fmt.Errorf("the node is not ready: %s", condition.Message)
			}
		}
		return errors.New("the node has no status")
	})
	return n.KubeletCrash()
}

// StopKubelet ends the kubelet with SIGTERM. Containers keep running.
func (n *Node) StopKubelet() { n.kubelet.stop(syscall.SIGTERM) }

// KillKubelet ends the kubelet with SIGKILL. Containers keep running.
func (n *Node) KillKubelet() { n.kubelet.stop(syscall.SIGKILL) }

// RestartKubelet kills the kubelet if it runs, and starts it as it was set up.
func (n *Node) RestartKubelet() {
	n.KillKubelet()
	n.StartKubelet(n.kubeletOptions)
}

// KubeletAlive reports whether a kubelet is running.
func (n *Node) KubeletAlive() bool { return n.kubelet.alive() }

// KubeletCrash says why the kubelet ended, such as "kubelet panicked: …", if it
// did so by itself.
func (n *Node) KubeletCrash() error { return n.kubelet.crash() }

// KubeletPanic is like KubeletCrash, but also reports a panic that the kubelet survived. Old kubelets keep
// running without the goroutine that panicked, such as a pod's worker.
func (n *Node) KubeletPanic() error {
	if err := n.KubeletCrash(); err != nil || n.kubelet == nil {
		return err
	}
	if match := survivedPanic.FindStringSubmatch(n.kubelet.log()); match != nil {
		return fmt.Errorf("kubelet panicked: %s", match[1])
	}
	return nil
}

// Settle waits until the kubelet has admitted, rejected or held back every pod
// created so far, and has reported it. A kubelet takes pods and sends events in
// order, so Settle runs one more plain pod and waits for the event of its start.
func (n *Node) Settle() {
	n.probes++
	probe := n.CreatePod(fmt.Sprintf("settle-%d", n.probes))
	n.Must(probe.Starts())
	n.Until("the events of pod "+probe.Name, func() bool {
		return slices.ContainsFunc(probe.Events(), func(e v1.Event) bool { return e.Reason == "Started" })
	})
	probe.Delete()
}
