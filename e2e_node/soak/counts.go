package soak

import (
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
)

func (s *state) protectedInstances() []string {
	var instances []string
	for _, h := range s.holders() {
		if h.protected != "" {
			instances = append(instances, h.protected)
		}
	}
	return instances
}

// countHolders adds the last look of a step. Those of the earlier instances that still run are survivors.
func (s *state) countHolders(counts *contract.SoakCounts, earlier []string) {
	for _, h := range s.holders() {
		if !h.running {
			continue
		}
		if len(h.now.devices) > 0 {
			counts.DeviceHolders++
		}
		if h.pod.pinned() {
			counts.CPUHolders++
		}
		if slices.Contains(earlier, h.now.instance) {
			counts.Survivors++
		}
	}
}

// count adds a pod at which there will be no more looks.
func (p *pod) count(counts *contract.SoakCounts) {
	if p.hasWaited {
		counts.PodsWaited++
	}
	if p.hasRun {
		counts.PodsRan++
	} else if p.writtenOff {
		counts.PodsRejected++
	}
}
