package soak

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// memoryDriftKiB is far less than the loss at which a kubelet waits for the rest to appear.
const memoryDriftKiB = 4096

// stateFiles are the files of each state that a power cut can damage.
var stateFiles = map[string][]string{
	plan.CPUState:        {"cpu_manager_state"},
	plan.MemoryState:     {"memory_manager_state"},
	plan.AllocationState: {"allocated_pods_state", "actuated_pods_state"},
}

// powerCycle reboots up to the kubelet's start, with whatever the step changes meanwhile.
func (p *player) powerCycle(s plan.Step) {
	p.node.PowerCycle()
	if p.proxy != nil {
		p.proxy.AwaitRuntime()
	}
	now := time.Now()
	for _, pod := range p.state.pods {
		if pod.forgotten || s.Kind == plan.RebootWithNewIDs && pod.shape.Needs(s.Subject) > 0 {
			pod.startAfresh(now)
		}
		for _, c := range pod.containers {
			c.protected, c.running = "", false
		}
		pod.downSince, pod.interrupted = now, true
		pod.admissible, pod.forgotten, pod.exposed, pod.sandboxLeft = false, false, false, false
		pod.answer = answerDue
		pod.unpinned = pod.unpinned || s.Subject == plan.CPUState
	}
	switch s.Kind {
	case plan.RebootWithNewIDs:
		p.renumber(s.Subject)
	case plan.RebootWithNewPaths:
		p.state.paths[s.Subject] = fmt.Sprintf("boot-%d/", now.UnixMilli())
		p.plugins[s.Subject].SetPathPrefix(p.state.paths[s.Subject])
	case plan.RebootWithNewMemory:
		p.changeMemory()
	case plan.CutPower:
		for _, name := range stateFiles[s.Subject] {
			p.node.Must(damage(filepath.Join(node.KubeletDir, name), s.Lost))
		}
	default:
	}
}

func (p *player) renumber(resource string) {
	devices := p.plugins[resource].Devices()
	p.renumberings++
	for i, fresh := range p.devices(resource) {
		devices[i].ID = fresh.ID
	}
	p.plugins[resource].SetDevices(devices)
}

// changeMemory takes a little memory from the first NUMA node, or gives it back.
func (p *player) changeMemory() {
	if p.uncoverMemory != nil {
		p.node.Must(p.restoreMemory())
		return
	}
	text, err := os.ReadFile(node.NUMANodeMeminfo)
	p.node.Must(err)
	p.uncoverMemory = p.node.Cover(node.NUMANodeMeminfo, p.node.WithLessMemory(string(text), memoryDriftKiB))
}

func (p *player) restoreMemory() error {
	uncover := p.uncoverMemory
	if p.uncoverMemory = nil; uncover == nil {
		return nil
	}
	return uncover()
}

// damage removes a file, or its second half.
func damage(path string, lost bool) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist): // some are written only for the first pod
		return nil
	case err != nil:
		return err
	case lost:
		return os.Remove(path)
	}
	return os.Truncate(path, info.Size()/2)
}
