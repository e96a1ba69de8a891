package cli

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

const (
	defaultSoakSteps  = 100
	defaultShrinkTime = 10 * time.Minute
	// pickedSeeds keeps a picked seed short enough to type.
	pickedSeeds = 1_000_000
)

type soakFlags struct {
	contract.Soak
	stock, sudo bool
	kind        nodeKind
	kubelet     string
	replay      string
	shrink      time.Duration
}

func (a *app) soakCommand() *cobra.Command {
	var f soakFlags
	cmd := &cobra.Command{
		Use:   "soak BRANCH",
		Short: "Play a seeded random sequence of faults on a node",
		Long: `Start a real node in private namespaces, and take steps in an order that depends only on the
seed: create, resize and delete pods of many kinds, crash containers, kill the kubelet, damage its
checkpoint, roll to stock and back, reboot, break the runtime, cut off the API server, kill or
delay device plugins, and mark their devices unhealthy.

After each step, check that no device or exclusive CPU has two holders, no running pod lost what
it had or was killed, no pod waits in vain or is held up by another, nothing leaked, and the kubelet
did not crash. If an invariant breaks, look for fewer steps that break it too, print the commands
that replay both, and exit 1. The node needs root, or --node vm.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
	}
	cmd.RunE = a.action(func(ctx context.Context, args []string) error {
		if !cmd.Flags().Changed("seed") && f.replay == "" {
			f.Seed = rand.Uint64N(pickedSeeds)
		}
		return a.soak(ctx, args[0], f)
	})
	cmd.Flags().Uint64Var(&f.Seed, "seed", 0, "play the sequence of seed `N` (default: a random one)")
	cmd.Flags().IntVar(&f.Steps, "steps", defaultSoakSteps, fmt.Sprintf("play `N` steps, %d at most", contract.MaxSoakSteps))
	cmd.Flags().BoolVar(&f.stock, "stock", false, "soak the stock kubelet")
	cmd.Flags().StringVar(&f.kubelet, "kubelet", "", "soak the binary at `PATH`")
	f.kind.register(cmd)
	cmd.Flags().BoolVar(&f.sudo, "sudo", false, "use sudo to start the node; everything else runs as you")
	cmd.Flags().StringVar(&f.replay, "replay", "", "play the steps in `FILE`, one per line, in place of a seed's")
	cmd.Flags().DurationVar(&f.shrink, "shrink", defaultShrinkTime, "shrink a failure for up to `TIME`; 0 turns that off")
	cmd.MarkFlagsMutuallyExclusive("stock", "kubelet")
	cmd.MarkFlagsMutuallyExclusive("replay", "seed")
	cmd.MarkFlagsMutuallyExclusive("replay", "steps")
	a.sourceFlag(cmd)
	return cmd
}

func (a *app) soak(ctx context.Context, name string, f soakFlags) error {
	if f.Steps < 1 || f.Steps > contract.MaxSoakSteps {
		return fault.BadInput("--steps is %d: want 1 to %d", f.Steps, contract.MaxSoakSteps)
	}
	if f.shrink < 0 {
		return fault.BadInput("--shrink is %v: want a time such as 10m, or 0", f.shrink)
	}
	f.ShrinkSeconds = int(math.Ceil(f.shrink.Seconds()))
	if name == series.All {
		return fault.BadInput("soak takes one branch at a time, such as 1.37")
	}
	branch, err := a.repo.Branch(name)
	if err != nil {
		return err
	}
	if f.replay != "" {
		f.replay = a.path(f.replay)
		if f.List, err = node.ReadSteps(f.replay, branch); err != nil {
			return err
		}
		f.Steps = len(f.List)
	}
	_, local, err := a.narrowToSource(ctx, []*series.Branch{branch})
	if err != nil {
		return err
	}
	report, err := a.suite(nodeFlags{kind: f.kind, sudo: f.sudo}, local).Soak(ctx, a.target(branch, f.stock, f.kubelet), f.Soak, f.replay)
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
	played := map[string]int{} // by the first word of the text, since the JSON keeps older names
	for _, step := range r.Played {
		kind, _, _ := strings.Cut(step.Text, " ")
		played[kind]++
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(played)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", played[kind], kind))
	}
	seen := r.Observed
	t.line("steps: %s", strings.Join(kinds, ", "))
	t.line("pods: %d created, %d waited for devices, %d ran, %d rejected with an excuse; %s found nothing running",
		seen.PodsCreated, seen.PodsWaited, seen.PodsRan, seen.PodsRejected, count(seen.IdleCrashes, "crash", "crashes"))
	t.line("checked: %d device holders, %d exclusive CPU holders, %d containers across a kubelet restart",
		seen.DeviceHolders, seen.CPUHolders, seen.Survivors)
	for _, excuse := range slices.Sorted(maps.Keys(r.Excused)) {
		t.line("excused %s: %s", count(r.Excused[excuse], "time", "times"), excuse)
	}
	switch r.Outcome {
	case contract.Green:
		t.line("%s, %s: no invariant broke in %s and %d closing ones (%.0fs)",
			r.Branch, r.Title(), count(r.Steps, "step", "steps"), len(r.Played)-r.Steps, r.Seconds)
		return
	case contract.Red:
		t.line("%s, %s: step %d broke the invariant %q", r.Branch, r.Title(), len(r.Played), r.Invariant)
	default:
		t.line("%s, %s: error at step %d", r.Branch, r.Title(), len(r.Played))
	}
	t.indented("  ", r.Message)
	t.line("replay: %s", r.Replay)
	if len(r.Shrunk) > 0 {
		t.line("shrunk to %s:", count(len(r.Shrunk), "step", "steps"))
		t.indented("  ", strings.Join(r.Shrunk, "\n"))
	}
	if r.ReplayShrunk != "" {
		t.line("replay those: %s", r.ReplayShrunk)
	}
	if r.Logs != "" {
		t.line("logs: %s", r.Logs)
	}
}
