package backport

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Picks names commits of a git repository.
type Picks struct {
	Dir string
	// Revisions is a commit, or a range A..B.
	Revisions string
	// WithEarlier also ports the earlier commits without which they conflict.
	WithEarlier bool
}

// Commits ports commits. Each becomes a fix, which is named after its subject unless fix is given.
func Commits(ctx context.Context, w *operation.Workflow, picks Picks, fix string, to []string) (*operation.Report, error) {
	dir, revisions := picks.Dir, picks.Revisions
	return start(ctx, w, "--commit "+revisions, "", to, func(o run, branches []*series.Branch) ([]int, error) {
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
		commits := map[string]string{}
		for i, p := range picked.Patches {
			name := cmp.Or(fix, freeName(p.Subject, func(name string) bool { return commits[name] != "" }))
			commits[name] = picked.IDs[i]
			entries, paths = append(entries, series.NewEntry(name, p)), append(paths, p.Paths()...)
		}
		from := operation.Origin{Name: revisions, Files: picked.Before}
		if from.Minor, err = o.mostAlike(ctx, branches, picked.Before, paths); err != nil {
			return nil, err
		}
		minors, err := o.takeForeign(ctx, branches, []operation.Origin{from}, entries...)
		if err != nil {
			return nil, err
		}
		o.Input.History = &operation.History{Commits: commits, WithEarlier: picks.WithEarlier}
		o.Input.History.Dir, err = filepath.Abs(dir) // `continue` may run anywhere
		return minors, err
	})
}

// freeName names a fix after its subject, with a number if that name is taken.
func freeName(subject string, taken func(string) bool) string {
	name := series.Slug(subject)
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", series.Slug(subject), n)
	}
	return name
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
