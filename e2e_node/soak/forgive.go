package soak

import (
	"log"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// grantExcuses gives each pod the excuses that cover it now.
func (s *state) grantExcuses() {
	for _, p := range s.pods {
		if p.fate == wanted {
			p.admissible = p.admissible || s.model.CheckpointLost || !slices.ContainsFunc(plan.Plugins, func(resource string) bool {
				return p.shape.Needs(resource) > 0 && s.model.Supplies[resource].KnownAway
			})
		}
		p.exposed = p.exposed || s.stockMetLoss && p.shape.NeedsDevices()
		p.forgotten = p.forgotten || p.exposed
	}
	for _, p := range s.pods {
		p.excuses = slices.DeleteFunc(p.excuses, func(e *excuse) bool { return e.allows&lingering == 0 })
		for _, e := range excuses {
			if !slices.Contains(p.excuses, e) && e.covers(s, p) {
				p.excuses = append(p.excuses, e)
			}
		}
	}
}

// excuse reports whether the pod may show a symptom that it does show.
func (s *state) excuse(p *pod, seen symptom) bool {
	i := slices.IndexFunc(p.excuses, func(e *excuse) bool {
		return e.allows&seen != 0 && (seen != ends || p.ending == "" || e.ending == nil || e.ending.MatchString(p.ending))
	})
	if i < 0 {
		return false
	}
	if e := p.excuses[i]; !slices.Contains(p.usedExcuses, e) {
		log.Printf("pod %s is excused: %s; it is %s %s", p.name, e.name, p.status, p.ending)
		p.usedExcuses = append(p.usedExcuses, e)
		s.excused[e.name]++
	}
	return true
}

// forgive takes what has happened with an excuse as the new normal.
func (s *state) forgive() {
	s.grantExcuses()
	for _, p := range s.pods {
		if p.fate == wanted && p.ending != "" && !p.writtenOff {
			p.writtenOff = s.excuse(p, ends)
		}
		for _, c := range p.containers {
			if p.alive() && c.disturbance() != "" && s.excuse(p, ends) {
				c.protected = ""
			}
			if c.first.instance == "" || !c.now.sameDevices(c.first) && s.excuse(p, losesHold) {
				c.first = c.now
			}
		}
	}
}

// settle records that the node has caught up, and returns the pods that need no more looks.
func (s *state) settle() (retired []*pod) {
	if !s.model.Settle() {
		return nil
	}
	s.stockRanLately = s.model.RolledBack
	s.stockMetLoss = s.stockMetLoss && s.model.CheckpointLost
	// A pod stays for one more round, in case the kubelet starts it late.
	s.pods = slices.DeleteFunc(s.pods, func(p *pod) bool {
		if p.gone {
			retired = append(retired, p)
		}
		return p.gone
	})
	for _, p := range s.pods {
		p.excuses, p.gone = nil, p.fate != wanted && !s.model.StopsFail
		if p.up() {
			p.overbooks, p.interrupted = false, false
		}
	}
	s.grantExcuses()
	return retired
}
