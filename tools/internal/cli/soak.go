package cli

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

const (
	defaultSoakSteps = 100
	// pickedSeeds keeps a picked seed short enough to type.
	pickedSeeds = 1_000_000
)

type soakFlags struct {
	contract.Soak
	stock, sudo bool
	kubelet     string
}

func (a *app) soakCommand() *cobra.Command {
	var f soakFlags
	cmd := &cobra.Command{
		Use:   "soak BRANCH",
		Short: "Play a seeded random sequence of faults on a node",
		Long: `Start a real node in private namespaces. Create and delete pods, crash containers, kill the
kubelet, stop the runtime, reboot, kill or delay the device plugin, and mark its devices
unhealthy, in an order that depends only on the seed.

After each step, check that no device or exclusive CPU has two holders,
no running pod lost what it had or was killed, nothing leaked, and the kubelet did not crash.
If an invariant breaks, print the command that replays the run, and exit 1. The node needs root.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
	}
	cmd.RunE = a.action(func(ctx context.Context, args []string) error {
		if !cmd.Flags().Changed("seed") {
			f.Seed = rand.Uint64N(pickedSeeds)
		}
		return a.soak(ctx, args[0], f)
	})
	cmd.Flags().Uint64Var(&f.Seed, "seed", 0, "play the sequence of seed `N` (default: a random one)")
	cmd.Flags().IntVar(&f.Steps, "steps", defaultSoakSteps, fmt.Sprintf("play `N` steps, %d at most", contract.MaxSoakSteps))
	cmd.Flags().BoolVar(&f.stock, "stock", false, "soak the stock kubelet")
	cmd.Flags().StringVar(&f.kubelet, "kubelet", "", "soak the binary at `PATH`")
	cmd.Flags().BoolVar(&f.sudo, "sudo", false, "use sudo to start the node; everything else runs as you")
	cmd.MarkFlagsMutuallyExclusive("stock", "kubelet")
	a.sourceFlag(cmd)
	return cmd
}

func (a *app) soak(ctx context.Context, name string, f soakFlags) error {
	if f.Steps < 1 || f.Steps > contract.MaxSoakSteps {
		return fault.BadInput("--steps is %d: want 1 to %d", f.Steps, contract.MaxSoakSteps)
	}
	if name == series.All {
		return fault.BadInput("soak takes one branch at a time, such as 1.37")
	}
	branch, err := a.repo.Branch(name)
	if err != nil {
		return err
	}
	_, local, err := a.narrowToSource(ctx, []*series.Branch{branch})
	if err != nil {
		return err
	}
	report, err := a.suite(nodeFlags{sudo: f.sudo}, local).Soak(ctx, a.target(branch, f.stock, f.kubelet), f.Soak)
	if err != nil {
		return err
	}
	if err := a.print(report, func(t *text) { describeSoak(t, report) }); err != nil {
		return err
	}
	return report.Failure()
}

func describeSoak(t *text, r node.SoakReport) {
	if r.Outcome != contract.Green {
		for _, step := range r.Played {
			t.line("%4d  %s", step.Number, step.Text)
		}
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(r.Kinds)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", r.Kinds[kind], kind))
	}
	seen := r.Observed
	t.line("steps: %s", strings.Join(kinds, ", "))
	t.line("pods: %d created, %d ran, %d rejected with no healthy device; %s found nothing running",
		seen.PodsCreated, seen.PodsRan, seen.PodsRejected, count(seen.IdleCrashes, "crash", "crashes"))
	t.line("checked: %d device holders, %d exclusive CPU holders, %d containers across a kubelet restart",
		seen.DeviceHolders, seen.CPUHolders, seen.Survivors)
	switch r.Outcome {
	case contract.Green:
		t.line("%s, seed %d: no invariant broke in %s and %d closing ones (%.0fs)",
			r.Branch, r.Seed, count(r.Steps, "step", "steps"), len(r.Played)-r.Steps, r.Seconds)
		return
	case contract.Red:
		t.line("%s, seed %d: step %d broke the invariant %q", r.Branch, r.Seed, len(r.Played), r.Invariant)
	default:
		t.line("%s, seed %d: error at step %d", r.Branch, r.Seed, len(r.Played))
	}
	t.indented("  ", r.Message)
	t.line("replay: %s", r.Replay)
	if r.Logs != "" {
		t.line("logs: %s", r.Logs)
	}
}
