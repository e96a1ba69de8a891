package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

type e2eFlags struct {
	nodeFlags
	stock, list    bool
	kubelet, focus string
}

func (a *app) e2eCommand() *cobra.Command {
	var f e2eFlags
	cmd := &cobra.Command{
		Use:   "e2e BRANCH",
		Short: "Run the node specs on one kubelet",
		Long: `Start a real node in private namespaces and run the specs on the patched kubelet, the stock
one, or any kubelet of that minor version. The exit code is 1 if any spec is not green.
The node needs root, or --node vm.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(series.All),
		RunE:              a.action(func(ctx context.Context, args []string) error { return a.e2e(ctx, args, f) }),
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&f.stock, "stock", false, "test the stock kubelet")
	cmd.Flags().StringVar(&f.kubelet, "kubelet", "", "test the binary at `PATH`, and report which defects it has")
	cmd.Flags().StringVar(&f.focus, "focus", "", "run only the specs whose name or label matches `RE`")
	cmd.Flags().BoolVar(&f.list, "list", false, "list the specs without running them")
	cmd.MarkFlagsMutuallyExclusive("stock", "kubelet")
	a.sourceFlag(cmd)
	return cmd
}

func (a *app) e2e(ctx context.Context, args []string, f e2eFlags) error {
	branches, err := a.repo.Select(args[0])
	if err != nil {
		return err
	}
	filter := node.Filter{SkipSlow: f.skipSlow, VM: f.vm()}
	if filter.Focus, err = regexp.Compile(f.focus); err != nil {
		return fault.BadInput("--focus: %w", err)
	}
	if f.kubelet != "" && args[0] == series.All {
		return fault.BadInput("--kubelet needs the one branch that the binary belongs to")
	}
	branches, local, err := a.narrowToSource(ctx, branches)
	if err != nil {
		return err
	}
	suite := a.suite(f.nodeFlags, local)
	if f.list {
		return a.listSpecs(ctx, branches, suite, filter)
	}
	var surveys []node.Survey
	failed := 0
	for _, branch := range branches {
		survey, err := suite.Survey(ctx, a.target(branch, f.stock, f.kubelet), filter)
		if err != nil {
			return err
		}
		surveys, failed = append(surveys, survey), failed+survey.Failed()
	}
	err = a.print(oneOrAll(args, surveys), func(t *text) {
		for _, survey := range surveys {
			describeSurvey(t, survey, f.stock || f.kubelet != "")
		}
	})
	if err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%s not green", count(failed, "spec is", "specs are"))
}

func (a *app) listSpecs(ctx context.Context, branches []*series.Branch, suite *node.Suite, filter node.Filter) error {
	specs, err := suite.Specs(ctx)
	if err != nil {
		return err
	}
	type row struct {
		contract.Spec
		Branch string `json:"branch"`
		Skip   string `json:"skip,omitempty"`
	}
	rows := []row{}
	for _, branch := range branches {
		for _, role := range node.Roles(specs, branch, filter) {
			role.Kind = role.As
			rows = append(rows, row{role.Spec, branch.Name, role.Skip})
		}
	}
	return a.print(rows, func(t *text) {
		for _, r := range rows {
			if r.Skip != "" {
				r.Kind = "skipped"
			}
			t.line("%s\t%s\t%s\t%s", r.Branch, r.Kind, cmp.Or(r.Fix, "-"), r.Name)
		}
	})
}

func describeSurvey(t *text, s node.Survey, withDefects bool) {
	for _, spec := range s.Specs {
		if spec.Kind == contract.Known {
			spec.Name += " (an open defect)"
		}
		t.line("%-7s  %s", spec.Outcome, spec.Name)
		describeRun(t, "         ", spec.Result)
	}
	t.line("%s: %d green, %d red, %d in error, %d skipped", s.Branch,
		s.Count(contract.Green), s.Count(contract.Red), s.Count(contract.Error), s.Count(contract.Skipped))
	if withDefects && len(s.Defects) > 0 {
		t.line("\nDEFECT\tIN THIS KUBELET\tSYMPTOM")
		for _, d := range s.Defects {
			if d.Open {
				d.Fix += " (open)"
			}
			t.line("%s\t%s\t%s", d.Fix, d.Finding, cmp.Or(d.Symptom, d.Reason))
		}
	}
}

func describeRun(t *text, indent string, run contract.Result) {
	if run.Message != "" {
		t.indented(indent, run.Message)
	}
	if run.Logs != "" {
		t.line("%slogs: %s", indent, run.Logs)
	}
}
