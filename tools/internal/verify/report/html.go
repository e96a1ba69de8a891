package report

import (
	"bytes"
	_ "embed" // for the template
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/status"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// maxPatch is how much of a patch a page embeds.
const maxPatch = 512 << 10

//go:embed page.html
var pageTemplate string

// HTML is the grid as one page that needs no other file and no script.
func (g *Grid) HTML() ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"words":    func(s State) string { return status.Words(series.Status(s)) },
		"tone":     tone,
		"evidence": evidence,
		"upstream": upstreamSection,
		"diff":     diff,
		"failure":  func(c *Column, text string) string { return c.hider.failure(text) },
		"kib":      func(n int64) int64 { return (n + 1023) >> 10 },
		"limits": func() string {
			return fmt.Sprintf("Logs are cut to their last %d KiB, and to %d KiB per cell. A patch is cut to its first %d KiB.", maxLog>>10, maxCellLogs>>10, maxPatch>>10)
		},
	}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, g)
	return out.Bytes(), err
}

// tone is the colour of a state or a verdict.
func tone(state any) string {
	switch fmt.Sprint(state) {
	case string(Proven), string(Passed):
		return "good"
	case string(Broken), string(Error), string(Regressed), string(Unneeded):
		return "bad"
	case string(series.Upstream), string(series.NotAffected), string(series.NotReproduced):
		return "quiet"
	case string(NoResult), string(NotRun):
		return "none"
	}
	return "warn"
}

type testView struct {
	*Test
	Sides []sideView
}

type sideView struct {
	Side    Side
	Outcome contract.Outcome
	Message string
	Seconds float64
	Logs    []excerpt
}

// evidence is a cell's tests with their logs. The worst come first, so that their logs fit within the limit.
func evidence(c *Cell) []testView {
	tests := slices.Clone(c.Tests)
	slices.SortStableFunc(tests, func(a, b *Test) int { return slices.Index(severity, b.Verdict) - slices.Index(severity, a.Verdict) })
	var views []testView
	budget, hide := maxCellLogs, c.Column.hider
	for _, t := range tests {
		view := testView{Test: t}
		for _, side := range Sides {
			run, ran := t.Runs[side]
			stock := t.Runs[Stock]
			if !ran || side == Control && run.Logs == stock.Logs && run.Outcome == stock.Outcome { // the control is stock
				continue
			}
			s := sideView{Side: side, Outcome: run.Outcome, Message: hide.log(run.Message), Seconds: run.Seconds}
			if run.Outcome == contract.Error {
				s.Message = hide.failure(run.Message)
			}
			if run.Logs != "" {
				s.Logs = readLogs(c.Column.Result.Dir, run.Logs, slices.Contains(t.Faults(), side), &budget)
			}
			for i := range s.Logs {
				s.Logs[i].Text = hide.log(s.Logs[i].Text)
			}
			view.Sides = append(view.Sides, s)
		}
		views = append(views, view)
	}
	return views
}

// lines are neighbouring lines of a patch that have one colour.
type lines struct{ Class, Text string }

func diff(e *series.Entry) []lines {
	text := textfile.Clean(e.Raw)
	cut := len(text) > maxPatch
	text = strings.ToValidUTF8(text[:min(len(text), maxPatch)], "\uFFFD")
	var runs []lines
	start, end, inDiff := 0, 0, false
	for line := range strings.Lines(text) {
		class := ""
		switch {
		case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "@@"):
			class, inDiff = "at", true
		case inDiff && line[0] == '+':
			class = "add"
		case inDiff && line[0] == '-':
			class = "del"
		}
		if len(runs) == 0 || runs[len(runs)-1].Class != class {
			runs, start = append(runs, lines{Class: class}), end
		}
		end += len(line)
		runs[len(runs)-1].Text = text[start:end]
	}
	if cut {
		runs = append(runs, lines{"at", "\n[The rest is in " + e.File() + ".]"})
	}
	return runs
}
