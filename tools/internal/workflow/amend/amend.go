// Package amend carries a change of a fix to the other branches that have the fix.
package amend

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// run is an operation with this package's methods.
type run struct{ *operation.Operation }

// Amend carries what has changed in a fix since a git revision from one branch to others.
func Amend(ctx context.Context, w *operation.Workflow, fix, from, since string, to []string) (*operation.Report, error) {
	return w.Start(ctx, "amend "+fix+" --from "+from+" --to "+strings.Join(to, ","), Verb, func(started *operation.Operation) error {
		o := run{started}
		now, err := o.Current(ctx, from)
		if err != nil {
			return err
		}
		if _, err := now.Carried(fix); err != nil {
			return err
		}
		then, err := o.branchAt(ctx, from, since)
		if err != nil {
			return err
		}
		if then.Entry(fix) == nil {
			return fault.BadInput("at %s, branch %s does not carry %s; bring a new fix to other branches with `kubequilt backport`", since, from, fix)
		}
		o.Amending = &operation.Amendment{Fix: fix, From: from, Old: upTo(then, fix), New: upTo(now.Branch, fix), Targets: map[string]operation.Origin{}}
		change, err := o.deltaOf(ctx, o.Amending.Old, o.Amending.New)
		if err != nil {
			return err
		}
		if o.Warnings = change.warnings(); change.isEmpty() && len(o.Warnings) == 0 {
			return fault.BadInput("%s on %s has not changed since %s\nRun `kubequilt save %s` first; or, if the change is committed, name the commit before it with --since", fix, from, since, from)
		}
		return o.planAmend(ctx, to)
	})
}

func (o run) branchAt(ctx context.Context, name, revision string) (*series.Branch, error) {
	files, err := history.FilesAt(ctx, o.Repo.Dir, revision, "series", "patches")
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	b, err := (&series.Repo{FS: files}).Branch(name)
	if err != nil {
		return nil, fmt.Errorf("at the git revision %s: %w", revision, err)
	}
	return b, nil
}

// upTo holds a branch's series as far as a fix, which is the last patch.
func upTo(b *series.Branch, fix string) operation.Origin {
	return operation.Origin{Name: b.Name, Minor: series.Minor(b.Name), Version: b.Base, Under: operation.Hold(b.Entries[:slices.Index(b.Entries, b.Entry(fix))+1]...)}
}

func (o run) planAmend(ctx context.Context, to []string) error {
	a, files := o.Amending, map[string]string{}
	for _, wanted := range to {
		branches, err := o.Repo.Select(wanted)
		if err != nil {
			return err
		}
		for _, b := range branches {
			switch {
			case wanted == series.All && (b.Name == a.From || b.Entry(a.Fix) == nil):
				continue
			case b.Name == a.From:
				return fault.BadInput("%s is the branch that the change comes from; leave it out of --to", b.Name)
			case b.Entry(a.Fix) == nil:
				return fault.BadInput("branch %s does not carry %s; bring it with `kubequilt backport %s --to %s`", b.Name, a.Fix, a.Fix, b.Name)
			}
			if _, err := o.Current(ctx, b.Name); err != nil {
				return err
			}
			a.Targets[b.Name], files[b.Name] = operation.Origin{Name: b.Name, Minor: series.Minor(b.Name), Version: b.Base, Under: operation.Hold(b.Entries...)}, b.Entry(a.Fix).Path
			o.Branches = append(o.Branches, b.Name)
		}
	}
	if len(o.Branches) == 0 {
		o.Warnings = append(o.Warnings, "no other branch carries "+a.Fix)
	}
	var ordered []string
	for _, name := range operation.Outwards(o.Branches, []int{a.New.Minor}) {
		// The branch that a shared file is named after goes first, so that the file keeps its name.
		owner := strings.TrimSuffix(strings.TrimPrefix(files[name], a.Fix+"/"), ".patch")
		for _, next := range []string{owner, name} {
			if files[next] == files[name] && !slices.Contains(ordered, next) {
				ordered = append(ordered, next)
				o.Steps = append(o.Steps, &operation.Step{Branch: next, Fix: a.Fix, InPlace: true})
			}
		}
	}
	o.Branches = ordered
	return nil
}
