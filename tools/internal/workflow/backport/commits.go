package backport

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Commits ports a commit, or a range A..B, of the git repository in dir. Each
// becomes a fix, which is named after its subject unless fix is given.
func Commits(ctx context.Context, w *operation.Workflow, dir, revisions, fix string, to []string) (*operation.Report, error) {
	return start(ctx, w, "--commit "+revisions, to, func(o run, branches []*series.Branch) ([]int, error) {
		picked, err := history.Pick(dir, revisions)
		if err != nil {
			return nil, fault.BadInput("--commit %s in %s: %w", revisions, dir, err)
		}
		if fix != "" && len(picked.Patches) > 1 {
			return nil, fault.BadInput("--as names one fix, and %s has %d commits; leave it out, or squash them first", revisions, len(picked.Patches))
		}
		o.Warnings = append(o.Warnings, picked.Warnings...)
		var entries []*series.Entry
		var paths []string
		for _, p := range picked.Patches {
			name := fix
			for n := 1; name == "" || slices.ContainsFunc(entries, func(e *series.Entry) bool { return e.Fix == name }); n++ {
				if name = series.Slug(p.Subject); n > 1 {
					name += fmt.Sprintf("-%d", n)
				}
			}
			entries, paths = append(entries, series.NewEntry(name, p)), append(paths, p.Paths()...)
		}
		from := operation.Origin{Name: revisions, Files: picked.Before}
		if from.Minor, err = o.mostAlike(ctx, branches, picked.Before, paths); err != nil {
			return nil, err
		}
		return o.takeForeign(ctx, branches, []operation.Origin{from}, entries...)
	})
}

// mostAlike is the minor of the target on which the files at paths differ least. A commit does not say which release it is near.
func (o run) mostAlike(ctx context.Context, branches []*series.Branch, files map[string]*patch.File, paths []string) (minor int, err error) {
	least := -1
	for _, b := range branches {
		if !slices.Contains(o.Branches, b.Name) {
			continue
		}
		base, err := o.Store.Pinned(ctx, b.Base, b.Hash)
		if err != nil {
			return 0, err
		}
		differing := 0
		for _, name := range paths {
			f, err := patch.NewTree(base).Read(name)
			if err != nil {
				return 0, err
			}
			differing += linediff.Distance(files[name].Bytes(), f.Bytes())
		}
		if least < 0 || differing <= least {
			least, minor = differing, series.Minor(b.Name)
		}
	}
	return minor, nil
}
