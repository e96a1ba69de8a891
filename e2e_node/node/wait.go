package node

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	// Timeout bounds every wait. It is generous, to allow for busy machines.
	Timeout = 2 * time.Minute
	// PollPeriod is the initial interval between checks of a condition.
	PollPeriod = 50 * time.Millisecond

	callTimeout = 30 * time.Second
)

// emulatedSlowdown is how much longer a wait may take under emulation. It must keep
// Timeout below the ten minutes to which specs push the kubelet's own timers.
const emulatedSlowdown = 4

// slowdown is set before the first wait, and only under emulation.
var slowdown time.Duration = 1

// Scaled stretches a deadline to the speed of the node. The node's own waits use it.
func Scaled(d time.Duration) time.Duration { return d * slowdown }

var errNotYet = errors.New("it did not happen")

// hopeless wraps an error after which there is no point in waiting.
type hopeless struct{ error }

// poll calls check until it returns nil. A timeout quotes its last error.
func poll(what string, timeout time.Duration, check func() error) error {
	timeout = Scaled(timeout)
	// A long wait polls less often, because most checks are requests that use the node's CPUs.
	for start := time.Now(); ; time.Sleep(min(max(time.Since(start)/4, Scaled(PollPeriod)), Scaled(5*PollPeriod))) {
		err := check()
		var end hopeless
		switch {
		case err == nil:
			return nil
		case errors.As(err, &end):
			return fmt.Errorf("waiting for %s: %w", what, end.error)
		case time.Since(start) > timeout:
			return fmt.Errorf("timed out after %v waiting for %s: %w", timeout, what, err)
		}
	}
}

// Await waits until check returns nil. A timeout, or a kubelet that dies
// meanwhile, ends the spec with an error.
func (n *Node) Await(what string, check func() error) {
	n.Must(poll(what, Timeout, func() error {
		crash := n.KubeletCrash() // first, so that check has its chance to see the crash
		err := check()
		if err != nil && crash != nil {
			return hopeless{crash}
		}
		return err
	}))
}

// Until is like Await, for a plain condition.
func (n *Node) Until(what string, condition func() bool) {
	n.Await(what, func() error {
		if condition() {
			return nil
		}
		return errNotYet
	})
}

// call runs one request under a deadline.
func call[T any](request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Scaled(callTimeout))
	defer cancel()
	return request(ctx)
}
