package backport

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

func carriers(branches []*series.Branch, fix string) (minors []int) {
	for _, b := range branches {
		if b.Entry(fix) != nil {
			minors = append(minors, series.Minor(b.Name))
		}
	}
	return minors
}

// orBuiltIn is the branch that a step ports from, given the nearest carrier in the repository.
// A built-in branch stands in if there is none, or if that one only has a copy of ours from further away.
func (o run) orBuiltIn(s *operation.Step, carrier *series.Branch, branches []*series.Branch) (*series.Branch, error) {
	record, err := adopt.ReadRecord(o.Future())
	if err != nil || carrier != nil && record.Branches[carrier.Name] == nil {
		return carrier, err
	}
	ours, err := o.BuiltIn.Select(series.All)
	if err != nil {
		return nil, err
	}
	from := operation.Nearest(ours, series.Minor(s.Branch), func(b *series.Branch) bool { return b.Entry(s.Fix) != nil })
	if from == nil {
		return carrier, nil
	}
	if carrier != nil {
		justTaken := slices.ContainsFunc(o.Results, func(r *operation.Result) bool { return r.Branch == carrier.Name && r.Fix == s.Fix }) &&
			record.Branches[carrier.Name].Patches[s.Fix] != ""
		twin := series.Named(ours, carrier.Name)
		if !justTaken && (twin == nil || !record.Untouched(carrier.Name, carrier.Entry(s.Fix), twin.Entry(s.Fix))) {
			return carrier, nil
		}
	}
	e := from.Entry(s.Fix)
	record.TookPatch(s.Branch, from.Name, e)
	return from, errors.Join(o.takeReadme(record, s.Fix), o.takeRanges(record, s.Fix), record.Stage(o.Operation), o.learnUpstream(series.Named(branches, s.Branch), from, e.Requires()))
}

func (o run) takeReadme(record *adopt.Record, fix string) error {
	name := adopt.ReadmeFile(fix)
	if _, err := fs.Stat(o.Future().FS, name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := fs.ReadFile(o.BuiltIn.FS, name)
	if err != nil {
		return err
	}
	record.TookReadme(fix, data)
	return o.Stage(name, data)
}

func (o run) takeRanges(record *adopt.Record, fix string) error {
	name := series.RangesFile(fix)
	if _, err := fs.Stat(o.Future().FS, name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := fs.ReadFile(o.BuiltIn.FS, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	record.TookRanges(fix, data)
	return errors.Join(err, o.Stage(name, data))
}

// learnUpstream tells b which of these fixes its base has, if ours is on the same one and b does not say.
func (o run) learnUpstream(b, ours *series.Branch, fixes []string) error {
	if ours == nil || ours.Hash != b.Hash {
		return nil
	}
	fixes = slices.DeleteFunc(fixes, func(fix string) bool {
		return ours.Status(fix).Status != series.Upstream || b.Status(fix).Status != series.Unexplained
	})
	if len(fixes) == 0 {
		return nil
	}
	return o.EditConfig(b, func(f *series.ConfigFile) {
		for _, fix := range fixes {
			f.Omit(fix, ours.Omitted[fix])
		}
	})
}
