package branch

import (
	"errors"
	"fmt"
	"maps"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// builtInRelease is a new branch with the settings, lock and omissions of the built-in one on its base, or nil.
func (o run) builtInRelease(name string, base *source.Base, branches []*series.Branch, own map[string]series.Omission) (*repo.Release, error) {
	all, err := o.BuiltInBranches()
	ours := series.Named(all, name)
	if err != nil || ours == nil || ours.Base != base.Version {
		return nil, err
	}
	if ours.Hash != base.Hash {
		o.Warnings = append(o.Warnings, fmt.Sprintf("the %s that was downloaded has the hash %s, and upstream's release has %s; check `go env GOPROXY`", base.Version, base.Hash, ours.Hash))
		return nil, nil
	}
	r := &repo.Release{Source: base, Branch: ours.Emptied()}
	if r.Lock, err = ours.Lock(); err != nil {
		return nil, err
	}
	r.Revision = 1
	if model := operation.Nearest(branches, series.Minor(name), anyBranch); model != nil {
		r.Build.VersionSuffix = model.Build.VersionSuffix
	}
	maps.DeleteFunc(own, func(fix string, _ series.Omission) bool { return ours.Status(fix).Status != series.Unexplained })
	maps.Copy(r.Omitted, own)
	record, err := adopt.ReadRecord(o.Repo)
	if err != nil || record.NewFixes == "" { // a repository that never pulled needs no record yet
		return r, err
	}
	return r, errors.Join(record.TookBranch(ours), record.Stage(o.Operation))
}
