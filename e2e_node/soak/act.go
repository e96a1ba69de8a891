package soak

import (
	"log"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// offerLag is the time that the kubelet gets to see its own Node's new status or label,
// by which it admits pods. Nothing shows when it has.
const offerLag = time.Second

// act takes the step's action on the node, and in the model.
func (p *player) act(s plan.Step) *violation {
	if s.Kind.StartsKubelet() || s.Kind == plan.KillKubelet || s.Kind == plan.DamageCheckpoint {
		if v := p.endKubelet(); v != nil {
			return v
		}
	}
	switch plugin := p.plugins[s.Subject]; s.Kind {
	case plan.CreatePod, plan.ReplacePod:
		p.create(s)
	case plan.DeletePod:
		p.handles[s.Subject].Delete()
		if pod := p.state.pod(s.Subject); pod.shape.Static {
			pod.fate = removed
		} else {
			pod.fate = deleted
		}
	case plan.ForceDeletePod:
		p.handles[s.Subject].ForceDelete()
		p.state.pod(s.Subject).fate = removed
	case plan.ResizePod:
		p.resize(s)
	case plan.CrashContainer:
		p.crashMain(p.state.pod(s.Subject))
	case plan.DamageCheckpoint:
		p.damageCheckpoint(s.Subject)
	case plan.RollToStock, plan.RollToTested:
		p.runsStock = s.Kind == plan.RollToStock
	case plan.Reboot, plan.RebootWithNewIDs, plan.RebootWithNewPaths, plan.RebootWithNewMemory, plan.CutPower:
		p.powerCycle(s)
	case plan.StopRuntime:
		p.node.StopRuntime()
	case plan.StartRuntime:
		p.startRuntime()
	case plan.FailStops:
		p.proxy.FailSandboxStops()
	case plan.MendStops:
		p.proxy.MendSandboxStops()
	case plan.CutAPI:
		p.relay.Cut()
	case plan.RestoreAPI:
		p.relay.Restore()
		p.needsProbe = true
	case plan.RemoveLabel:
		p.node.SetLabel(poolLabel, "")
	case plan.RestoreLabel:
		p.node.SetLabel(poolLabel, poolName)
		time.Sleep(node.Scaled(offerLag))
	case plan.KillPlugin, plan.ReplacePlugin, plan.FailAllocate:
		p.upsetPlugin(s)
	case plan.StartPlugin:
		plugin.Release()
		plugin.Start()
	case plan.DelayPlugin:
		plugin.Delay(s.Delay)
	case plan.MarkUnhealthy:
		if s.Device == 0 {
			plugin.SetHealthy(false)
		} else {
			plugin.SetHealthy(false, plugin.Devices()[s.Device-1].ID)
		}
	case plan.MarkHealthy:
		plugin.SetHealthy(true)
	case plan.Withdraw:
		p.node.Advertise(resourcePrefix+s.Subject, 0)
	case plan.Advertise:
		p.node.Advertise(resourcePrefix+s.Subject, plan.Capacity[s.Subject])
	default:
	}
	p.state.model.Act(s)
	if s.Kind.StartsKubelet() {
		for resource, plugin := range p.plugins {
			if s.HoldsBack(resource) {
				plugin.HoldBack()
			}
		}
		p.startKubelet(s.Kind == plan.StartEarly)
	}
	p.state.grantExcuses()
	if s.Kind.StartsKubelet() && p.state.claims(podResourcesStartup) && !p.runsStock && p.node.ListsNoPods(firstAnswer) {
		return p.state.judgeEmptyList()
	}
	return nil
}

func (p *player) create(s plan.Step) {
	if s.Shape.Needs(plan.Licence) > 0 || s.Shape.Resource != "" && (p.runsStock || !p.state.podsWait) {
		time.Sleep(time.Until(p.offerChanged.Add(offerLag)))
	}
	if s.Shape.NeedsDevices() {
		p.takeSnapshot()
	}
	pod := newPod(s.Subject, s.Shape, time.Now())
	pod.overbooks = !p.state.model.HasMemoryFor(s.Shape)
	pod.mishaps = p.state.mishapsAhead(pod)
	if options := p.podOptions(s.Shape); s.Shape.Static {
		pod.manifest = s.Subject
		if old := p.state.pod(s.Replaces); old != nil {
			pod.manifest, old.fate = old.manifest, removed
			pod.successor = p.state.model.KubeletDown && old.up()
		}
		p.handles[pod.name] = p.node.WriteStaticPod(pod.manifest, pod.name, options...)
	} else {
		p.handles[pod.name] = p.node.CreatePod(pod.name, options...)
	}
	p.state.pods = append(p.state.pods, pod)
	p.observed.PodsCreated++
}

func (p *player) resize(s plan.Step) {
	pod := p.state.pod(s.Subject)
	if err := p.handles[pod.name].Resize(p.memory(s.Shape.Memory)); pod.alive() {
		p.node.Must(err)
	}
	pod.oversized = pod.oversized || !p.state.model.HasMemoryToResize(s)
}

func (p *player) crashMain(pod *pod) {
	// One that has stopped since the last look stays protected, for the next look to find.
	handle := p.handles[pod.name].Main()
	if !pod.alive() || pod.main().protected == "" || !handle.Running() {
		log.Printf("pod %s has no running container to crash", pod.name)
		p.observed.IdleCrashes++
		return
	}
	handle.Exit(1)
	pod.main().protected, pod.crashed = "", true
}

func (p *player) startRuntime() {
	p.node.StartRuntime()
	if p.proxy != nil {
		p.proxy.AwaitRuntime()
	}
}
