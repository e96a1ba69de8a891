// Package contract is what the kubequilt tool and the node suite say to each
// other. The suite is a program of its own, so that a vendor's specs need no
// rebuild of the tool:
//
//	suite list          prints a JSON array of Spec
//	suite run RUN.json  starts one node, and prints one JSON Result per line
//
// "suite run" exits 0 when it has printed a result for every spec, whatever
// the outcomes; ExitHostLacks when this host cannot run a node; and otherwise
// 1, with the cause on stderr. Several may run at once. On SIGINT or SIGTERM,
// or when its parent dies, it removes the node and exits.
package contract

import "fmt"

// ExitHostLacks is the suite's exit code when the host cannot run a node.
const ExitHostLacks = 3

// CgroupV2Minor is the oldest minor whose kubelet knows cgroup v2.
const CgroupV2Minor = 19

// SymptomMarker in a failure message makes that failure red and not an error.
const SymptomMarker = "SYMPTOM:"

// Kind says on which kubelets a spec is expected to pass.
type Kind string

// The kinds of spec.
const (
	Proof   Kind = "proof"   // red without its fix, green with it
	Guard   Kind = "guard"   // green on every kubelet
	Feature Kind = "feature" // runs only on a kubelet that has its fix
	Known   Kind = "known"   // a defect with no fix: red on stock and patched
)

// Outcome is how one test ended on one kubelet.
type Outcome string

// The outcomes.
const (
	Green   Outcome = "green"
	Red     Outcome = "red"   // failed with SymptomMarker
	Error   Outcome = "error" // failed in any other way
	Skipped Outcome = "skipped"
)

// Spec describes one node spec.
type Spec struct {
	Name string `json:"name"` // unique, and the full text of the spec
	Kind Kind   `json:"kind"`
	// Fix is the fix that a proof or feature spec belongs to, or the name of a known defect.
	Fix string `json:"fix,omitempty"`
	// Labels are what a Proof-E2E trailer can name. They include Fix.
	Labels []string `json:"labels,omitempty"`
	Slow   bool     `json:"slow,omitempty"`  // takes over a minute
	Bench  bool     `json:"bench,omitempty"` // only measures
	// Since and Until bound the minors, such as 20 for 1.20, whose kubelets
	// have the interfaces that the spec drives. Zero means no bound.
	Since int `json:"since,omitempty"`
	Until int `json:"until,omitempty"`
	// WithStock says that the spec also starts a stock kubelet: that of the
	// minor From, or of the tested kubelet's own if From is zero.
	WithStock bool `json:"withStock,omitempty"`
	From      int  `json:"from,omitempty"`
	// OnMachine says that the spec drives a guest from outside, so that it needs Run.VM.
	OnMachine bool `json:"onMachine,omitempty"`
	// WithPackage says that the spec installs Run.Package.
	WithPackage bool `json:"withPackage,omitempty"`
	NUMANodes   int  `json:"numaNodes,omitempty"` // the fewest that the node must have
}

// OutOfRange says why the spec cannot drive a kubelet of this minor, or is empty.
func (s Spec) OutOfRange(minor int) string {
	switch {
	case minor < s.Since:
		return fmt.Sprintf("it needs 1.%d or later", s.Since)
	case s.Until != 0 && minor > s.Until:
		return fmt.Sprintf("it needs 1.%d or earlier", s.Until)
	}
	return ""
}

// Unmet says what the spec needs and such a node lacks, or is empty.
func (s Spec) Unmet(vm bool, numaNodes int) string {
	switch {
	case s.OnMachine && !vm:
		return "it needs a machine of its own: give --node vm"
	case s.NUMANodes > numaNodes:
		return fmt.Sprintf("it needs %d NUMA nodes, and the node has %d", s.NUMANodes, numaNodes)
	}
	return ""
}

// Run asks for some specs to be run on one kubelet. All paths are absolute.
type Run struct {
	Kubelet   string `json:"kubelet"`
	Minor     int    `json:"minor"` // of the kubelet, such as 27
	APIServer string `json:"apiServer"`
	// Stock has, by minor, the stock kubelets that the specs also start.
	Stock map[int]string `json:"stock,omitempty"`
	// Workload is e2e_node/cmd/workload, statically linked: the only program
	// in the node's images.
	Workload string `json:"workload"`
	// Programs maps containerd, containerd-shim-runc-v2, ctr, runc and etcd to their paths.
	Programs map[string]string `json:"programs"`
	// LibraryPath lists directories of shared libraries that Programs need
	// and the host lacks.
	LibraryPath []string `json:"libraryPath,omitempty"`
	// LogDir gets a directory for each spec that is not green.
	LogDir string   `json:"logDir"`
	Specs  []string `json:"specs"` // by name
	// Soak, if set, is played in place of Specs.
	Soak *Soak `json:"soak,omitempty"`
	VM   *VM   `json:"vm,omitempty"`
	// Package is the branch's deb, for the specs that install it.
	Package string `json:"package,omitempty"`
	// Describe asks for a Description line from each node, before its results.
	Describe bool `json:"describe,omitempty"`
}

// Result is the outcome of one spec.
type Result struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Message is the symptom without its marker, the error, or why it was skipped.
	Message string  `json:"message,omitempty"`
	Seconds float64 `json:"seconds"`
	Logs    string  `json:"logs,omitempty"` // the directory with the node's logs
	// Figures are measurements that the spec took, by name, for "make bench".
	Figures map[string]float64 `json:"figures,omitempty"`
}
