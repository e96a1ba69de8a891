package operation

import (
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// How a fix or a branch can end.
const (
	Ported               = port.Ported
	Present              = port.Present
	Conflict             = port.Conflict
	Kept     port.Status = "unchanged" // its file still applies
	Dropped  port.Status = "dropped"
	Waiting  port.Status = "waiting" // behind a conflict
	Done     port.Status = "done"    // a branch that had nothing to port
)

// Result is what became of one fix on one branch.
type Result struct {
	Branch string `json:"branch"`
	Fix    string `json:"fix"`
	// From is the branch, release or commit that it was ported from.
	From string `json:"from,omitempty"`
	port.Outcome
	Remarks []string `json:"remarks,omitempty"`
	// HunksByHand counts the places between markers that needed a person, and OthersByHand the conflicts of other kinds.
	HunksByHand  int `json:"hunksByHand"`
	OthersByHand int `json:"othersByHand"`
	// Needs are the earlier commits without which it conflicts, oldest first.
	Needs []Commit `json:"needs,omitempty"`
	// Shown is set if an earlier run of the operation has printed this result.
	Shown bool `json:"-"`
}

// Commit is a commit of the git repository that a change comes from.
type Commit struct {
	ID      string `json:"commit"`
	Subject string `json:"subject"`
}

// BranchReport is the outcome on one branch.
type BranchReport struct {
	Branch string      `json:"branch"`
	Status port.Status `json:"status"`
	Fixes  []*Result   `json:"fixes"`
}

// Report is the outcome of an operation so far.
type Report struct {
	Command  string         `json:"command"`
	DryRun   bool           `json:"dryRun"`
	Branches []BranchReport `json:"branches"`
	Warnings []string       `json:"warnings,omitempty"`
	// Files were written, or in a dry run would be. There are none while a conflict waits.
	Files []series.FileChange `json:"files"`
	// WorkTree is where a person resolves the conflict.
	WorkTree string `json:"workTree,omitempty"`
}

// Conflicted reports whether a branch needs a person.
func (r *Report) Conflicted() bool {
	return slices.ContainsFunc(r.Branches, func(b BranchReport) bool { return b.Status == Conflict })
}

func (o *Operation) report() *Report {
	r := &Report{Command: o.Command, DryRun: o.DryRun, Warnings: o.Warnings, Branches: []BranchReport{}, Files: []series.FileChange{}}
	results := slices.Clone(o.Results)
	for i, result := range results {
		result.Shown = i < o.reported
	}
	if o.Stop != nil {
		results, r.WorkTree = append(results, o.Stop.Result), o.WorkTree(o.Steps[0].Branch).Dir
	}
	for _, name := range slices.SortedFunc(slices.Values(o.Branches), func(a, b string) int { return series.Minor(a) - series.Minor(b) }) {
		b := BranchReport{Branch: name, Status: Done, Fixes: []*Result{}}
		if slices.ContainsFunc(o.Steps, func(s *Step) bool { return s.Branch == name }) {
			b.Status = Waiting
		}
		for _, result := range results {
			if result.Branch == name {
				b.Fixes, b.Status = append(b.Fixes, result), weightier(b.Status, result.Status)
			}
		}
		if b.Status == Kept {
			b.Status = Done
		}
		r.Branches = append(r.Branches, b)
	}
	if o.Stop == nil {
		r.Files = o.Files.list()
	}
	return r
}

// weightier is the status that says more about a branch.
func weightier(a, b port.Status) port.Status {
	order := []port.Status{Dropped, Done, Present, Kept, Ported, Waiting, Conflict}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

func (s staged) list() []series.FileChange {
	changes := []series.FileChange{}
	for _, name := range s.inOrder(newContent) {
		action := "changed"
		switch c := s[name]; {
		case c.Old == nil:
			action = "added"
		case c.New == nil:
			action = "removed"
		}
		changes = append(changes, series.FileChange{Path: name, Action: action})
	}
	return changes
}
