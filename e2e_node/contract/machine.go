package contract

// The kinds of node.
const (
	SandboxNode = "sandbox"
	VMNode      = "vm"
)

// VM asks "suite run" for a QEMU guest in place of the sandbox. That needs no
// root, and only those of Run.Programs that should replace the guest's own.
type VM struct {
	Image    string `json:"image"` // the directory with the guest's kernel and disk
	KVM      bool   `json:"kvm,omitempty"`
	CgroupV1 bool   `json:"cgroupV1,omitempty"`
}

// Node is what a node found itself to be.
type Node struct {
	Kind         string `json:"kind"`
	Kernel       string `json:"kernel"`
	Cgroup       string `json:"cgroup"` // v1 or v2
	CgroupDriver string `json:"cgroupDriver"`
	Runtime      string `json:"runtime"` // such as "containerd 2.3.7"
	CPUs         int    `json:"cpus"`
	NUMANodes    int    `json:"numaNodes"`
	Emulated     bool   `json:"emulated,omitempty"`
}

// Description is the line with which a node answers Run.Describe.
type Description struct {
	Node *Node `json:"node"`
}
