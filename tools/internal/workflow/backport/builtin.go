package backport

import (
	"errors"
	"fmt"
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

// orBuiltIn is the branch that a step ports from, given the nearest carrier in the repository, or nil.
func (o run) orBuiltIn(s *operation.Step, carrier *series.Branch, branches []*series.Branch, result *operation.Result) (*series.Branch, error) {
	if _, err := fs.Stat(o.BuiltIn.FS, "patches/"+s.Fix); errors.Is(err, fs.ErrNotExist) || s.Pinned && carrier != nil {
		return carrier, nil
	}
	record, err := adopt.ReadRecord(o.Future())
	if err != nil {
		return nil, err
	}
	ours, err := o.BuiltInBranches()
	if err != nil {
		return nil, err
	}
	from := operation.Nearest(ours, series.Minor(s.Branch), func(b *series.Branch) bool {
		return b.Entry(s.Fix) != nil && (!s.Pinned || b.Name == s.From)
	})
	if from == nil {
		return carrier, nil
	}
	e := from.Entry(s.Fix)
	if carrier != nil && !o.standsIn(from, carrier, s, record, ours) {
		if from.Name == s.Branch {
			result.Remarks = append(result.Remarks, fmt.Sprintf("kubequilt has a variant for %s. It was not used, since %s is not kubequilt's patch, and your changes would be lost",
				s.Branch, carrier.Entry(s.Fix).File()))
		}
		return carrier, nil
	}
	if carrier == nil || record.Branches[carrier.Name] != nil { // a repository that never pulled needs no record yet
		record.TookPatch(s.Branch, from.Name, e)
		err = errors.Join(record.TakeFixFiles(o.Operation, s.Fix), record.Stage(o.Operation))
	}
	return from, errors.Join(err, o.learnUpstream(series.Named(branches, s.Branch), from, e.Requires()))
}

// standsIn reports whether a built-in branch is a better source than a carrier, whose own changes must not be lost.
// The variant for the target's minor goes before any copy of kubequilt's. Another goes only before a copy that is current.
func (o run) standsIn(builtin, carrier *series.Branch, s *operation.Step, record *adopt.Record, ours []*series.Branch) bool {
	local, taken, twin := carrier.Entry(s.Fix), record.Branches[carrier.Name], series.Named(ours, carrier.Name)
	switch {
	case builtin.Name == s.Branch && record.Unedited(carrier.Name, local, ours):
		return true
	case s.From != "":
		return false
	case o.tried(carrier.Name, s.Fix) && taken != nil && taken.Patches[s.Fix] != "": // this command has just brought it
		return true
	}
	return twin != nil && record.Untouched(carrier.Name, local, twin.Entry(s.Fix))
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
