// Package deviceplugin is a real gRPC device plugin, for devices that do not
// exist, which a spec can delay, hold back, block, break and kill.
//
// A Plugin serves one resource; start several for several. As real plugins do,
// it registers again with every new kubelet.
package deviceplugin

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// Device is one device of a resource.
type Device struct {
	ID        string
	Unhealthy bool
	NUMANodes []int64
}

// Devices returns count healthy devices, dev-0 and up, on the given NUMA nodes.
func Devices(count int, numaNodes ...int64) []Device {
	devices := make([]Device, count)
	for i := range devices {
		devices[i] = Device{ID: fmt.Sprintf("dev-%d", i), NUMANodes: numaNodes}
	}
	return devices
}

// Plugin is a device plugin. Its methods are safe for concurrent use.
type Plugin struct {
	dir, resource string

	mu           sync.Mutex
	devices      []Device
	changed      chan struct{} // closed and replaced when devices changes
	heldBack     bool
	delay        time.Duration
	registered   bool
	pathPrefix   string
	gates        map[Call][]*Gate
	failures     map[Call]error
	nextFailures map[Call]error
	lastCalls    map[Call]time.Time
	kill         func() // nil unless started
}

// New returns a plugin for the kubelet whose plugin directory is dir. It does
// nothing until Start.
func New(dir, resource string, devices []Device) *Plugin {
	return &Plugin{
		dir: dir, resource: resource, devices: slices.Clone(devices),
		changed: make(chan struct{}), gates: map[Call][]*Gate{}, failures: map[Call]error{},
		nextFailures: map[Call]error{}, lastCalls: map[Call]time.Time{},
	}
}

// Resource returns the name of the plugin's resource.
func (p *Plugin) Resource() string { return p.resource }

// Start makes a new or killed plugin register as soon as there is a kubelet.
func (p *Plugin) Start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kill != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	p.kill = func() { cancel(); <-done }
	go func() {
		defer close(done)
		p.run(ctx)
	}()
}

// Kill ends the plugin abruptly. Calls in flight fail.
func (p *Plugin) Kill() {
	var kill func()
	p.locked(func() { kill, p.kill = p.kill, nil })
	if kill != nil {
		kill()
	}
}

// HoldBack keeps the plugin from registering again until Release. A
// registration that it has already is not affected.
func (p *Plugin) HoldBack() { p.locked(func() { p.heldBack = true }) }

// Release undoes HoldBack.
func (p *Plugin) Release() { p.locked(func() { p.heldBack = false }) }

// Delay makes the plugin register this long after it finds a kubelet.
func (p *Plugin) Delay(d time.Duration) { p.locked(func() { p.delay = d }) }

// SetPathPrefix makes Allocate hand each device over as prefix+ID from now on, as
// if a boot had given it another path on the host. The IDs stay.
func (p *Plugin) SetPathPrefix(prefix string) { p.locked(func() { p.pathPrefix = prefix }) }

// Imitate gives the plugin the delay and the path prefix of another instance.
func (p *Plugin) Imitate(other *Plugin) {
	var delay time.Duration
	var prefix string
	other.locked(func() { delay, prefix = other.delay, other.pathPrefix })
	p.locked(func() { p.delay, p.pathPrefix = delay, prefix })
}

// Registered reports whether a kubelet is connected and has been sent the devices.
func (p *Plugin) Registered() (registered bool) {
	p.locked(func() { registered = p.registered })
	return registered
}

// Devices returns the devices that the plugin reports.
func (p *Plugin) Devices() (devices []Device) {
	p.locked(func() { devices = slices.Clone(p.devices) })
	return devices
}

// SetDevices replaces the devices, with their health and NUMA nodes.
func (p *Plugin) SetDevices(devices []Device) {
	p.locked(func() {
		p.devices = slices.Clone(devices)
		p.announce()
	})
}

// SetHealthy sets the health of the named devices, or of all if none is named.
func (p *Plugin) SetHealthy(healthy bool, ids ...string) {
	p.locked(func() {
		for i, device := range p.devices {
			if len(ids) == 0 || slices.Contains(ids, device.ID) {
				p.devices[i].Unhealthy = !healthy
			}
		}
		p.announce()
	})
}

func (p *Plugin) announce() {
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *Plugin) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}
