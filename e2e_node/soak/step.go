// Package soak plays a seeded random sequence of steps on the node, and checks
// invariants after each. docs/node.md describes both.
package soak

import (
	"fmt"
	"strings"
	"time"
)

// kind is what a step does.
type kind string

const (
	createPod      kind = "create-pod"
	deletePod      kind = "delete-pod"
	forceDeletePod kind = "force-delete-pod"
	crashContainer kind = "crash-container"
	killKubelet    kind = "kill-kubelet"
	startKubelet   kind = "start-kubelet"
	restartKubelet kind = "restart-kubelet"
	startEarly     kind = "start-kubelet-before-runtime"
	stopRuntime    kind = "stop-runtime"
	startRuntime   kind = "start-runtime"
	reboot         kind = "reboot"
	killPlugin     kind = "kill-plugin"
	startPlugin    kind = "start-plugin"
	delayPlugin    kind = "delay-plugin"
	sickenDevices  kind = "sicken-devices"
	healDevices    kind = "heal-devices"
	rest           kind = "rest"
)

// startsKubelet reports whether a new kubelet runs after such a step.
func (k kind) startsKubelet() bool {
	return k == startKubelet || k == restartKubelet || k == startEarly || k == reboot
}

// step is one action, and how long the node is left alone after it.
type step struct {
	kind     kind
	pod      string
	shape    shape         // of a new pod
	device   string        // the one to sicken; all if empty
	delay    time.Duration // of the plugin's registrations from now on
	holdBack bool          // the plugin does not register with the new kubelet

	// settles waits until the node has caught up. Otherwise the next step comes
	// after pause, into whatever the kubelet is doing.
	settles bool
	pause   time.Duration
}

func (s step) String() string {
	words := []string{string(s.kind)}
	switch {
	case s.pod != "":
		words = append(words, s.pod)
	case s.kind == sickenDevices && s.device == "":
		words = append(words, "all")
	case s.kind == sickenDevices:
		words = append(words, s.device)
	case s.kind == delayPlugin:
		words = append(words, "by", s.delay.String())
	case s.holdBack:
		words = append(words, "with the plugin held back")
	}
	text := strings.Join(words, " ")
	if !s.settles {
		text += fmt.Sprintf(", and go on after %v", s.pause)
	}
	return text
}
