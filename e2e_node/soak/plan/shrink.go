package plan

import "slices"

// Trial plays steps on a fresh node. It returns how many it had played when the
// failure showed, or zero if it did not. With stop, shrinking ends.
type Trial func(steps []Step) (failedAt int, stop bool)

// Shrink returns the shortest list that it finds to fail as steps did at their end.
// The suspects are the pods that the failure is about.
func Shrink(target Target, steps []Step, suspects []string, trial Trial) []Step {
	s := shrinker{target: target, best: steps, trial: trial}
	// A trial takes minutes, so the likely guesses come before the search.
	for _, guess := range []func() []Step{
		func() []Step { return fold(only(s.best, suspects), suspects, true) },
		func() []Step { return fold(only(s.best, suspects), suspects, false) },
		func() []Step { return fold(s.best, suspects, false) },
	} {
		if len(suspects) > 0 && s.try(guess()) {
			break
		}
	}
	for size := len(s.best) / 2; size > 0 && !s.stopped; size = min(size/2, len(s.best)/2) {
		// The last step stays, since the failure showed there.
		for start := 0; start < len(s.best)-1 && !s.stopped; {
			if !s.try(slices.Delete(slices.Clone(s.best), start, min(start+size, len(s.best)-1))) {
				start += size
			}
		}
	}
	return s.best
}

type shrinker struct {
	target  Target
	trial   Trial
	best    []Step
	tried   [][]Step
	stopped bool
}

// try plays what can be played of a candidate, and keeps it if it fails.
func (s *shrinker) try(candidate []Step) bool {
	if len(candidate) > 0 {
		candidate[len(candidate)-1].Pause = 0 // the failure gets time to show
	}
	candidate = playable(s.target, candidate)
	known := slices.ContainsFunc(s.tried, func(other []Step) bool { return slices.Equal(other, candidate) })
	if s.stopped || known || len(candidate) == 0 || len(candidate) >= len(s.best) {
		return false
	}
	s.tried = append(s.tried, candidate)
	var failedAt int
	if failedAt, s.stopped = s.trial(candidate); failedAt > 0 {
		s.best = candidate[:failedAt]
	}
	return failedAt > 0
}

// playable drops the steps that the model does not allow.
func playable(target Target, steps []Step) (kept []Step) {
	m := NewModel(target)
	for _, s := range steps {
		if s.Kind == ReplacePod && m.find(s.Replaces) < 0 {
			s.Kind, s.Replaces = CreatePod, ""
		}
		if s.Kind == StartKubelet && !m.KubeletDown {
			s.Kind = RestartKubelet
		}
		if m.Allows(s) {
			m.play(s)
			kept = append(kept, s)
		}
	}
	return kept
}

// only drops the steps on other pods.
func only(steps []Step, pods []string) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s.Kind.actsOnPod() && !slices.Contains(pods, s.Subject) })
}

// fold keeps of the steps before the first suspect only those that are still in
// force when it is created. With thin, it does the same between the later steps
// on pods, up to the last few.
func fold(steps []Step, suspects []string, thin bool) []Step {
	const recent = 5
	first := max(slices.IndexFunc(steps, func(s Step) bool { return slices.Contains(suspects, s.Subject) }), 0)
	kept := inForce(steps[:first])
	if tail := len(steps) - recent; thin && tail > first {
		start := first
		for i := first; i < tail; i++ {
			if steps[i].Kind.actsOnPod() {
				kept, start = append(append(kept, inForce(steps[start:i])...), steps[i]), i+1
			}
		}
		kept, first = append(kept, inForce(steps[start:tail])...), tail
	}
	return append(kept, steps[first:]...)
}

// inForce drops each step that a later one undoes, and those that leave nothing behind.
func inForce(steps []Step) (kept []Step) {
	seen := map[string]bool{}
	for _, s := range slices.Backward(steps) {
		keep := false
		for _, part := range s.sets() {
			keep, seen[part] = keep || !seen[part], true
		}
		if keep {
			kept = append(kept, s)
		}
	}
	slices.Reverse(kept)
	return kept
}

// sets names the parts of the node whose state the step decides.
func (s Step) sets() []string {
	var parts []string
	if s.Kind.StartsKubelet() {
		parts = []string{"kubelet", "runtime"}
		for _, resource := range Plugins {
			if s.HoldsBack(resource) {
				parts = append(parts, "supply of "+resource)
			}
		}
	}
	switch s.Kind {
	case SetUp:
		return []string{"setup"}
	case CreatePod, ReplacePod, DeletePod, ForceDeletePod:
		return []string{"pod " + s.Subject}
	case KillKubelet, DamageCheckpoint:
		return []string{"kubelet"}
	case RollToStock, RollToTested:
		return append(parts, "build")
	case StopRuntime, StartRuntime:
		return []string{"runtime"}
	case FailStops, MendStops:
		return []string{"sandbox stops"}
	case CutAPI, RestoreAPI:
		return []string{"API server"}
	case RemoveLabel, RestoreLabel:
		return []string{"label"}
	case FailAllocate:
		return []string{"calls to " + s.Subject}
	case KillPlugin, StartPlugin, Withdraw, Advertise:
		return []string{"supply of " + s.Subject}
	case MarkUnhealthy, MarkHealthy:
		return []string{"health of " + s.Subject}
	case DelayPlugin:
		return []string{"delay of " + s.Subject}
	}
	return parts
}
