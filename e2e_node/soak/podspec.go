package soak

import (
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// resourcePrefix turns a resource of the plan into the node's name for it.
const resourcePrefix = "kubequilt.invalid/"

// Containers that a pod may have besides the main one.
const (
	initContainer    = "init"
	sidecarContainer = "sidecar"
	extraContainer   = "extra"
)

// part is one container of a shape.
type part struct {
	name string
	asks map[string]int
}

// partsOf returns the main container, and then the others in the order of their start.
func partsOf(shape plan.Shape) []part {
	var parts []part
	add := func(name string, count int) {
		asks := map[string]int{}
		if shape.Resource != "" {
			asks[shape.Resource] = count * min(shape.Main, 1)
		}
		if count > 0 || name == node.MainContainer {
			parts = append(parts, part{name, asks})
		}
	}
	add(node.MainContainer, shape.Main)
	add(initContainer, shape.Init)
	add(sidecarContainer, shape.Sidecar)
	add(extraContainer, shape.Extra)
	if shape.Second != "" {
		parts[0].asks[shape.Second] = 1
	}
	return parts
}

// misplaced is a node selector that the node does not match.
var misplaced = node.Tweak(func(pod *v1.Pod) { pod.Spec.NodeSelector = map[string]string{resourcePrefix + "no-such-label": "true"} })

// The label that selective pods need of the Node.
const poolLabel, poolName = resourcePrefix + "pool", "soak"

var selective = node.Tweak(func(pod *v1.Pod) { pod.Spec.NodeSelector = map[string]string{poolLabel: poolName} })

func (p *player) podOptions(shape plan.Shape) []node.PodOption {
	// A container that has only just started has no handler yet, and as PID 1 it
	// then ignores SIGTERM. It lasts until the grace period ends.
	options := []node.PodOption{node.Tweak(func(pod *v1.Pod) { pod.Spec.TerminationGracePeriodSeconds = new(int64(5)) })}
	for _, part := range partsOf(shape) {
		var resources []node.Resources
		for name, count := range part.asks {
			resources = append(resources, node.Devices(resourcePrefix+name, count))
		}
		switch shape.CPU {
		case plan.Exclusive:
			resources = append(resources, node.ExclusiveCPUs(1))
		case plan.Fraction:
			resources = append(resources, node.Guaranteed(fmt.Sprintf("%dm", plan.FractionMilliCPU), "64Mi"))
		}
		switch part.name {
		case initContainer:
			options = append(options, node.InitContainer(part.name, resources...))
		case sidecarContainer:
			options = append(options, node.Sidecar(part.name, resources...))
		case extraContainer:
			options = append(options, node.ExtraContainer(part.name, resources...))
		default:
			for _, r := range resources {
				options = append(options, r)
			}
		}
	}
	if shape.Memory > 0 {
		options = append(options, p.memory(shape.Memory))
	}
	if shape.Critical {
		options = append(options, node.Critical())
	}
	if shape.Misplaced {
		options = append(options, misplaced)
	}
	if shape.Selective {
		options = append(options, selective)
	}
	return options
}

// memory asks for a percentage of the node's memory.
func (p *player) memory(percent int) node.Resources {
	mebibytes := int64(p.allocatableMemory>>20) * int64(percent) / 100
	return node.Resources{v1.ResourceMemory: *resource.NewQuantity(mebibytes<<20, resource.BinarySI)}
}
