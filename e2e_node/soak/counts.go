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
		if h.devices > 0 {
			counts.DeviceHolders++
		}
		if h.pod.shape.cpus > 0 {
			counts.CPUHolders++
		}
		if slices.Contains(earlier, h.now.instance) {
			counts.Survivors++
		}
	}
}

func (s *state) countPods(counts *contract.SoakCounts) {
	counts.PodsCreated = len(s.pods)
	for _, p := range s.pods {
		if p.ran() {
			counts.PodsRan++
		} else if p.excused && p.ending != "" {
			counts.PodsRejected++
		}
	}
}
