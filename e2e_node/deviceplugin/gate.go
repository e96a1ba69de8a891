package deviceplugin

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Call is a call of the kubelet that a spec can interfere with.
type Call string

// The calls.
const (
	GetPreferredAllocation Call = "GetPreferredAllocation" // made from 1.20 on
	Allocate               Call = "Allocate"
)

// Gate holds one call.
type Gate struct {
	devices atomic.Pointer[[]string]
	open    chan struct{}
	once    sync.Once
}

// Block makes the next such call wait at the returned gate.
func (p *Plugin) Block(call Call) *Gate {
	gate := &Gate{open: make(chan struct{})}
	p.locked(func() { p.gates[call] = append(p.gates[call], gate) })
	return gate
}

// Fail makes every such call return err from now on. A nil err makes the calls succeed again.
func (p *Plugin) Fail(call Call, err error) { p.locked(func() { p.failures[call] = err }) }

// FailOnce makes only the next such call return err. A nil err takes that back.
func (p *Plugin) FailOnce(call Call, err error) { p.locked(func() { p.nextFailures[call] = err }) }

// LastCall returns when such a call last arrived, or the zero time.
func (p *Plugin) LastCall(call Call) (at time.Time) {
	p.locked(func() { at = p.lastCalls[call] })
	return at
}

// Reached reports whether the call has arrived.
func (g *Gate) Reached() bool { return g.devices.Load() != nil }

// Devices returns the IDs that the call names: those on offer in
// GetPreferredAllocation, those chosen in Allocate. It is nil until Reached.
func (g *Gate) Devices() []string {
	if ids := g.devices.Load(); ids != nil {
		return *ids
	}
	return nil
}

// Release lets the call go on.
func (g *Gate) Release() { g.once.Do(func() { close(g.open) }) }

// intercept applies Block, Fail and FailOnce to a call.
func (p *Plugin) intercept(ctx context.Context, call Call, ids []string) (err error) {
	var gate *Gate
	p.locked(func() {
		p.lastCalls[call] = time.Now()
		if waiting := p.gates[call]; len(waiting) > 0 {
			gate, p.gates[call] = waiting[0], waiting[1:]
		}
	})
	if gate != nil {
		gate.devices.Store(&ids)
		select {
		case <-gate.open:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	p.locked(func() {
		err = cmp.Or(p.nextFailures[call], p.failures[call])
		delete(p.nextFailures, call)
	})
	return err
}
