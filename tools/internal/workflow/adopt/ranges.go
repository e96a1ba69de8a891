package adopt

import (
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// Finding is what a fix's releases.yaml says of a release. The built-in file stands in for
// a missing one, unless the repository has a patch of its own under that name.
func Finding(o *operation.Operation, fix, version string) (series.Finding, error) {
	ranges, err := o.Future().Ranges(fix)
	if err != nil || ranges != nil {
		return ranges.At(version), err
	}
	unknown := ranges.At(version)
	if ranges, err = o.BuiltIn.Ranges(fix); err != nil || ranges == nil {
		return unknown, err
	}
	record, err := ReadRecord(o.Repo)
	if err != nil {
		return unknown, err
	}
	builtin, err := o.BuiltInBranches()
	if err != nil {
		return unknown, err
	}
	local, err := o.Repo.Select(series.All)
	if err != nil {
		return unknown, err
	}
	isOurs := func(b *series.Branch) bool {
		e, taken := b.Entry(fix), record.Branches[b.Name]
		return e != nil && (taken != nil && taken.Patches[fix] != "" || record.Unedited(b.Name, e, builtin))
	}
	if carries(local, fix) && !slices.ContainsFunc(local, isOurs) {
		return unknown, nil
	}
	return ranges.At(version), nil
}

// LeaveOutIfUnneeded ends a step if the fix's releases.yaml says that the target's base has no need of it.
func LeaveOutIfUnneeded(o *operation.Operation, t *operation.Target, result *operation.Result) (bool, error) {
	found, err := Finding(o, t.Fix, t.Release.Base)
	why, unneeded := found.Omission()
	if err != nil || !unneeded {
		return false, err
	}
	if result.Status = operation.Dropped; why.Status == series.Upstream {
		result.Status = operation.Present
	}
	result.Remarks = append(result.Remarks, series.RangesFile(t.Fix)+" has "+t.Release.Base+" as "+string(found.Status))
	return true, o.LeaveOut(t, result, why)
}
