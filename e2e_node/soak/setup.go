package soak

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"k8s.io/utils/cpuset"

	"github.com/kubequilt/kubequilt/e2e_node/deviceplugin"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/soak/plan"
)

// waitingPodsMetric shows that a kubelet lets pods wait for their devices.
const waitingPodsMetric = "kubelet_admission_waiting_pods"

func newPlayer(n *node.Node, target plan.Target, podsWait bool, fixes []string) *player {
	return &player{
		node: n, plugins: map[string]*deviceplugin.Plugin{}, handles: map[string]*node.Pod{},
		state: state{
			model: plan.NewModel(target), podsWait: podsWait, fixes: fixes,
			devices: map[string][]deviceplugin.Device{}, offered: map[string]int{}, excused: map[string]int{},
			paths: map[string]string{},
		},
	}
}

// setUp makes the node what a new model is: everything up, and no pod. The watch ends with ctx.
func (p *player) setUp(ctx context.Context, setup plan.Setup) {
	p.node.Reset()
	p.readCPUs()
	p.state.model.Setup = setup
	p.node.SetLabel(poolLabel, poolName)
	p.watch, p.relay = p.node.Watch(ctx), p.node.StartAPIRelay()
	if setup.RuntimeProxy {
		p.proxy = p.node.StartRuntimeProxy()
	}
	p.node.StartKubelet(p.kubeletOptions())
	if _, waits := p.node.Metrics()[waitingPodsMetric]; waits && !p.state.podsWait {
		if p.state.podsWait = true; setup.ShortWait {
			p.node.KillKubelet()
			p.node.StartKubelet(p.kubeletOptions())
		}
	}
	p.node.Advertise(resourcePrefix+plan.Licence, plan.Capacity[plan.Licence])
	for _, resource := range plan.Plugins {
		p.plugins[resource] = p.node.NewPlugin(resourcePrefix+resource, p.devices(resource))
		p.plugins[resource].Start()
	}
	for _, plugin := range p.plugins {
		p.node.AwaitPlugin(plugin)
	}
	p.allocatableMemory = p.node.Allocatable("memory")
	p.awaitProbe()
	p.takeSnapshot()
}

// readCPUs also finds the NUMA node of the exclusive CPU, so that every topology policy can be met.
func (p *player) readCPUs() {
	const dir = "/sys/devices/system/cpu"
	online, err := os.ReadFile(dir + "/online")
	p.node.Must(err)
	p.state.allCPUs, err = cpuset.Parse(strings.TrimSpace(string(online)))
	p.node.Must(err)
	links, err := filepath.Glob(fmt.Sprintf("%s/cpu%d/node*", dir, p.node.FirstExclusiveCPU()))
	p.node.Must(err)
	for _, link := range links { // a kernel with no NUMA support has none
		p.numaNode, err = strconv.ParseInt(strings.TrimPrefix(filepath.Base(link), "node"), 10, 64)
		p.node.Must(err)
	}
}

// tearDown frees the addresses that the next player needs, and gives it the real machine.
func (p *player) tearDown() error {
	if p.relay != nil {
		p.relay.Cut()
	}
	err := p.restoreMemory()
	if p.proxy != nil {
		err = errors.Join(err, p.proxy.Stop())
	}
	return err
}
