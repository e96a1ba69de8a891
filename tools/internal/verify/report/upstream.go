package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

const upstreamFile = "upstream.json"

// UpstreamVerdict is what the runs of one of upstream's specs amount to.
type UpstreamVerdict string

// The verdicts, from best to worst.
const (
	UpstreamPassed  UpstreamVerdict = "passed"
	UpstreamSkipped UpstreamVerdict = "skipped"
	FailsOnStockToo UpstreamVerdict = "fails-on-stock-too"
	Changed         UpstreamVerdict = "changed" // on purpose, by a patch that says so
	Regressed       UpstreamVerdict = "regressed"
	UpstreamError   UpstreamVerdict = "error"
)

var upstreamVerdicts = []UpstreamVerdict{UpstreamPassed, UpstreamSkipped, FailsOnStockToo, Changed, Regressed, UpstreamError}

// Fails reports whether the verdict fails the command.
func (v UpstreamVerdict) Fails() bool { return v == Regressed || v == UpstreamError }

// Attempt is a reason to run a spec.
type Attempt string

// The attempts.
const (
	First         Attempt = "patched"
	Retry         Attempt = "retry"
	OnStock       Attempt = "stock"
	Disabled      Attempt = "disabled" // patched, with the fixes that change the spec turned off
	DisabledRetry Attempt = "disabled-retry"
)

// FixesOff reports whether the attempt turns off the fixes that change the spec.
func (a Attempt) FixesOff() bool { return a == Disabled || a == DisabledRetry }

// SpecOutcome is how one run of a spec ended.
type SpecOutcome string

// The outcomes.
const (
	SpecPassed  SpecOutcome = "passed"
	SpecFailed  SpecOutcome = "failed"
	SpecSkipped SpecOutcome = "skipped"
	SpecError   SpecOutcome = "error" // it says nothing about the kubelet
)

// Upstream is one branch's upstream.json.
type Upstream struct {
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Series string `json:"series"`
	// Inputs identifies the kubelet, the suite and the guest.
	Inputs string          `json:"inputs"`
	Specs  []*UpstreamSpec `json:"specs"`
}

// UpstreamSpec is a spec with all its runs.
type UpstreamSpec struct {
	Name       string                  `json:"name"`
	Patched    SpecOutcome             `json:"patched"`
	Stock      SpecOutcome             `json:"stock"` // empty if there was no need to know
	Verdict    UpstreamVerdict         `json:"verdict"`
	Reason     string                  `json:"reason,omitempty"`
	Logs       string                  `json:"logs,omitempty"` // of the run that the verdict rests on
	DeclaredBy []string                `json:"declaredBy,omitempty"`
	Runs       map[Attempt]UpstreamRun `json:"runs"`
}

// UpstreamRun is one run of a spec.
type UpstreamRun struct {
	Outcome SpecOutcome `json:"outcome"`
	Message string      `json:"message,omitempty"`
	// MissingImage is one that a failed run could not pull.
	MissingImage string  `json:"missingImage,omitempty"`
	Seconds      float64 `json:"seconds"`
	Logs         string  `json:"logs,omitempty"`
}

// Spec returns the spec of that name, which it adds if need be.
func (u *Upstream) Spec(name string) *UpstreamSpec {
	i := slices.IndexFunc(u.Specs, func(s *UpstreamSpec) bool { return s.Name == name })
	if i < 0 {
		i, u.Specs = len(u.Specs), append(u.Specs, &UpstreamSpec{Name: name, Runs: map[Attempt]UpstreamRun{}})
	}
	return u.Specs[i]
}

// Counts is such as "20 passed, 2 changed".
func (u *Upstream) Counts() string {
	counts := map[UpstreamVerdict]int{}
	for _, spec := range u.Specs {
		counts[spec.Verdict]++
	}
	var parts []string
	for _, verdict := range upstreamVerdicts {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no specs")
}

// Write writes upstream.json and upstream-junit.xml into dir.
func (u *Upstream) Write(dir string) error {
	data, jsonErr := json.MarshalIndent(u, "", "  ")
	junit, err := u.junit()
	if err := errors.Join(jsonErr, err); err != nil {
		return err
	}
	return safefile.Commit([]safefile.Change{
		{Path: filepath.Join(dir, upstreamFile), Data: append(data, '\n')},
		{Path: filepath.Join(dir, "upstream-junit.xml"), Data: junit},
	})
}

func (u *Upstream) junit() ([]byte, error) {
	suite := junitSuite{Name: "upstream e2e_node " + u.Branch}
	for _, spec := range u.Specs {
		c := junitCase{Class: u.Branch + "/upstream", Name: spec.Name, Time: spec.Runs[First].Seconds, Output: string(spec.Verdict)}
		message := &junitMessage{string(spec.Verdict), spec.Reason}
		switch spec.Verdict {
		case Regressed:
			suite.Failures, c.Failure = suite.Failures+1, message
		case UpstreamError:
			suite.Errors, c.Error = suite.Errors+1, message
		case UpstreamSkipped, FailsOnStockToo: // neither is evidence for the series
			suite.Skipped, c.Skipped = suite.Skipped+1, message
		}
		suite.Cases, suite.Time = append(suite.Cases, c), suite.Time+c.Time
	}
	return suite.encode()
}

// LoadUpstream reads the upstream.json in dir. If there is none, the error wraps fs.ErrNotExist.
func LoadUpstream(dir string) (*Upstream, error) {
	data, err := textfile.Read(os.DirFS(dir), upstreamFile, MaxSize)
	var u Upstream
	if err == nil {
		err = json.Unmarshal([]byte(textfile.Decode(data)), &u)
	}
	if err == nil && slices.ContainsFunc(u.Specs, func(s *UpstreamSpec) bool {
		return s == nil || s.Runs == nil || !slices.Contains(upstreamVerdicts, s.Verdict)
	}) {
		err = errors.New("a spec lacks its runs or a known verdict")
	}
	if err != nil {
		return nil, fault.BadInput("%s is not a result of `kubequilt upstream-e2e`: %w", filepath.Join(dir, upstreamFile), err)
	}
	return &u, nil
}

// upstreamView is the page's section on upstream's specs.
type upstreamView struct {
	*Upstream
	Note string
}

// upstreamSection returns nil if upstream's specs have not been run on the column's branch.
func upstreamSection(c *Column) *upstreamView {
	if c.Result == nil {
		return nil
	}
	u, err := LoadUpstream(c.Result.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return &upstreamView{Note: c.hider.failure(err.Error())}
	case u.Series != SeriesDigest(c.branch):
		return &upstreamView{u, "The series has changed since these specs ran."}
	}
	return &upstreamView{Upstream: u}
}
