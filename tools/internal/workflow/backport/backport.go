// Package backport brings a fix, a patch file or commits to branches that lack them.
package backport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// run is an operation with this package's methods.
type run struct{ *operation.Operation }

// Fix ports a fix that some branch carries, or else the built-in series, to other branches.
// From, if set, is the branch whose variant they get.
func Fix(ctx context.Context, w *operation.Workflow, fix, from string, to []string) (*operation.Report, error) {
	return start(ctx, w, fix, from, to, func(o run, branches []*series.Branch) ([]int, error) {
		builtin, err := o.BuiltInBranches()
		if err != nil {
			return nil, err
		}
		if from != "" {
			if !slices.Contains(carriers(slices.Concat(branches, builtin), fix), series.Minor(from)) {
				return nil, fault.BadInput("--from %s: no branch of that name carries %q, here or built in; `kubequilt status` shows the fixes", from, fix)
			}
			return []int{series.Minor(from)}, nil
		}
		if sources := carriers(branches, fix); len(sources) > 0 {
			return sources, nil
		}
		if len(carriers(builtin, fix)) == 0 {
			return nil, fault.BadInput("no branch carries %q; `kubequilt status` shows the fixes, and --patch takes a file", fix)
		}
		for _, name := range o.Branches {
			err = errors.Join(err, o.learnUpstream(series.Named(branches, name), series.Named(builtin, name), []string{fix}))
		}
		return carriers(builtin, fix), err
	})
}

// Patch ports a patch as a new fix. From is the release that it is for; if that
// is empty, each branch takes it from the nearest one that it applies to.
func Patch(ctx context.Context, w *operation.Workflow, fix string, p *patch.Patch, from string, to []string) (*operation.Report, error) {
	p.Subject = cmp.Or(p.Subject, fix)
	return start(ctx, w, fix, "", to, func(o run, branches []*series.Branch) ([]int, error) {
		origins, err := o.originsOf(ctx, p, from, branches)
		if err != nil {
			return nil, err
		}
		return o.takeForeign(ctx, branches, origins, series.NewEntry(fix, p))
	})
}

// start plans the steps. Prepare returns the minors that have the change to begin with.
func start(ctx context.Context, w *operation.Workflow, what, from string, to []string, prepare func(run, []*series.Branch) ([]int, error)) (*operation.Report, error) {
	return w.Start(ctx, "backport "+what+" --to "+strings.Join(to, ","), Verb, func(started *operation.Operation) error {
		o := run{started}
		for _, name := range to {
			names, err := w.Repo.Resolve(name)
			if err != nil {
				return err
			}
			o.Branches = append(o.Branches, names...)
		}
		if len(o.Branches) == 0 {
			return fault.BadInput("there is no branch to port to; start one with `kubequilt branch new`")
		}
		branches, err := w.Repo.Select(series.All)
		if err != nil {
			return err
		}
		sources, err := prepare(o, branches)
		if err != nil {
			return err
		}
		o.Branches = operation.Outwards(o.Branches, sources)
		for _, branch := range o.Branches {
			if o.Input == nil {
				o.Steps = append(o.Steps, &operation.Step{Branch: branch, Fix: what, From: from, Pinned: from != ""})
				continue
			}
			for _, h := range o.Input.Patches {
				o.Steps = append(o.Steps, &operation.Step{Branch: branch, Fix: h.Fix})
			}
		}
		return nil
	})
}

// originsOf finds the trees that a patch applies to: a release, or one with its branch's series.
func (o run) originsOf(ctx context.Context, p *patch.Patch, from string, branches []*series.Branch) ([]operation.Origin, error) {
	versions, placement := []string{from}, patch.Nearest
	if series.Minor(from) >= 0 {
		b, err := o.Repo.Branch(from)
		if err != nil {
			return nil, err
		}
		versions = []string{b.Base}
	}
	if from == "" {
		versions, placement = nil, patch.Exact
		for _, b := range branches {
			versions = append(versions, b.Base)
		}
	}
	var origins, appliedTo []operation.Origin
	var refusals []string
	for _, version := range versions {
		stock := operation.Origin{Name: version, Version: version, Minor: series.Minor(series.BranchOf(version))}
		candidates := []operation.Origin{stock}
		if i := slices.IndexFunc(branches, func(b *series.Branch) bool { return b.Base == version }); i >= 0 && len(branches[i].Entries) > 0 {
			candidates = append(candidates, operation.Origin{Name: branches[i].Name, Version: version, Minor: stock.Minor, Under: operation.Hold(branches[i].Entries...)})
		}
		for i, candidate := range candidates {
			tree, err := o.OriginTree(ctx, candidate, nil)
			if err != nil {
				return nil, err
			}
			if err = tree.ApplyWith(p, placement); err == nil {
				origins = append(origins, candidate)
				break
			}
			if errors.Is(err, patch.ErrApplied) {
				appliedTo = append(appliedTo, candidate)
			}
			if first, _, _ := strings.Cut(err.Error(), "\n"); i == 0 {
				refusals = append(refusals, fmt.Sprintf("  %s: %s", version, first))
			}
		}
	}
	if len(origins) == 0 { // the port will find that a target has it
		origins = appliedTo
	}
	if len(origins) == 0 {
		return nil, fault.BadInput("the patch does not apply to %s\n%s\nName the release that it was written for with --from VERSION",
			cmp.Or(from, "the base of any branch"), strings.Join(refusals, "\n"))
	}
	return origins, nil
}

// takeForeign makes patches from outside the operation's input, and returns the minors of their origins.
func (o run) takeForeign(ctx context.Context, branches []*series.Branch, origins []operation.Origin, entries ...*series.Entry) (minors []int, err error) {
	for _, e := range entries {
		if err := series.CheckFixName(e.Fix); err != nil {
			return nil, err
		}
		for _, b := range branches {
			if err := o.checkNameFree(ctx, b, e); err != nil {
				return nil, err
			}
		}
	}
	o.Input = &operation.Input{Patches: operation.Hold(entries...), Origins: origins, Foreign: true}
	for _, from := range origins {
		minors = append(minors, from.Minor)
	}
	return minors, nil
}

// checkNameFree refuses to call a change "there already" because a target has another of the same name.
func (o run) checkNameFree(ctx context.Context, b *series.Branch, e *series.Entry) error {
	old := b.Entry(e.Fix)
	if old == nil || !slices.Contains(o.Branches, b.Name) {
		return nil
	}
	base, err := o.Store.Pinned(ctx, b.Base, b.Hash)
	if err != nil {
		return err
	}
	tree, err := b.Apply(base, b.Entries[:slices.Index(b.Entries, old)+1])
	switch {
	case err != nil || tree.Has(e.Patch):
		return err
	case old.Patch.Subject == e.Patch.Subject:
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s has this subject and other lines, and stays; to replace it, run `kubequilt drop %s --from %s` first", old.File(), e.Fix, b.Name))
		return nil
	}
	return fault.BadInput("branch %s has another change under the name %s; give this one its own with --as FIX", b.Name, e.Fix)
}
