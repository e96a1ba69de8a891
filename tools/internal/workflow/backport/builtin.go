package backport

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
)

// builtIn is the series in the binary.
var builtIn = &series.Repo{FS: kubequilt.Files}

var builtInBranches = sync.OnceValues(func() ([]*series.Branch, error) { return builtIn.Select(series.All) })

func named(branches []*series.Branch, name string) *series.Branch {
	if i := slices.IndexFunc(branches, func(b *series.Branch) bool { return b.Name == name }); i >= 0 {
		return branches[i]
	}
	return nil
}

func carriers(branches []*series.Branch, fix string) (minors []int) {
	for _, b := range branches {
		if b.Entry(fix) != nil {
			minors = append(minors, series.Minor(b.Name))
		}
	}
	return minors
}

// AnyFix is Fix for one that the repository or else the built-in series carry.
func (w *Workflow) AnyFix(ctx context.Context, fix string, to []string) (*Report, error) {
	branches, err := w.Repo.Select(series.All)
	if err != nil {
		return nil, err
	}
	if len(carriers(branches, fix)) > 0 {
		return w.Fix(ctx, fix, to)
	}
	ours, err := builtInBranches()
	if err != nil {
		return nil, err
	}
	if len(carriers(ours, fix)) == 0 {
		return w.Fix(ctx, fix, to) // says that nothing carries it
	}
	return w.backport(ctx, fix, to, func(o *operation, branches []*series.Branch) (_ []int, err error) {
		for _, name := range o.Branches {
			err = errors.Join(err, o.learnUpstream(named(branches, name), named(ours, name), []string{fix}))
		}
		return carriers(ours, fix), err
	})
}

// orBuiltIn is the branch that a step ports from, given the nearest carrier in the repository.
// A built-in branch stands in if there is none, or if that one only has a copy of ours from further away.
func (o *operation) orBuiltIn(s *step, carrier *series.Branch, branches []*series.Branch) (*series.Branch, error) {
	record, err := adopt.ReadRecord(o.future())
	if err != nil || carrier != nil && record.Branches[carrier.Name] == nil {
		return carrier, err
	}
	ours, err := builtInBranches()
	if err != nil {
		return nil, err
	}
	from := nearest(ours, series.Minor(s.Branch), func(b *series.Branch) bool { return b.Entry(s.Fix) != nil })
	if from == nil {
		return carrier, nil
	}
	if carrier != nil {
		justTaken := slices.ContainsFunc(o.Results, func(r *Result) bool { return r.Branch == carrier.Name && r.Fix == s.Fix }) &&
			record.Branches[carrier.Name].Patches[s.Fix] != ""
		twin := named(ours, carrier.Name)
		if !justTaken && (twin == nil || !record.Untouched(carrier.Name, carrier.Entry(s.Fix), twin.Entry(s.Fix))) {
			return carrier, nil
		}
	}
	e := from.Entry(s.Fix)
	record.TookPatch(s.Branch, from.Name, e)
	return from, errors.Join(o.takeReadme(record, s.Fix), o.stageRecord(record), o.learnUpstream(named(branches, s.Branch), from, e.Requires()))
}

func (o *operation) takeReadme(record *adopt.Record, fix string) error {
	name := adopt.ReadmeFile(fix)
	if _, err := fs.Stat(o.future().FS, name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := fs.ReadFile(builtIn.FS, name)
	if err != nil {
		return err
	}
	record.TookReadme(fix, data)
	return o.stage(name, data)
}

func (o *operation) stageRecord(record *adopt.Record) error {
	data, err := record.Bytes()
	if err != nil {
		return err
	}
	return o.stage(adopt.RecordFile, data)
}

// learnUpstream tells b which of these fixes its base has, if ours is on the same one and b does not say.
func (o *operation) learnUpstream(b, ours *series.Branch, fixes []string) error {
	if ours == nil || ours.Hash != b.Hash {
		return nil
	}
	fixes = slices.DeleteFunc(fixes, func(fix string) bool {
		return ours.Status(fix).Status != series.Upstream || b.Status(fix).Status != series.Unexplained
	})
	if len(fixes) == 0 {
		return nil
	}
	return o.editConfig(b, func(f *series.ConfigFile) {
		for _, fix := range fixes {
			f.Omit(fix, ours.Omitted[fix])
		}
	})
}

// builtInRelease is a new branch with the settings, lock and omissions of the built-in one on its base, or nil.
func (o *operation) builtInRelease(name string, base *source.Base, branches []*series.Branch) (*repo.Release, error) {
	all, err := builtInBranches()
	ours := named(all, name)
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
	if model := nearest(branches, series.Minor(name), anyBranch); model != nil {
		r.Build.VersionSuffix = model.Build.VersionSuffix
	}
	own := inherited(branches, base, series.Minor(name))
	maps.DeleteFunc(own, func(fix string, _ series.Omission) bool { return ours.Status(fix).Status != series.Unexplained })
	maps.Copy(r.Omitted, own)
	record, err := adopt.ReadRecord(o.Repo)
	if err != nil || record.NewFixes == "" { // a repository that never pulled needs no record yet
		return r, err
	}
	return r, errors.Join(record.TookBranch(ours), o.stageRecord(record))
}
