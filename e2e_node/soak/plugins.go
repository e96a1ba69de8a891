package soak

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// devices returns the healthy devices of a resource, with IDs that no earlier renumbering gave.
func (p *player) devices(resource string) []deviceplugin.Device {
	devices := deviceplugin.Devices(plan.Capacity[resource], p.numaNode)
	for i := range devices {
		devices[i].ID = fmt.Sprintf("%s-%d.%d", resource, p.renumberings, i+1)
	}
	return devices
}

// upsetPlugin takes a step that can fail a call to the plugin.
func (p *player) upsetPlugin(s plan.Step) {
	switch s.Kind {
	case plan.ReplacePlugin:
		p.replacePlugin(s.Subject, s.NewEnds)
	case plan.FailAllocate:
		p.plugins[s.Subject].FailOnce(deviceplugin.Allocate, errors.New("busy"))
	default:
		p.plugins[s.Subject].Kill()
	}
	for _, pod := range p.state.pods {
		if pod.shape.Needs(s.Subject) > 0 && !pod.up() {
			pod.mishaps++
			// One that has run needs a call only if its devices were forgotten. If that fails, it gives up its CPU.
			pod.unpinned = pod.unpinned || pod.forgotten
		}
	}
}

// replacePlugin lets a second instance register on a socket of its own, and then ends one of the two.
func (p *player) replacePlugin(resource string, newEnds bool) {
	old := p.plugins[resource]
	p.node.Until("the plugin of "+resource+" to register", old.Registered)
	successor := p.node.NewPlugin(old.Resource(), old.Devices())
	successor.Imitate(old)
	successor.Start()
	p.node.Until("a second plugin of "+resource+" to register", successor.Registered)
	if newEnds {
		successor.Kill()
	} else {
		old.Kill()
		p.plugins[resource] = successor
	}
}

// mishapsAhead counts the earlier steps that can still fail a call for a new pod.
func (s *state) mishapsAhead(p *pod) (count int) {
	if s.anySupply(p, func(supply *plan.Supply) bool { return supply.Flaky }) {
		count++
	}
	if s.anySupply(p, func(supply *plan.Supply) bool { return supply.JustKilled }) {
		count++
	}
	return count
}

// anySupply reports whether the condition holds for a plugin that the pod needs.
func (s *state) anySupply(p *pod, condition func(*plan.Supply) bool) bool {
	return slices.ContainsFunc(plan.Plugins, func(resource string) bool {
		return p.shape.Needs(resource) > 0 && condition(s.model.Supplies[resource])
	})
}
