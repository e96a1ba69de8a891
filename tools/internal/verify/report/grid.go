package report

import (
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/status"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Grid is the fixes by branches, with the evidence for each.
type Grid struct {
	Branches []*Column `json:"branches"`
	Fixes    []Row     `json:"fixes"`
	Guards   []*Cell   `json:"guards"`
}

// Column is a branch.
type Column struct {
	Name   string  `json:"name"`
	Base   string  `json:"base"`
	State  State   `json:"state"`
	Note   string  `json:"note,omitempty"`
	Result *Result `json:"-"`

	branch *series.Branch
	hider  hider
}

// Row is a fix, with a cell for each column.
type Row struct {
	Name  string  `json:"name"`
	Cells []*Cell `json:"cells"`
}

// Cell is a fix, or the guards, on a branch.
type Cell struct {
	Branch string `json:"branch"`
	State  State  `json:"state"`
	Note   string `json:"note,omitempty"`

	Fix     string        `json:"-"`
	Summary string        `json:"-"`
	Entry   *series.Entry `json:"-"`
	Tests   []*Test       `json:"-"`
	Skipped []Skip        `json:"-"`
	Column  *Column       `json:"-"`
}

// NewGrid lays results over the branches as they are now. Its page leaves out
// the paths of the private directories.
func NewGrid(repo *series.Repo, branches []*series.Branch, results []*Result, private ...string) (*Grid, error) {
	table, err := status.Of(repo, branches)
	if err != nil {
		return nil, err
	}
	byBranch := map[string]*Result{}
	for _, r := range results {
		if other := byBranch[r.Branch]; other != nil {
			return nil, fault.BadInput("two results for branch %s, in %s and %s; give one", r.Branch, other.Dir, r.Dir)
		}
		byBranch[r.Branch] = r
	}
	g := &Grid{Branches: []*Column{}, Fixes: []Row{}, Guards: []*Cell{}}
	for _, b := range branches {
		c := &Column{Name: b.Name, Base: b.Base, Result: byBranch[b.Name], branch: b}
		c.State, c.Note = c.Result.doubt(b)
		if c.Result != nil {
			c.State, c.Note = c.Result.standing(b, c.Result.Verdict, c.Result.Tests())
			c.hider = newHider(c.Result, append([]string{repo.Dir}, private...))
		}
		g.Branches, g.Guards = append(g.Branches, c), append(g.Guards, c.guards())
	}
	for _, fix := range table.Fixes {
		row := Row{Name: fix.Name}
		for _, c := range g.Branches {
			row.Cells = append(row.Cells, c.fix(fix))
		}
		g.Fixes = append(g.Fixes, row)
	}
	return g, nil
}

func (c *Column) guards() *Cell {
	cell := &Cell{Branch: c.Name, Column: c}
	if c.Result != nil {
		cell.Tests = c.Result.Guards
	}
	cell.State, cell.Note = c.Result.standing(c.branch, Passed, cell.Tests)
	if len(cell.Tests) == 0 && (cell.State == Partial || cell.State == State(Passed)) {
		cell.State = NotRun
	}
	return cell
}

func (c *Column) fix(fix status.Row) *Cell {
	cell := &Cell{Branch: c.Name, Column: c, Fix: fix.Name, Summary: fix.Summary, Entry: c.branch.Entry(fix.Name)}
	if cell.Entry == nil {
		cell.State, cell.Note = State(fix.Branches[c.Name].Status), fix.Branches[c.Name].Reason
		if c.Result != nil {
			cell.Tests = slices.DeleteFunc(slices.Clone(c.Result.Known), func(t *Test) bool { return t.Fix != fix.Name })
		}
		if slices.ContainsFunc(cell.Tests, func(t *Test) bool { return t.Verdict != Open }) {
			cell.State, cell.Note = c.Result.standing(c.branch, Open, cell.Tests)
		}
		return cell
	}
	r := c.Result
	if r != nil {
		cell.Tests = slices.DeleteFunc(r.Tests(), func(t *Test) bool { return t.Fix != fix.Name })
		cell.Skipped = slices.DeleteFunc(slices.Clone(r.Skipped), func(s Skip) bool { return s.Fix != fix.Name })
	}
	switch cell.State, cell.Note = r.doubt(c.branch); {
	case cell.State != "":
	case !r.covers(fix.Name):
		cell.State, cell.Note = NotRun, "The run had no proof of this fix."
	case slices.Contains(r.Unproven, fix.Name):
		cell.State, cell.Note = r.standing(c.branch, Unproven, cell.Tests)
		cell.Note = "The patch names no proof. " + cell.Note
	default:
		cell.State, cell.Note = r.standing(c.branch, Proven, cell.Tests)
	}
	return cell
}
