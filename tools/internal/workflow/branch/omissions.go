package branch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
)

// unneeded is the repository's fixes that a release has no need of, by their recorded releases.
// What another branch omits is no evidence: upstream may have backported a fix to that one alone, or removed it since.
func (o run) unneeded(branches []*series.Branch, version string) (map[string]series.Omission, error) {
	fixes, err := o.Repo.Fixes()
	if err != nil {
		return nil, err
	}
	for _, b := range branches {
		fixes = slices.AppendSeq(fixes, maps.Keys(b.Omitted))
	}
	omitted := map[string]series.Omission{}
	for _, fix := range slices.Compact(slices.Sorted(slices.Values(fixes))) {
		found, err := adopt.Finding(o.Operation, fix, version)
		if err != nil {
			return nil, err
		}
		if why, ok := found.Omission(); ok {
			omitted[fix] = why
		}
	}
	return omitted, nil
}

// warnOfUnexplained names the fixes that the model omits, and that the new branch may need.
func (o run) warnOfUnexplained(model, fresh *series.Branch) {
	config := series.Path(fresh.Name, "branch.yaml")
	var others []string
	for _, fix := range slices.Sorted(maps.Keys(model.Omitted)) {
		switch status := model.Omitted[fix].Status; {
		case fresh.Status(fix).Status != series.Unexplained:
		case status == series.Upstream || status == series.NotAffected:
			o.Warnings = append(o.Warnings, fmt.Sprintf("%s is %s on %s, which does not show that %s can do without it; port it, or explain it in %s",
				fix, status, model.Name, fresh.Base, config))
		default:
			others = append(others, fix)
		}
	}
	if len(others) > 0 {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s leaves out fixes that %s may need: %s; port them, or explain them in %s",
			model.Name, fresh.Base, strings.Join(others, ", "), config))
	}
}
