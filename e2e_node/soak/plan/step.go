// Package plan makes, reads and shrinks the step lists that a soak plays. It
// knows nothing of a real node.
package plan

import "time"

// Kind is what a step does.
type Kind string

// The kinds of step.
const (
	SetUp Kind = "set-up"

	CreatePod      Kind = "create-pod"
	ReplacePod     Kind = "replace-static-pod"
	DeletePod      Kind = "delete-pod"
	ForceDeletePod Kind = "force-delete-pod"
	ResizePod      Kind = "resize-pod"
	CrashContainer Kind = "crash-container"

	KillKubelet      Kind = "kill-kubelet"
	DamageCheckpoint Kind = "damage-checkpoint"
	StartKubelet     Kind = "start-kubelet"
	RestartKubelet   Kind = "restart-kubelet"
	StartEarly       Kind = "start-kubelet-before-runtime"
	RollToStock      Kind = "roll-to-stock"
	RollToTested     Kind = "roll-to-tested"
	Reboot           Kind = "reboot"
	RebootWithNewIDs Kind = "reboot-with-new-ids"

	RebootWithNewPaths  Kind = "reboot-with-new-paths"
	RebootWithNewMemory Kind = "reboot-with-new-memory"
	CutPower            Kind = "cut-power"

	StopRuntime  Kind = "stop-runtime"
	StartRuntime Kind = "start-runtime"
	FailStops    Kind = "fail-sandbox-stops"
	MendStops    Kind = "mend-sandbox-stops"
	CutAPI       Kind = "cut-api-server"
	RestoreAPI   Kind = "restore-api-server"
	RemoveLabel  Kind = "remove-label"
	RestoreLabel Kind = "restore-label"

	KillPlugin    Kind = "kill-plugin"
	StartPlugin   Kind = "start-plugin"
	DelayPlugin   Kind = "delay-plugin"
	ReplacePlugin Kind = "replace-plugin"
	FailAllocate  Kind = "fail-allocate"
	MarkUnhealthy Kind = "mark-unhealthy"
	MarkHealthy   Kind = "mark-healthy"
	Withdraw      Kind = "withdraw-resource"
	Advertise     Kind = "advertise-resource"

	AwaitTimeouts Kind = "await-timeouts"
	Rest          Kind = "rest"
)

// StartsKubelet reports whether a new kubelet runs after such a step.
func (k Kind) StartsKubelet() bool {
	return k == StartKubelet || k == RestartKubelet || k == StartEarly || k == RollToStock || k == RollToTested || k.Reboots()
}

// Reboots reports whether such a step ends every container.
func (k Kind) Reboots() bool {
	return k == Reboot || k == RebootWithNewIDs || k == RebootWithNewPaths || k == RebootWithNewMemory || k == CutPower
}

// The ways in which the device checkpoint is damaged.
const (
	Stale   = "stale"
	Empty   = "empty"
	Missing = "missing"
)

// The state that a power cut damages.
const (
	CPUState        = "cpu-state"
	MemoryState     = "memory-state"
	AllocationState = "allocation-state"
)

// All stands for every plugin.
const All = "all"

// Step is one action, and how long the node is left alone after it.
type Step struct {
	Kind Kind
	// Subject is the pod, the resource, the kind of damage, or the damaged state.
	Subject string

	Setup    Setup
	Shape    Shape         // of a new pod; of a resize, only its Memory
	Replaces string        // the static pod whose manifest is edited
	Device   int           // the one to mark unhealthy, from 1; zero for all
	Delay    time.Duration // of the plugin's registrations from now on
	HoldBack string        // the plugin that does not register with the new kubelet, or All
	Lost     bool          // the power cut leaves no file, rather than half of one
	NewEnds  bool          // of two instances of a plugin, the new one ends rather than the old

	// Pause, if not zero, is when the next step comes, into whatever the kubelet is
	// doing. Otherwise it comes once the node has caught up.
	Pause time.Duration
}

// Setup is how the kubelet is configured for a whole soak.
type Setup struct {
	MemoryPolicy, TopologyPolicy string
	// ShortWait lets a pod wait for its devices for only ShortWaitTimeout.
	ShortWait bool
	// RuntimeProxy puts a proxy before the runtime, which can then fail some calls.
	RuntimeProxy bool
}

// ShortWaitTimeout is longer than a kubelet may take to notice devices that have come.
const ShortWaitTimeout = 45 * time.Second
