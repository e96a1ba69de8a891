// Package status builds the table of which branches carry which fixes.
package status

import (
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
)

// Table holds the status of each fix on each branch.
type Table struct {
	Branches []Column `json:"branches"`
	Fixes    []Row    `json:"fixes"`
	// Unfinished is the command that waits for `continue` or `abort`, if one does.
	Unfinished string `json:"unfinished,omitempty"`
}

// Column is a branch.
type Column struct {
	Name string `json:"name"`
	Base string `json:"base"`
	// Unchecked lists the fixes that were ported without the type check, and have not passed it since.
	Unchecked []string `json:"unchecked,omitempty"`
}

// Row is a fix.
type Row struct {
	Name     string          `json:"name"`
	Summary  string          `json:"summary,omitempty"`
	Branches map[string]Cell `json:"branches"`
}

// Cell is a fix on a branch.
type Cell struct {
	Status series.Status `json:"status"`
	Reason string        `json:"reason,omitempty"`
	Patch  string        `json:"patch,omitempty"`
	// Open says that the branch has a known defect, for which no fix exists.
	Open bool `json:"open,omitempty"`
}

// openPrefix starts the reason of a known defect. It is not a status of its own, which older tools would refuse.
const openPrefix = "Open defect:"

// Of tabulates some of a repository's branches.
func Of(repo *series.Repo, branches []*series.Branch) (Table, error) {
	table := Table{Branches: []Column{}, Fixes: []Row{}, Unfinished: txn.Unfinished(repo.FS)}
	fixes, err := repo.Fixes()
	if err != nil {
		return table, err
	}
	for _, b := range branches {
		unchecked, err := b.Unchecked()
		if err != nil {
			return table, err
		}
		table.Branches = append(table.Branches, Column{b.Name, b.Base, unchecked})
		for fix := range b.Omitted {
			fixes = append(fixes, fix)
		}
	}
	slices.Sort(fixes)
	for _, fix := range slices.Compact(fixes) {
		row := Row{Name: fix, Summary: repo.Summary(fix), Branches: map[string]Cell{}}
		for _, b := range branches {
			if e := b.Entry(fix); e != nil {
				row.Branches[b.Name] = Cell{Status: series.Carried, Patch: e.File()}
			} else {
				omission := b.Status(fix)
				open := omission.Status == series.Affected && strings.HasPrefix(omission.Reason, openPrefix)
				row.Branches[b.Name] = Cell{Status: omission.Status, Reason: omission.Reason, Open: open}
			}
		}
		table.Fixes = append(table.Fixes, row)
	}
	return table, nil
}

// Words is a status as a table shows it.
func Words(s series.Status) string {
	switch s {
	case series.Upstream:
		return "upstream already"
	case series.NotAffected:
		return "not affected"
	case series.NotReproduced:
		return "not reproduced"
	case series.Affected:
		return "affected, not carried"
	}
	return string(s)
}
