package contract

// MaxSoakSteps bounds a soak, since the node keeps its logs in memory.
const MaxSoakSteps = 2000

// Soak asks "suite run" for a seeded random sequence in place of specs. It then
// prints one JSON SoakEvent per line, and exits 0 once it has printed the result.
type Soak struct {
	Seed  uint64 `json:"seed"`
	Steps int    `json:"steps"`
	// PodsWait promises that the kubelet lets a pod wait for its devices. A new pod
	// that is rejected while the plugin is away then breaks an invariant too.
	// A kubelet that has the metrics of retryable-admission makes that promise itself.
	PodsWait bool `json:"podsWait"`
	// Fixes are those that a patched kubelet carries. They decide which defects are excused.
	Fixes []string `json:"fixes,omitempty"`
	// List, if set, is played in place of the seed's steps. Each entry is the Text of a SoakStep.
	List []string `json:"list,omitempty"`
	// ShrinkSeconds is how long to look for fewer steps that break the same invariant.
	ShrinkSeconds int `json:"shrinkSeconds,omitempty"`
}

// SoakEvent has one field set.
type SoakEvent struct {
	Begins *SoakStep `json:"begins,omitempty"`
	// Tries is a shorter list of steps that is about to be played.
	Tries  []string    `json:"tries,omitempty"`
	Result *SoakResult `json:"result,omitempty"`
}

// SoakStep is one step. Those numbered above Soak.Steps close the run: they mend
// the node, drain it and allocate everything.
type SoakStep struct {
	Number int    `json:"number"`
	Kind   string `json:"kind"`
	Text   string `json:"text"`
}

// SoakResult is how a soak ended.
type SoakResult struct {
	// Outcome is Red for a broken invariant, and Error if the node could not be driven.
	Outcome   Outcome `json:"outcome"`
	Invariant string  `json:"invariant,omitempty"`
	// Message is what was seen, or the error.
	Message string `json:"message,omitempty"`
	// Played ends with the step at which the soak stopped.
	Played   []SoakStep     `json:"played"`
	Kinds    map[string]int `json:"kinds"` // how many of Played are of each kind
	Observed SoakCounts     `json:"observed"`
	// Excused counts, by name, the pods for which a known defect or limit was the excuse.
	Excused map[string]int `json:"excused,omitempty"`
	// Shrunk is the shortest list of steps that was seen to break the invariant in the same way.
	Shrunk  []string `json:"shrunk,omitempty"`
	Seconds float64  `json:"seconds"`
	Logs    string   `json:"logs,omitempty"`
}

// SoakCounts says how much a soak really saw, so that an empty run shows.
type SoakCounts struct {
	PodsCreated int `json:"podsCreated"`
	PodsRan     int `json:"podsRan"`
	// PodsWaited were seen to wait for devices.
	PodsWaited int `json:"podsWaited"`
	// PodsRejected ended before they ran, with an excuse.
	PodsRejected int `json:"podsRejected"`
	// DeviceHolders and CPUHolders are the running containers with a device or an
	// exclusive CPU, summed over the steps.
	DeviceHolders int `json:"deviceHolders"`
	CPUHolders    int `json:"cpuHolders"`
	// Survivors are the containers that kept running, summed over the kubelet's starts.
	Survivors int `json:"survivors"`
	// IdleCrashes are the crash steps that found no running container.
	IdleCrashes int `json:"idleCrashes"`
}
