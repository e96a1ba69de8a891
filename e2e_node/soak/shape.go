package soak

import (
	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/node"
)

// What the node has to give.
const (
	resource      = "kubequilt.invalid/gpu"
	deviceCount   = 6
	exclusiveCPUs = 1
)

const (
	initContainer  = "init"
	extraContainer = "extra"
)

// shape is what a pod asks for.
type shape struct {
	name string
	// The devices of each container. Only the main one exists without any.
	init, main, extra int
	cpus              int // exclusive, of the main container, which is then the only one
}

var (
	shapes = []shape{
		{name: "shared"},
		{name: "device", main: 1},
		{name: "two-devices", main: 2},
		{name: "two-containers", main: 1, extra: 1},
		{name: "init", init: 1, main: 1},
		{name: "wide-init", init: 2, main: 1},
		{name: "pinned", cpus: 1},
		{name: "pinned-device", main: 1, cpus: 1},
	}
	everything = shape{name: "everything", main: deviceCount, cpus: exclusiveCPUs}
)

// devices is what the pod holds in all: its containers reuse the init container's.
func (s shape) devices() int { return max(s.init, s.main+s.extra) }

func (s shape) options() []node.PodOption {
	// A container that has only just started has no handler yet, and as PID 1 it
	// then ignores SIGTERM. It lasts until the grace period ends.
	options := []node.PodOption{node.Tweak(func(pod *v1.Pod) { pod.Spec.TerminationGracePeriodSeconds = new(int64(5)) })}
	if s.main > 0 {
		options = append(options, node.Devices(resource, s.main))
	}
	if s.cpus > 0 {
		options = append(options, node.ExclusiveCPUs(s.cpus))
	}
	if s.init > 0 {
		options = append(options, node.InitContainer(initContainer, node.Devices(resource, s.init)))
	}
	if s.extra > 0 {
		options = append(options, node.ExtraContainer(extraContainer, node.Devices(resource, s.extra)))
	}
	return options
}
