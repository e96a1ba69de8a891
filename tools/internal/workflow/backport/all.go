package backport

import (
	"context"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// AllFixes ports every built-in fix that a branch needs and lacks, in the built-in order.
func AllFixes(ctx context.Context, w *operation.Workflow, to []string) (*operation.Report, error) {
	return w.Start(ctx, "backport --all-fixes --to "+strings.Join(to, ","), Verb, func(started *operation.Operation) error {
		o := run{started}
		builtin, err := o.BuiltInBranches()
		if err != nil {
			return err
		}
		for _, name := range to {
			branches, err := w.Repo.Select(name)
			if err != nil {
				return err
			}
			for _, b := range branches {
				if err := o.planAllFixes(b, builtin); err != nil {
					return err
				}
			}
		}
		if len(o.Branches) == 0 {
			return fault.BadInput("there is no branch to port to; start one with `kubequilt branch new`")
		}
		return nil
	})
}

func (o run) planAllFixes(b *series.Branch, builtin []*series.Branch) error {
	if slices.Contains(o.Branches, b.Name) {
		return nil
	}
	o.Branches = append(o.Branches, b.Name)
	nearest := operation.Nearest(builtin, series.Minor(b.Name), func(*series.Branch) bool { return true })
	var fixes []string
	for _, from := range append([]*series.Branch{nearest}, builtin...) {
		for _, e := range from.Entries {
			if !slices.Contains(fixes, e.Fix) {
				fixes = append(fixes, e.Fix)
			}
		}
	}
	unneeded := map[string]series.Omission{}
	for _, fix := range fixes {
		ranges, err := o.BuiltIn.Ranges(fix)
		if err != nil {
			return err
		}
		found, local, ours := ranges.At(b.Base), b.Status(fix).Status, nearest.Status(fix).Status
		why, spared := found.Omission()
		switch {
		case local == series.Carried || local == series.Upstream || local == series.NotAffected:
		case spared:
			unneeded[fix] = why
		case ours == series.Carried || found.Status == series.StateAffected && ours != series.Affected: // else it could not be ported that far
			o.Steps = append(o.Steps, &operation.Step{Branch: b.Name, Fix: fix})
		default:
			o.Warnings = append(o.Warnings, "kubequilt has no "+fix+" for "+b.Base+"; `kubequilt backport "+fix+" --to "+b.Name+"` tries to port it")
		}
	}
	if len(unneeded) == 0 {
		return nil
	}
	return o.EditConfig(b, func(f *series.ConfigFile) {
		for _, fix := range fixes {
			if why, ok := unneeded[fix]; ok {
				f.Omit(fix, why)
			}
		}
	})
}
