// Package report holds the result of a verify, and writes it for machines and for people.
package report

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Verdict is what the outcomes of a test on several kubelets amount to.
type Verdict string

// The verdicts, from best to worst.
const (
	Open     Verdict = "open"   // a known defect that still shows
	Passed   Verdict = "passed" // a guard or a feature spec
	Proven   Verdict = "proven"
	Unproven Verdict = "unproven" // a patch that no proof ran for
	Unneeded Verdict = "unneeded"
	Error    Verdict = "error"
	Broken   Verdict = "broken"
)

var severity = []Verdict{Open, Passed, Proven, Unproven, Unneeded, Error, Broken}

// Worse is the worse of two verdicts.
func Worse(a, b Verdict) Verdict {
	return severity[max(slices.Index(severity, a), slices.Index(severity, b))]
}

// Side is the kubelet that a test runs on.
type Side string

// The sides.
const (
	Stock   Side = "stock"
	Control Side = "control" // stock with what the fix requires
	Alone   Side = "alone"   // the control with the fix
	Patched Side = "patched"
)

// Sides lists the sides in the order in which they are shown.
var Sides = []Side{Stock, Control, Alone, Patched}

// The kinds of test.
const (
	Unit = "unit"
	E2E  = "e2e"
)

// Report is one branch's report.json.
type Report struct {
	Branch  string  `json:"branch"`
	Base    string  `json:"base"`
	Verdict Verdict `json:"verdict"`
	// Source is what took the place of the base's module, if anything did.
	Source *source.Origin `json:"source,omitempty"`
	// Error is what stopped the run before its end.
	Error   string `json:"error,omitempty"`
	Version string `json:"version,omitempty"`
	Go      string `json:"go,omitempty"`
	// UpstreamGo is the Go that upstream released the base with.
	UpstreamGo string `json:"upstreamGo,omitempty"`
	// Series is the SeriesDigest of the branch that was verified.
	Series string `json:"series,omitempty"`
	// Node is what the node specs ran on.
	Node *contract.Node `json:"node,omitempty"`
	// Partial lists the flags that narrowed the run.
	Partial    []string        `json:"partial,omitempty"`
	Deviations []string        `json:"deviations,omitempty"`
	Kubelets   map[Side]string `json:"kubelets"`
	Proofs     []*Test         `json:"proofs"`
	Guards     []*Test         `json:"guards"`
	Features   []*Test         `json:"features"`
	Known      []*Test         `json:"known,omitempty"`
	Unproven   []string        `json:"unproven"`
	Skipped    []Skip          `json:"skipped"`
	Seconds    float64         `json:"seconds"`
}

// Test is a proof, a guard or a feature spec, on every side that it ran on.
type Test struct {
	Fix     string           `json:"fix,omitempty"`
	Kind    string           `json:"kind"`
	Name    string           `json:"name"`
	Stock   contract.Outcome `json:"stock,omitempty"`
	Control contract.Outcome `json:"control,omitempty"`
	Alone   contract.Outcome `json:"alone,omitempty"`
	Patched contract.Outcome `json:"patched"`
	Verdict Verdict          `json:"verdict"`
	Symptom string           `json:"symptom,omitempty"`
	Seconds float64          `json:"seconds"`
	// Runs has the message and the logs of each side.
	Runs map[Side]contract.Result `json:"runs"`
}

// Skip is a test that did not run.
type Skip struct {
	Fix    string `json:"fix,omitempty"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// New returns an empty report.
func New(branch, base string) *Report {
	return &Report{
		Branch: branch, Base: base, Kubelets: map[Side]string{},
		Proofs: []*Test{}, Guards: []*Test{}, Features: []*Test{}, Unproven: []string{}, Skipped: []Skip{},
	}
}

// Tests lists the proofs, the feature specs, the guards and the known defects.
func (r *Report) Tests() []*Test { return slices.Concat(r.Proofs, r.Features, r.Guards, r.Known) }

// Fails reports whether the verdict fails a verify.
func (r *Report) Fails(strict bool) bool {
	return r.Verdict != Proven && (r.Verdict != Unproven || strict)
}

// Faults lists the sides whose outcomes spoil the test's verdict.
func (t *Test) Faults() []Side {
	if t.Verdict == Proven || t.Verdict == Passed || t.Verdict == Open {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(Sides), func(side Side) bool {
		run, ran := t.Runs[side]
		isCopy := side == Control && run.Logs == t.Runs[Stock].Logs && run.Outcome == t.Stock
		if t.Verdict == Unneeded {
			return !ran || isCopy || run.Outcome != contract.Green || side == Alone || side == Patched
		}
		isSymptom := run.Outcome == contract.Red && t.Control != "" && (side == Stock || side == Control)
		return !ran || isCopy || run.Outcome == contract.Green || isSymptom
	})
}

// Write writes report.json, junit.xml and report.html into dir, which has the logs.
// The page leaves out the private directories' paths.
func (r *Report) Write(dir string, repo *series.Repo, b *series.Branch, private ...string) error {
	data, jsonErr := json.MarshalIndent(r, "", "  ")
	junit, xmlErr := r.junit()
	var page []byte
	grid, htmlErr := NewGrid(repo, []*series.Branch{b}, []*Result{{Report: r, Dir: dir}}, private...)
	if htmlErr == nil {
		page, htmlErr = grid.HTML()
	}
	if err := errors.Join(jsonErr, xmlErr, htmlErr); err != nil {
		return err
	}
	return safefile.Commit([]safefile.Change{
		{Path: filepath.Join(dir, "report.json"), Data: append(data, '\n')},
		{Path: filepath.Join(dir, "junit.xml"), Data: junit},
		{Path: filepath.Join(dir, "report.html"), Data: page},
	})
}
