package soak

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// scene is a sound node with three running pods.
type scene struct {
	state
	device, pinned, shared *pod
}

var oneGPU = plan.Shape{Resource: plan.GPU, Main: 1}

func newScene() *scene {
	s := &scene{state: newPlayer(nil, plan.Target{Minor: 37}, true, nil).state}
	s.now, s.allCPUs = time.Now(), cpuset.New(0, 1)
	for _, resource := range plan.Resources {
		s.devices[resource], s.offered[resource] = deviceplugin.Devices(plan.Capacity[resource]), plan.Capacity[resource]
	}
	s.device = s.run("device", plan.Shape{Resource: plan.GPU, Init: 1, Main: 1}, 0, "dev-0")
	s.pinned = s.run("pinned", plan.Shape{Resource: plan.GPU, Main: 1, CPU: plan.Exclusive}, 1, "dev-1")
	s.shared = s.run("shared", plan.Shape{Memory: 44}, 0)
	return s
}

func (s *scene) create(name string, shape plan.Shape) *pod {
	p := newPod(name, shape, s.now)
	p.known = true
	s.pods = append(s.pods, p)
	return p
}

func (s *scene) run(name string, shape plan.Shape, cpu int, devices ...string) *pod {
	p := s.create(name, shape)
	p.listed, p.hasRun = true, true
	for _, c := range p.containers {
		c.now = holding{instance: name + "/" + c.name, devices: gpus(devices...), cpus: cpuset.New(cpu)}
		if c.first, c.listed = c.now, c.now; c.name != initContainer {
			c.running, c.protected = true, c.now.instance
		}
	}
	return p
}

// take takes a step in the model, and makes the Node's offer follow.
func (s *scene) take(kind plan.Kind, subject string) {
	s.model.Act(plan.Step{Kind: kind, Subject: subject})
	switch kind {
	case plan.KillPlugin, plan.Withdraw:
		s.offered[subject] = 0
		s.model.Settle()
	case plan.MarkUnhealthy:
		s.devices[subject][0].Unhealthy = true
		s.offered[subject]--
	default:
	}
}

func gpus(ids ...string) map[string][]string {
	if len(ids) == 0 {
		return nil
	}
	return map[string][]string{plan.GPU: ids}
}

func crash(p *pod) *container {
	p.main().protected, p.main().running = "", false
	return p.main()
}

func remove(p *pod) { p.fate, p.known, p.listed, p.main().running = deleted, false, false, false }

const noDevices = "Failed UnexpectedAdmissionError no healthy devices present"

func TestInvariants(t *testing.T) {
	bigCritical := func(s *scene) {
		p := s.create("critical", plan.Shape{Resource: plan.GPU, Main: 1, Memory: 66, Critical: true})
		p.overbooks, p.waiting = true, s.model.Supplies[plan.GPU].Away
		s.shared.ending = "Failed OutOfmemory"
		p.main().backingOff = true
	}
	losesRoomWhileWaiting := func(s *scene, overbooked bool) {
		s.take(plan.KillPlugin, plan.GPU)
		critical := s.create("critical", plan.Shape{Resource: plan.GPU, Main: 1, Memory: 44, Critical: true})
		critical.overbooks, critical.waiting = overbooked, true
		loser := s.create("new", plan.Shape{Resource: plan.GPU, Main: 1, Memory: 22})
		loser.waiting = true
		s.grantExcuses()
		loser.waiting, loser.ending = false, "Failed OutOfmemory"
	}
	refusedBesideUnhealthy := func(s *scene, lost bool) {
		s.take(plan.MarkUnhealthy, plan.GPU)
		s.device.forgotten = lost
		s.create("new", oneGPU).ending = "Failed OutOf" + resourcePrefix + plan.GPU
	}
	startsWithOldPath := func(s *scene, meanwhile plan.Kind) {
		s.paths[plan.GPU], s.device.answer = "new/", answerDue
		c := crash(s.device)
		s.take(meanwhile, plan.GPU)
		s.grantExcuses()
		c.running, c.protected = true, c.now.instance
		c.now.started, c.now.paths = s.now.Add(time.Second), map[string]string{plan.GPU: ""}
	}
	losesLabel := func(s *scene, p *pod) {
		s.take(plan.RemoveLabel, "")
		p.shape.Selective, p.ending = true, "Failed NodeAffinity"
	}
	callFails := func(s *scene, mishaps int, fixes ...string) {
		s.take(plan.ReplacePlugin, plan.GPU)
		p := s.create("new", oneGPU)
		s.fixes, p.mishaps, p.ending = fixes, mishaps, "Failed UnexpectedAdmissionError rpc error"
	}
	staticIsRefused := func(s *scene, successor bool, fixes ...string) {
		s.take(plan.RestartKubelet, "")
		p := s.create("new", plan.Shape{Static: true, CPU: plan.Exclusive})
		s.fixes, p.successor, p.ending = fixes, successor, "Failed UnexpectedAdmissionError not enough cpus"
	}
	for name, test := range map[string]struct {
		change          func(*scene)
		invariant, seen string
	}{
		"sound": {change: func(*scene) {}},

		"shared device": {func(s *scene) { s.run("new", oneGPU, 0, "dev-1") }, oneHolder, "both have device dev-1"},
		"shared with a sidecar": {
			func(s *scene) { s.run("new", plan.Shape{Resource: plan.GPU, Main: 1, Sidecar: 1}, 0, "dev-2") }, oneHolder, "new/main and new/sidecar",
		},
		"taken from a crashed container": {func(s *scene) { crash(s.pinned); s.run("new", oneGPU, 0, "dev-1") }, oneHolder, "dev-1"},
		"taken from a terminating pod":   {func(s *scene) { s.pinned.fate = deleted; s.run("new", oneGPU, 0, "dev-1") }, oneHolder, "dev-1"},
		"passed on":                      {change: func(s *scene) { remove(s.device); s.run("new", oneGPU, 0, "dev-0") }},
		"shared after a lost checkpoint": {change: func(s *scene) { s.device.forgotten = true; s.run("new", oneGPU, 0, "dev-0") }},
		"shared beside a lost checkpoint": {
			func(s *scene) { s.device.forgotten = true; s.run("new", oneGPU, 0, "dev-1") }, oneHolder, "dev-1",
		},
		"shared CPU": {func(s *scene) { s.run("new", plan.Shape{CPU: plan.Exclusive}, 1) }, oneHolder, "both have exclusive CPU 1"},
		"intruder":   {func(s *scene) { s.shared.main().now.cpus = s.allCPUs }, oneHolder, "shared/main has cpuset 0-1"},

		"no device":                         {func(s *scene) { s.run("new", oneGPU, 0) }, keepsResources, "has []"},
		"no device after a lost checkpoint": {func(s *scene) { s.run("new", oneGPU, 0).forgotten = true }, keepsResources, "has []"},
		"no device on stock":                {change: func(s *scene) { s.stockMetLoss = true; s.run("new", oneGPU, 0) }},
		"vanished device":                   {func(s *scene) { s.run("new", oneGPU, 0, "old-0") }, keepsResources, "no longer exists"},
		"another device":                    {func(s *scene) { s.device.main().now.devices = gpus("dev-5") }, keepsResources, "now has map[gpu:[dev-5]]"},
		"no exclusive CPU":                  {func(s *scene) { s.pinned.main().now.cpus = s.allCPUs }, keepsResources, "has cpuset 0-1"},
		"another CPU":                       {func(s *scene) { s.pinned.main().now.cpus = cpuset.New(0) }, keepsResources, "now has 0"},
		"device unlisted":                   {func(s *scene) { s.device.main().listed.devices = nil }, keepsResources, "lists map[]"},
		"CPU listed wrong":                  {func(s *scene) { s.pinned.main().listed.cpus = cpuset.New(0) }, keepsResources, "lists 0"},
		"memory unlisted":                   {func(s *scene) { s.model.Setup.MemoryPolicy = "Static" }, keepsResources, "no memory"},
		"failed by a reboot": {
			func(s *scene) { s.take(plan.Reboot, ""); crash(s.device); s.device.ending = noDevices }, keepsResources, "has run",
		},
		"failed by a roll": {change: func(s *scene) { s.take(plan.RollToStock, ""); s.device.ending = noDevices }},
		"failed by a roll for another reason": {
			func(s *scene) { s.take(plan.RollToStock, ""); s.device.ending = "Failed OutOfmemory" }, keepsRunning, "was running",
		},

		"old path":                     {func(s *scene) { startsWithOldPath(s, plan.Rest) }, keepsResources, `is in "new/"`},
		"old path after a failed call": {change: func(s *scene) { startsWithOldPath(s, plan.FailAllocate) }},
		"old path on stock":            {change: func(s *scene) { startsWithOldPath(s, plan.RollToStock) }},
		"CPU shared after a power cut": {change: func(s *scene) {
			crash(s.pinned).backingOff, s.pinned.unpinned, s.shared.main().now.cpus = true, true, s.allCPUs
		}},

		"killed for a label":  {func(s *scene) { losesLabel(s, s.shared) }, keepsRunning, "NodeAffinity"},
		"refused for a label": {change: func(s *scene) { losesLabel(s, s.create("new", plan.Shape{})) }},

		"one failed call":              {func(s *scene) { callFails(s, 1, pluginCallRetry) }, podsRun, "rpc error"},
		"one failed call with no cure": {change: func(s *scene) { callFails(s, 1) }},
		"two failed calls":             {change: func(s *scene) { callFails(s, 2, pluginCallRetry) }},

		"successor refused":              {func(s *scene) { staticIsRefused(s, true, staticPodRetry) }, podsRun, "not enough cpus"},
		"successor refused with no cure": {change: func(s *scene) { staticIsRefused(s, true) }},
		"new static pod refused":         {change: func(s *scene) { staticIsRefused(s, false, staticPodRetry) }},

		"stopped":           {func(s *scene) { s.shared.main().running = false }, keepsRunning, "was stopped"},
		"stopped by a roll": {func(s *scene) { s.take(plan.RollToStock, ""); s.shared.main().running = false }, keepsRunning, "was stopped"},
		"restarted":         {func(s *scene) { s.shared.main().now.instance = "next" }, keepsRunning, "was restarted"},
		"told to stop":      {func(s *scene) { s.shared.main().terminating = true }, keepsRunning, "told to stop"},
		"preempted":         {change: bigCritical},
		"killed for a pod that waits": {
			func(s *scene) { s.take(plan.KillPlugin, plan.GPU); bigCritical(s) }, keepsRunning, "OutOfmemory",
		},

		"lingers past a forced deletion": {
			func(s *scene) { s.device.fate = removed; s.run("new", oneGPU, 0, "dev-0") }, nothingLeaks, "running container",
		},
		"stays in the API": {func(s *scene) { remove(s.device); s.device.known = true }, nothingLeaks, "still there"},
		"stays listed":     {func(s *scene) { remove(s.device); s.device.listed = true }, nothingLeaks, "lists deleted"},
		"CPU not returned": {func(s *scene) { remove(s.pinned) }, nothingLeaks, "only cpuset 0"},
		"not offered":      {func(s *scene) { s.offered[plan.GPU]-- }, nothingLeaks, "offers 5"},

		"rejected": {func(s *scene) { s.take(plan.KillPlugin, plan.GPU); s.create("new", oneGPU).ending = noDevices }, podsRun, "fits"},
		"rejected by stock": {change: func(s *scene) {
			s.podsWait = false
			s.take(plan.KillPlugin, plan.GPU)
			s.create("new", oneGPU).ending = noDevices
		}},
		"gives way to a critical pod":     {change: func(s *scene) { losesRoomWhileWaiting(s, true) }},
		"gives way although both fit":     {func(s *scene) { losesRoomWhileWaiting(s, false) }, podsRun, "fits"},
		"refused after a lost checkpoint": {change: func(s *scene) { refusedBesideUnhealthy(s, true) }},
		"refused with a whole checkpoint": {func(s *scene) { refusedBesideUnhealthy(s, false) }, podsRun, "fits"},
		"backs off":                       {change: func(s *scene) { crash(s.device).backingOff = true }},
		"backs off for good":              {func(s *scene) { crash(s.device).backingOff, s.step = true, plan.Rest }, podsRun, "not up"},

		"waits with cause":  {change: func(s *scene) { s.take(plan.KillPlugin, plan.GPU); s.create("new", oneGPU).waiting = true }},
		"waits for nothing": {func(s *scene) { s.create("new", oneGPU).waiting = true }, noVainWait, "is there"},
		"waits for another plugin": {
			func(s *scene) { s.take(plan.KillPlugin, plan.NIC); s.create("new", oneGPU).waiting = true }, noVainWait, "is there",
		},
		"waits beside healthy devices": {
			func(s *scene) { s.take(plan.MarkUnhealthy, plan.GPU); s.create("new", oneGPU).waiting = true }, noVainWait, "is there",
		},
		"waits for its own device": {change: func(s *scene) { s.take(plan.MarkUnhealthy, plan.GPU); crash(s.device); s.device.waiting = true }},
		"waits for the operator": {
			func(s *scene) { s.create("new", plan.Shape{Resource: plan.Licence, Main: 1}).waiting = true }, noVainWait, "is there",
		},
		"waits for too many": {
			func(s *scene) { s.create("new", plan.Shape{Resource: plan.GPU, Main: 7}).waiting = true }, noVainWait, "never fit",
		},
		"waits while it runs": {func(s *scene) { s.take(plan.KillPlugin, plan.GPU); s.device.waiting = true }, noVainWait, "runs, and is held"},
		"waits for good": {
			func(s *scene) {
				s.take(plan.KillPlugin, plan.GPU)
				s.create("new", oneGPU).waiting, s.step = true, plan.AwaitTimeouts
			}, noVainWait, "deadline",
		},

		"waits for none": {
			func(s *scene) {
				s.take(plan.KillPlugin, plan.GPU)
				s.create("new", plan.Shape{Resource: plan.GPU}).waiting = true
			}, notHeldUp, "needs no device",
		},
		"stuck behind a waiting pod": {
			func(s *scene) {
				s.take(plan.KillPlugin, plan.GPU)
				s.create("waiter", oneGPU).waiting = true
				s.create("new", plan.Shape{})
			},
			notHeldUp, "beside waiter",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			test.change(s)
			s.forgive()
			var got violation
			if v := s.judge(slices.Concat(always, eventually, finally)); v != nil {
				got = *v
			}
			if got.invariant != test.invariant || !strings.Contains(got.seen, test.seen) {
				t.Errorf("got %q, want %q with %q", got, test.invariant, test.seen)
			}
		})
	}
}

func TestAnEmptyListIsWrongOnlyWhileAPodRuns(t *testing.T) {
	s := newScene()
	if v := s.judgeEmptyList(); v == nil || v.invariant != noEmptyList {
		t.Errorf("with running pods, got %v", v)
	}
	remove(s.device)
	crash(s.pinned)
	crash(s.shared)
	if v := s.judgeEmptyList(); v != nil {
		t.Errorf("with none, got %v", v)
	}
}

func TestAFaultIsLeftOutOnlyWhereTheSeriesLacksItsCure(t *testing.T) {
	cut := plan.Step{Kind: plan.CutPower, Subject: plan.CPUState, HoldBack: plan.All}
	label := plan.Step{Kind: plan.RemoveLabel, Pause: time.Second}
	for _, test := range []struct {
		fixes      []string
		step, want plan.Step
	}{
		{nil, cut, cut},
		{[]string{"pinning-state-damaged"}, cut, cut},
		{[]string{"cpu-restart"}, cut, plan.Step{Kind: plan.Reboot, HoldBack: plan.All}},
		{[]string{"cpu-restart"}, label, plan.Step{Pause: time.Second}},
	} {
		s := newScene()
		s.fixes = test.fixes
		if got := s.soften(test.step); got != test.want {
			t.Errorf("with %v, %q becomes %q, want %q", test.fixes, test.step, got, test.want)
		}
	}
}

func TestAnExcuseEndsWhenTheNodeHasCaughtUp(t *testing.T) {
	s := newScene()
	s.take(plan.RollToStock, "")
	s.grantExcuses()
	s.take(plan.RollToTested, "")
	if s.grantExcuses(); !s.excuse(s.device, ends) {
		t.Error("what stock did is not excused when it shows late")
	}
	if s.settle(); s.excuse(s.device, ends) {
		t.Error("stock's excuse outlasts stock")
	}
}
