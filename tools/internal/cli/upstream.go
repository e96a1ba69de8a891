package cli

import (
	"context"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
	"github.com/kubequilt/kubequilt/tools/internal/verify/upstream"
)

func (a *app) upstreamE2ECommand() *cobra.Command {
	var request upstream.Request
	var focus string
	var list bool
	node := nodeFlags{kind: contract.VMNode}
	cmd := &cobra.Command{
		Use:   "upstream-e2e BRANCH",
		Short: "Run upstream's own node specs on the patched kubelet, in a VM",
		Long: `Build the base's test/e2e_node, and run its device, pod-resources, CPU, memory and topology specs on the
patched kubelet. A spec that fails is tried again, and then on stock. Writes upstream.json, upstream-junit.xml
and the logs to _output/BRANCH/. A spec that is regressed or in error exits 1. It needs 1.27 or later.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
		RunE: a.action(func(ctx context.Context, args []string) (err error) {
			if request.Focus, err = regexp.Compile(focus); err != nil {
				return fault.BadInput("--focus: %w", err)
			}
			if request.Release, err = a.release(ctx, args[0]); err != nil {
				return err
			}
			request.Builder, request.Host, request.Jobs, request.Out = a.builder, a.host(node), node.nodesAtOnce(), a.outputDir(request.Release.Name)
			if list {
				return a.listUpstream(ctx, request)
			}
			result, err := request.Run(ctx)
			if err != nil {
				return err
			}
			return a.describeUpstream(result)
		}),
	}
	cmd.Flags().StringVar(&focus, "focus", upstream.DefaultFocus, "run the specs whose name matches `RE`")
	cmd.Flags().Var(&request.Shard, "shard", "run only part `I/N` of those specs, such as 2/4")
	cmd.Flags().BoolVar(&request.Resume, "resume", false, "keep the results in upstream.json, and run only what it lacks")
	cmd.Flags().BoolVar(&list, "list", false, "list the specs, and run none")
	cmd.Flags().IntVarP(&node.jobs, "jobs", "j", 0, "run `N` guests at once (default: one per two CPUs, and at most 8)")
	return cmd
}

func (a *app) listUpstream(ctx context.Context, request upstream.Request) error {
	names, err := request.List(ctx)
	if err != nil {
		return err
	}
	return a.print(names, func(t *text) {
		for _, name := range names {
			t.line("%s", name)
		}
	})
}

func (a *app) describeUpstream(result *report.Upstream) error {
	failed := 0
	for _, spec := range result.Specs {
		if spec.Verdict.Fails() {
			failed++
		}
	}
	err := a.print(result, func(t *text) {
		for _, spec := range result.Specs {
			t.line("%-18s  %s", spec.Verdict, spec.Name)
			run := contract.Result{Message: spec.Reason}
			if spec.Verdict.Fails() {
				run.Logs = spec.Logs
			}
			describeRun(t, "    ", run)
		}
		t.line("%s: %s", result.Branch, result.Counts())
	})
	if err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%s regressed or in error", count(failed, "upstream spec is", "upstream specs are"))
}
