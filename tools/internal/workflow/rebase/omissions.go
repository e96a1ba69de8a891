package rebase

import (
	"fmt"
	"maps"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
)

// omissionsOn is what holds of a branch's omissions on another base.
func (o run) omissionsOn(b *series.Branch, base string) (map[string]series.Omission, error) {
	omitted := maps.Clone(b.Omitted)
	for _, fix := range slices.Sorted(maps.Keys(b.Omitted)) {
		found, err := adopt.Finding(o.Operation, fix, base)
		if err != nil {
			return nil, err
		}
		was := b.Omitted[fix]
		switch why, unneeded := found.Omission(); {
		case unneeded && why.Status != was.Status:
			omitted[fix] = why
		case found.Status == series.StateAffected && (was.Status == series.Upstream || was.Status == series.NotAffected):
			omitted[fix] = series.Omission{Status: series.Affected, Reason: found.Reason}
			o.Warnings = append(o.Warnings, fmt.Sprintf("%s has the defect that %s cures; run `kubequilt backport %[2]s --to %s`", base, fix, b.Name))
		case found.Status == series.StateUnknown && was.Status == series.Upstream && semver.Compare(base, b.Base) < 0:
			delete(omitted, fix)
			o.Warnings = append(o.Warnings, fmt.Sprintf("%s is now unexplained: it was upstream in %s (%s), and nothing shows that the older %s has it", fix, b.Base, was.Reason, base))
		}
	}
	return omitted, nil
}
