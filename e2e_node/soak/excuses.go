package soak

import (
	"regexp"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// This file has every exception to the invariants. When a defect is cured, delete its entry.

// Fixes that decide what is checked or excused.
const (
	machineChanged      = "machine-changed"
	pluginCallRetry     = "plugin-call-retry"
	podResourcesStartup = "pod-resources-startup"
	staticPodRetry      = "static-pod-retry"
)

// symptom is a set of things that an invariant forbids.
type symptom int

const (
	// ends: the pod is rejected or killed.
	ends symptom = 1 << iota
	// losesHold: what it has is also given to another, is not listed, or changes.
	losesHold
	// getsNoDevice: a container starts without the devices that it asks for.
	getsNoDevice
	// stalls: it does not start for now.
	stalls
	// waits: its status says that it waits for devices.
	waits
	// waitsForNoDevice: it says so although the pod needs none.
	waitsForNoDevice
	// keepsOldPool: its cpuset is an earlier shared pool.
	keepsOldPool
	// keepsOldAnswer: a container gets its devices as the plugin handed them over in an earlier boot.
	keepsOldAnswer

	// An excuse for these is good until the node has caught up, since they show
	// late. One for the others is good only while it covers the pod.
	lingering = ends | losesHold | getsNoDevice
	// A pod that is rejected has given up its resources before that can be seen.
	rejection = ends | losesHold
)

// excuse allows the pods that it covers some symptoms.
type excuse struct {
	name   string
	allows symptom
	// ending, if set, must match the reason and message with which the pod ends.
	ending *regexp.Regexp
	covers func(*state, *pod) bool
}

var (
	forWantOfDevices = regexp.MustCompile(`UnexpectedAdmissionError|TopologyAffinityError|OutOf` + resourcePrefix)
	forWhatIsTaken   = regexp.MustCompile(`number of devices unavailable|not enough cpus|TopologyAffinityError`)
	forAFailedCall   = regexp.MustCompile(`rpc error|[dD]evice [pP]lugin|has been stopped`)
)

// intended is what a sound kubelet does.
var intended = []*excuse{
	{name: "the pod cannot fit", allows: ends, covers: func(_ *state, p *pod) bool { return p.shape.Unfit() }},
	{name: "the wait for devices has timed out", allows: rejection, ending: forWantOfDevices, covers: func(s *state, p *pod) bool {
		return s.model.Setup.ShortWait && s.podsWait && !p.runs() && s.now.Sub(p.downSince) >= plan.ShortWaitTimeout &&
			(p.waiting || !p.started())
	}},
	{name: "a critical pod needs its memory", allows: rejection, ending: regexp.MustCompile(`Preempt|OutOfmemory`), covers: func(s *state, p *pod) bool {
		return p.shape.Memory > 0 && !p.shape.Preempts() &&
			slices.ContainsFunc(s.pods, func(critical *pod) bool { return critical.overbooks && critical.admissible && critical.alive() })
	}},
	// The critical pod may wait too. The node cannot hold both, and stock has rejected the loser already.
	{name: "a critical pod has taken its memory while it waited", allows: rejection, ending: regexp.MustCompile(`OutOfmemory`), covers: func(s *state, p *pod) bool {
		return p.waiting && p.shape.Memory > 0 && !p.shape.Preempts() &&
			slices.ContainsFunc(s.pods, func(critical *pod) bool { return critical.overbooks && critical.alive() })
	}},
	{name: "it was resized beyond the free memory before it ran", allows: rejection, ending: regexp.MustCompile(`OutOfmemory`), covers: func(_ *state, p *pod) bool {
		return p.oversized && (p.waiting || !p.started())
	}},
	{name: "a resize has taken its memory while it waited", allows: rejection, ending: regexp.MustCompile(`OutOfmemory`), covers: func(s *state, p *pod) bool {
		return p.waiting && p.shape.Memory > 0 && slices.ContainsFunc(s.pods, func(other *pod) bool { return other.oversized && !other.gone })
	}},
	{name: "the operator offers none of its resource", allows: rejection, ending: forWantOfDevices, covers: func(s *state, p *pod) bool {
		return p.shape.Needs(plan.Licence) > 0 && s.model.Supplies[plan.Licence].Doubt
	}},
	{name: "its old sandbox cannot be stopped", allows: stalls, covers: func(s *state, p *pod) bool { return s.model.StopsFail && p.interrupted }},
	// A kubelet stops no pod until it has seen every source.
	{name: "its previous version cannot be stopped", allows: stalls, covers: func(s *state, p *pod) bool {
		return p.shape.Static && slices.ContainsFunc(s.pods, func(old *pod) bool {
			return old != p && old.manifest == p.manifest && !old.gone && (s.model.StopsFail || s.model.APIUnseen && old.admissible)
		})
	}},
	{name: "its previous version may hold what it needs", allows: waits | stalls, covers: func(s *state, p *pod) bool {
		return s.claims(staticPodRetry) && s.hasPrevious(p) && !p.started() && (p.shape.NeedsDevices() || p.pinned()) &&
			(s.model.Restarted && s.model.APIAway || s.model.StopsFail)
	}},
	{name: "it waits for the CPU of its previous version", allows: waitsForNoDevice, covers: func(s *state, p *pod) bool {
		return s.claims(staticPodRetry) && s.hasPrevious(p) && !p.up() && p.pinned()
	}},
	{name: "it has waited for its previous version, and so preempts none", allows: rejection, ending: regexp.MustCompile(`OutOfmemory`), covers: func(s *state, p *pod) bool {
		return s.claims(staticPodRetry) && s.hasPrevious(p) && !p.started() && p.shape.NeedsDevices() && p.overbooks &&
			(s.model.Restarted || p.waiting)
	}},
	{name: "the node has lost its label while it was not running", allows: rejection, ending: regexp.MustCompile(`NodeAffinity`), covers: func(s *state, p *pod) bool {
		return p.shape.Selective && s.model.LabelDoubt && !p.up()
	}},
	// The pod may be what ends the plugin, so a failed call to a second instance is final.
	{name: "its plugin has failed it twice", allows: rejection, ending: forAFailedCall, covers: func(_ *state, p *pod) bool {
		return p.mishaps > 1 && !p.runs()
	}},
	// The plugin is asked once, and never for a pod that has a sandbox when the kubelet starts.
	{name: "its plugin's new answer was missed or lost", allows: keepsOldAnswer, covers: func(_ *state, p *pod) bool { return p.answer == answerMissed }},
}

// uncured are the defects of stock that the patched kubelet has too.
var uncured = []*excuse{
	// Nothing but the checkpoint says which devices a running container has.
	{name: "a damaged checkpoint has lost its devices", allows: losesHold, covers: func(_ *state, p *pod) bool { return p.forgotten }},
	{name: "a restart finds it running with no devices booked", allows: ends, ending: forWantOfDevices, covers: func(s *state, p *pod) bool {
		return p.forgotten && (p.runs() || p.sandboxLeft) && s.model.Restarted
	}},
	{name: "after a damaged checkpoint, its container needs the plugin", allows: stalls, covers: func(s *state, p *pod) bool {
		return (p.forgotten || s.model.CheckpointLost) && s.lacks(p)
	}},
	// The lost devices seem free, so the pod does not wait for an unhealthy one. The fit check then refuses it.
	{name: "a damaged checkpoint hides that it lacks devices", allows: rejection, ending: regexp.MustCompile(`OutOf` + resourcePrefix), covers: func(s *state, p *pod) bool {
		return !p.runs() && slices.ContainsFunc(plan.Plugins, func(resource string) bool {
			return p.shape.Needs(resource) > 0 && s.model.Supplies[resource].Unhealthy &&
				slices.ContainsFunc(s.pods, func(other *pod) bool { return other != p && other.forgotten && other.shape.Needs(resource) > 0 })
		})
	}},
	// A static pod comes first at each start, and counts for a moment even if it is rejected again.
	{name: "it has grown into the memory of a static pod that lacks devices", allows: rejection, ending: regexp.MustCompile(`OutOfmemory`), covers: func(s *state, p *pod) bool {
		return p.oversized && s.model.RolledBack && s.model.Restarted && slices.ContainsFunc(s.pods, func(static *pod) bool {
			return static != p && static.shape.Static && static.shape.Memory > 0 && static.shape.NeedsDevices() && !static.gone
		})
	}},
	// What deleted pods held is freed only once the API server has answered, and static
	// pods come before that: https://github.com/kubernetes/kubernetes/issues/138391
	// Only one that finds its previous version waits.
	{name: "a new static pod meets stale holders", allows: ends, ending: forWhatIsTaken, covers: func(s *state, p *pod) bool {
		retried := p.successor && s.claims(staticPodRetry) && !s.model.RolledBack
		return p.shape.Static && !p.started() && (p.shape.NeedsDevices() || p.pinned()) && s.model.Restarted && !retried
	}},
	{name: "a new static pod waits behind stale holders", allows: waits | stalls, covers: func(s *state, p *pod) bool {
		return p.shape.Static && !p.started() && p.shape.NeedsDevices() && s.model.APIUnseen && p.waiting &&
			slices.ContainsFunc(plan.Plugins, func(resource string) bool { return p.shape.Names(resource) && s.model.Supplies[resource].Unhealthy })
	}},
	// The kubelet frees its resources as soon as it forgets the pod, even while it is starting one of
	// its containers: https://github.com/kubernetes/kubernetes/issues/104824
	{name: "a force-deleted pod still runs", allows: losesHold | getsNoDevice, covers: func(_ *state, p *pod) bool { return p.fate == removed }},
}

// cured are the defects of stock that the series cures. They are excused after a
// roll to stock, and on a kubelet that does not claim the cure.
var cured = []*excuse{
	{name: "stock rejects a pod whose plugin is late", allows: rejection, ending: forWantOfDevices, covers: func(s *state, p *pod) bool {
		patched := len(s.fixes) > 0 // on a branch that cannot carry the cure
		return s.inDoubt(p) && (s.model.RolledBack || !s.podsWait && (patched || !p.hasRun))
	}},
	{name: "its plugin died during the allocation", allows: rejection, ending: forAFailedCall, covers: func(s *state, p *pod) bool {
		return (s.model.RolledBack || !s.claims(pluginCallRetry)) && !p.runs() &&
			s.anySupply(p, func(supply *plan.Supply) bool { return supply.JustKilled })
	}},
	{name: "stock keeps the plugin's answer over a reboot", allows: keepsOldAnswer, covers: func(_ *state, p *pod) bool { return p.answer == answerUnasked }},
	{name: "stock frees stale holders too late", allows: ends, ending: forWhatIsTaken, covers: func(s *state, p *pod) bool {
		return s.model.RolledBack && s.model.Restarted && !p.started() && p.pinned()
	}},
	{name: "stock starts a pod with no devices after a lost checkpoint", allows: getsNoDevice | losesHold, covers: func(_ *state, p *pod) bool {
		return p.exposed
	}},
	{name: "stock leaves a restarted container on the old shared pool", allows: keepsOldPool, covers: func(s *state, p *pod) bool {
		return s.model.RolledBack && p.crashed
	}},
}

var excuses = slices.Concat(intended, uncured, cured)

// overlapMinor is the oldest minor whose stock kubelet tells two instances of a plugin apart.
const overlapMinor = 37

// cureFor names the fix without which a step's fault is left out, or is empty.
func cureFor(s plan.Step, minor int) string {
	switch {
	case s.Kind == plan.RemoveLabel:
		return "running-pod-readmission"
	case s.Kind == plan.RebootWithNewMemory:
		return machineChanged
	case s.Kind == plan.RebootWithNewPaths:
		return "stale-allocate-answer"
	case s.Kind == plan.CutPower && s.Lost: // every kubelet starts without a file
		return ""
	case s.Kind == plan.CutPower && s.Subject == plan.AllocationState:
		return "allocation-state-damaged"
	case s.Kind == plan.CutPower:
		return "pinning-state-damaged"
	case s.Kind == plan.ReplacePlugin && minor < overlapMinor:
		return "plugin-overlap"
	case s.Kind == plan.FailAllocate:
		return pluginCallRetry
	}
	return ""
}

// crashExcuse allows a kubelet to end by itself. The soak then does what an operator would.
type crashExcuse struct {
	name    string
	message *regexp.Regexp
	covers  func(*state) bool
	// remove is the state file to delete. With none, the tested kubelet takes the place of stock.
	remove string
}

var crashExcuses = []crashExcuse{
	{
		name: "a kill has torn the memory state", message: regexp.MustCompile(`expected machine state is different`),
		covers: func(s *state) bool {
			return s.stockRanLately || s.model.Restarted && !s.claims("memory-checkpoint-atomic") && s.step != plan.RebootWithNewMemory
		},
		remove: node.KubeletDir + "/memory_manager_state",
	},
	{
		name: "a kill has torn stock's CPU state", message: regexp.MustCompile(`doesn't match with CPUs in state`),
		covers: func(s *state) bool { return s.stockRanLately && (s.model.RolledBack || !s.claims(machineChanged)) },
		remove: node.KubeletDir + "/cpu_manager_state",
	},
	{
		name: "stock panics on a device that has vanished", message: regexp.MustCompile(`nil pointer dereference`),
		covers: func(s *state) bool {
			return s.model.RolledBack && s.model.Setup.TopologyPolicy != "" && s.model.Renumbered
		},
	},
}
