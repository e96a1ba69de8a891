package adopt

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Status is what an update does with a fix or a branch.
type Status string

// The statuses of a fix. Added and Updated are those of a branch too.
const (
	Added     Status = "added"
	Updated   Status = "updated"
	Withdrawn Status = "withdrawn"
	Kept      Status = "kept"     // the vendor's version of it
	LeftOut   Status = "left-out" // dropped, or not chosen
	Conflict  Status = "conflict"
)

// The other statuses of a branch.
const (
	Unchanged Status = "unchanged"
	Held      Status = "held" // as it was, though there are changes for it
)

// FixReport is what became of a fix. On a held branch, it is what would have.
type FixReport struct {
	Fix    string `json:"fix"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
}

// BranchReport is the outcome on one branch. It leaves out fixes with nothing to report.
type BranchReport struct {
	Branch string      `json:"branch"`
	Base   string      `json:"base"`
	Status Status      `json:"status"`
	Fixes  []FixReport `json:"fixes"`
	// Problem says why it is held, and what to run.
	Problem string `json:"problem,omitempty"`
}

// Report is the outcome of Init or Update.
type Report struct {
	Dir      string              `json:"dir"`
	DryRun   bool                `json:"dryRun"`
	Branches []BranchReport      `json:"branches"`
	Warnings []string            `json:"warnings,omitempty"`
	Files    []series.FileChange `json:"files"`
}

// With lists the branch's fixes that have one of these statuses.
func (b BranchReport) With(statuses ...Status) (fixes []string) {
	for _, f := range b.Fixes {
		if slices.Contains(statuses, f.Status) {
			fixes = append(fixes, f.Fix)
		}
	}
	return fixes
}

// Unsettled is an error that says what an update leaves for a person, or nil.
func (r *Report) Unsettled() (err error) {
	var conflicts []string
	for _, b := range r.Branches {
		if conflicts = append(conflicts, b.With(Conflict)...); b.Status == Held {
			err = errors.Join(err, fmt.Errorf("branch %s is left as it was: %s", b.Branch, b.Problem))
		}
	}
	if slices.Sort(conflicts); len(conflicts) > 0 {
		fixes := strings.Join(slices.Compact(conflicts), ",")
		err = errors.Join(err, fmt.Errorf("a conflict needs a person, and your patches are kept meanwhile\n"+
			"Update again with --take %s for kubequilt's version, or with --keep %s for yours", fixes, fixes))
	}
	return err
}
