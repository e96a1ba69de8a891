package soak

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/utils/cpuset"
)

// scene is a sound node with three running pods.
type scene struct {
	state
	device, pinned, shared *pod
}

func newScene() *scene {
	s := &scene{state: state{allCPUs: cpuset.New(0, 1), devicesWell: true, offered: deviceCount}}
	s.device = s.run("device", shape{init: 1, main: 1}, 0, "dev-0")
	s.pinned = s.run("pinned", shape{main: 1, cpus: 1}, 1, "dev-1")
	s.shared = s.run("shared", shape{}, 0)
	return s
}

func (s *scene) create(name string, asks shape) *pod {
	p := newPod(name, asks)
	p.inAPI = true
	s.pods = append(s.pods, p)
	return p
}

func (s *scene) run(name string, asks shape, cpu int, devices ...string) *pod {
	p := s.create(name, asks)
	p.listed = true
	for _, c := range p.containers {
		c.now = holding{name + "/" + c.name, devices, cpuset.New(cpu)}
		c.running, c.listed, c.reportedID = c.name != initContainer, c.now, "id"
		c.remember()
	}
	return p
}

func crash(p *pod) *container {
	p.main().release()
	p.main().running = false
	return p.main()
}

func remove(p *pod, how fate) {
	p.fate, p.inAPI, p.listed, p.main().running = how, false, false, false
}

func TestInvariants(t *testing.T) {
	one := shape{main: 1}
	for name, test := range map[string]struct {
		change          func(*scene)
		invariant, seen string
	}{
		"sound": {change: func(*scene) {}},

		"shared device": {func(s *scene) { s.run("new", one, 0, "dev-1") }, oneHolder, "both have device dev-1"},
		"shared within a pod": {
			func(s *scene) { s.run("new", shape{main: 1, extra: 1}, 0, "dev-2") }, oneHolder, "new/main and new/extra",
		},
		"taken from a crashed container": {func(s *scene) { crash(s.pinned); s.run("new", one, 0, "dev-1") }, oneHolder, "dev-1"},
		"taken from a terminating pod":   {func(s *scene) { s.pinned.fate = deleted; s.run("new", one, 0, "dev-1") }, oneHolder, "dev-1"},
		"passed on":                      {change: func(s *scene) { remove(s.device, deleted); s.run("new", one, 0, "dev-0") }},
		"shared CPU":                     {func(s *scene) { s.run("new", shape{cpus: 1}, 1) }, oneHolder, "both have exclusive CPU 1"},
		"intruder":                       {func(s *scene) { s.shared.main().now.cpus = s.allCPUs }, oneHolder, "shared/main has cpuset 0-1"},

		"no device":        {func(s *scene) { s.run("new", one, 0) }, keepsResources, "has []"},
		"another device":   {func(s *scene) { s.device.main().now.devices = []string{"dev-5"} }, keepsResources, "now has [dev-5]"},
		"no exclusive CPU": {func(s *scene) { s.pinned.main().now.cpus = s.allCPUs }, keepsResources, "has cpuset 0-1"},
		"another CPU":      {func(s *scene) { s.pinned.main().now.cpus = cpuset.New(0) }, keepsResources, "now has 0"},
		"device unlisted":  {func(s *scene) { s.device.main().listed.devices = nil }, keepsResources, "lists []"},
		"CPU listed wrong": {func(s *scene) { s.pinned.main().listed.cpus = cpuset.New(0) }, keepsResources, "lists 0"},
		"failed by a reboot": {
			func(s *scene) { crash(s.device); s.device.excused, s.device.ending = true, "Failed" }, keepsResources, "has run",
		},

		"failed":       {func(s *scene) { s.device.excused, s.device.ending = true, "Failed" }, keepsRunning, "was running"},
		"stopped":      {func(s *scene) { s.shared.main().running = false }, keepsRunning, "was stopped"},
		"restarted":    {func(s *scene) { s.shared.main().now.instance = "next" }, keepsRunning, "was restarted"},
		"told to stop": {func(s *scene) { s.shared.main().terminating = true }, keepsRunning, "told to stop"},

		"lingers past a forced deletion": {
			func(s *scene) { s.device.fate = forceDeleted; s.run("new", one, 0, "dev-0") }, nothingLeaks, "running container",
		},
		"stays in the API": {func(s *scene) { remove(s.device, deleted); s.device.inAPI = true }, nothingLeaks, "still in the API"},
		"stays listed":     {func(s *scene) { remove(s.device, deleted); s.device.listed = true }, nothingLeaks, "lists deleted pod"},
		"CPU not returned": {func(s *scene) { remove(s.pinned, deleted) }, nothingLeaks, "only cpuset 0"},
		"not offered":      {func(s *scene) { s.offered-- }, nothingLeaks, "offers 5"},

		"rejected":            {func(s *scene) { s.create("new", one).ending = "Failed" }, podsRun, "fits"},
		"rejected with cause": {change: func(s *scene) { p := s.create("new", one); p.ending, p.excused = "Failed", true }},
		"waits":               {func(s *scene) { s.create("new", one).waiting = true }, podsRun, "not up"},
		"waits with cause":    {change: func(s *scene) { s.create("new", one).waiting, s.devicesWell = true, false }},
		"backs off":           {change: func(s *scene) { crash(s.device).backingOff = true }},
		"backs off for good":  {func(s *scene) { crash(s.device).backingOff, s.patient = true, true }, podsRun, "not up"},
		"stale status":        {func(s *scene) { c := crash(s.device); c.running = true; c.remember() }, podsRun, "not up"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			test.change(s)
			var got violation
			if v := s.judge(slices.Concat(always, eventually)); v != nil {
				got = *v
			}
			if got.invariant != test.invariant || !strings.Contains(got.seen, test.seen) {
				t.Errorf("got %q, want %q with %q", got, test.invariant, test.seen)
			}
		})
	}
}
