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
		p.sandboxLeft = p.sandboxLeft || s.model.StopsFail && p.ending != "" && p.started()
		if p.answer == answerDue {
			p.answer = s.renewal(p)
		}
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

// renewal returns what has become of an answer that was due.
func (s *state) renewal(p *pod) answer {
	switch {
	case s.model.RolledBack:
		return answerUnasked
	case p.admissible && s.anySupply(p, func(supply *plan.Supply) bool { return supply.Away || supply.JustKilled || supply.Flaky }):
		return answerMissed
	case p.up():
		return answerFresh
	}
	return answerDue
}

// soften takes the fault out of a step if the series does not carry its cure.
// A kubelet that claims no fix at all gets every fault: that is how stock is shown red.
func (s *state) soften(step plan.Step) plan.Step {
	fix := cureFor(step, s.model.Target.Minor)
	if fix == "" || len(s.fixes) == 0 || s.claims(fix) {
		return step
	}
	log.Printf("the step's fault is left out: the kubelet lacks %s", fix)
	s.excused["a fault was left out for want of "+fix]++
	if step.Kind.Reboots() {
		return plan.Step{Kind: plan.Reboot, HoldBack: step.HoldBack, Pause: step.Pause}
	}
	return plan.Step{Pause: step.Pause}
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
		p.sandboxLeft = p.sandboxLeft && s.model.StopsFail
		if p.up() {
			p.overbooks, p.interrupted, p.unpinned, p.mishaps = false, false, false, 0
		}
	}
	s.grantExcuses()
	return retired
}
