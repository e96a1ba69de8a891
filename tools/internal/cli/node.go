package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

// nodeKind is the value of --node.
type nodeKind string

func (k *nodeKind) String() string { return string(*k) }
func (*nodeKind) Type() string     { return "string" }

func (k *nodeKind) Set(value string) error {
	if value != contract.SandboxNode && value != contract.VMNode {
		return fmt.Errorf("want %s or %s", contract.SandboxNode, contract.VMNode)
	}
	*k = nodeKind(value)
	return nil
}

func (k *nodeKind) register(cmd *cobra.Command) {
	*k = contract.SandboxNode
	cmd.Flags().Var(k, "node", "run the node on this `KIND` of machine: sandbox (private namespaces, as root) or vm (a QEMU guest, as you)")
	_ = cmd.RegisterFlagCompletionFunc("node", // the flag exists
		cobra.FixedCompletions([]string{contract.SandboxNode, contract.VMNode}, cobra.ShellCompDirectiveNoFileComp))
}

// nodeFlags are the flags of the commands that start nodes.
type nodeFlags struct {
	kind     nodeKind
	jobs     int
	sudo     bool
	skipSlow bool
}

func (f *nodeFlags) register(cmd *cobra.Command) {
	f.registerMachine(cmd)
	cmd.Flags().BoolVar(&f.skipSlow, "skip-slow", false, "leave out the specs that take over a minute")
}

func (f *nodeFlags) registerMachine(cmd *cobra.Command) {
	f.kind.register(cmd)
	cmd.Flags().IntVarP(&f.jobs, "jobs", "j", 0, "run `N` nodes at once (default: two sandboxes per CPU, or one guest per two CPUs, and at most 8)")
	cmd.Flags().BoolVar(&f.sudo, "sudo", false, "use sudo to start the node; everything else runs as you")
}

func (f nodeFlags) vm() bool { return f.kind == contract.VMNode }

// sudoForNode ignores --sudo for a guest, which needs no root.
func (f nodeFlags) sudoForNode() bool { return f.sudo && !f.vm() }

func (f nodeFlags) nodesAtOnce() int {
	switch {
	case f.jobs != 0:
		return f.jobs
	case f.vm():
		return min(max(runtime.NumCPU()/2, 1), 8)
	}
	return min(2*runtime.NumCPU(), 8) // a sandbox mostly waits
}

func (a *app) host(f nodeFlags) host.Host {
	return host.Host{Builder: a.builder, Sudo: f.sudo, VM: f.vm(), Debs: a.bundle.Debs()}
}

// suite takes the release on --source as local, or nil.
func (a *app) suite(f nodeFlags, local *repo.Release) *node.Suite {
	f.sudo = f.sudoForNode()
	return &node.Suite{Repo: a.repo, Store: a.store, Builder: a.builder, Host: a.host(f), Local: local, Jobs: f.nodesAtOnce()}
}

// target is the kubelet that --stock and --kubelet choose.
func (a *app) target(branch *series.Branch, stock bool, given string) node.Target {
	if given != "" {
		given = a.path(given)
	}
	return node.Target{Branch: branch, Stock: stock, Given: given, Out: a.outputDir(branch.Name)}
}
