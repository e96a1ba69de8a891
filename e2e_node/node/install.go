package node

import (
	"fmt"
	"syscall"
)

// kubeletBuild is one of the kubelets in the sandbox.
type kubeletBuild struct {
	program string
	minor   int
}

func stockKubelet(minor int) kubeletBuild {
	return kubeletBuild{program: fmt.Sprintf("kubelet-stock-1.%d", minor), minor: minor}
}

// InstallTested selects the kubelet under test for the next start, which is the default when a spec begins. Like
// a package manager, it leaves a running kubelet alone.
func (n *Node) InstallTested() { n.installed = kubeletBuild{program: "kubelet", minor: n.order.Minor} }

// InstallStock selects the branch's stock kubelet for the next start.
func (n *Node) InstallStock() { n.InstallStockOf(n.order.Minor) }

// InstallStockOf selects the stock kubelet of a minor version for the next start.
func (n *Node) InstallStockOf(minor int) {
	if n.order.Stock[minor] == "" {
		n.fail(fmt.Errorf("the node has no stock 1.%d kubelet: mark the spec suite.WithStock or suite.UpgradeFrom(%d)", minor, minor))
	}
	n.installed = stockKubelet(minor)
}

// WithoutAPIServer runs do while the API server is unreachable, even for the spec.
func (n *Node) WithoutAPIServer(do func()) {
	n.Must(n.apiServer.cmd.Process.Signal(syscall.SIGSTOP))
	defer func() { n.Must(n.apiServer.cmd.Process.Signal(syscall.SIGCONT)) }()
	do()
}
