package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

// nodeFlags are the flags of the commands that start nodes.
type nodeFlags struct {
	jobs     int
	sudo     bool
	skipSlow bool
}

func (f *nodeFlags) register(cmd *cobra.Command) {
	f.registerMachine(cmd)
	cmd.Flags().BoolVar(&f.skipSlow, "skip-slow", false, "leave out the specs that take over a minute")
}

func (f *nodeFlags) registerMachine(cmd *cobra.Command) {
	// A node mostly waits, so there can be more nodes than CPUs.
	cmd.Flags().IntVarP(&f.jobs, "jobs", "j", min(2*runtime.NumCPU(), 8), "run `N` nodes at once")
	cmd.Flags().BoolVar(&f.sudo, "sudo", false, "use sudo to start the node; everything else runs as you")
}

func (a *app) host(sudo bool) host.Host {
	return host.Host{Cache: a.cache, Log: a.log, Sudo: sudo, Debs: a.bundle.Debs()}
}

// suite takes the release on --source as local, or nil.
func (a *app) suite(f nodeFlags, local *repo.Release) *node.Suite {
	return &node.Suite{Repo: a.repo, Store: a.store, Builder: a.builder, Host: a.host(f.sudo), Local: local, Jobs: f.jobs}
}

// target is the kubelet that --stock and --kubelet choose.
func (a *app) target(branch *series.Branch, stock bool, given string) node.Target {
	if given != "" {
		given = a.path(given)
	}
	return node.Target{Branch: branch, Stock: stock, Given: given, Out: a.outputDir(branch.Name)}
}
