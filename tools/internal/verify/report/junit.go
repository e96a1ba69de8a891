package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit writes one case per test. The verdict decides whether it passes, so red on stock is not a failure.
func (r *Report) junit() ([]byte, error) {
	suite := junitSuite{Name: "kubequilt " + r.Branch, Time: r.Seconds}
	class := func(fix string) string { return r.Branch + "/" + cmp.Or(fix, "guards") }
	if r.Error != "" {
		suite.Errors++
		suite.Cases = append(suite.Cases, junitCase{Class: r.Branch, Name: "verify", Error: &junitMessage{string(Error), r.Error}})
	}
	for _, t := range r.Tests() {
		c := junitCase{Class: class(t.Fix), Name: t.Name, Time: t.Seconds, Output: t.outcomes()}
		switch t.Verdict {
		case Proven, Passed:
		case Open:
			suite.Skipped++
			c.Skipped = &junitMessage{Message: "open: " + t.Symptom}
		case Error:
			suite.Errors++
			c.Error = &junitMessage{string(t.Verdict), c.Output}
		default:
			suite.Failures++
			c.Failure = &junitMessage{string(t.Verdict), c.Output}
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, fix := range r.Unproven {
		suite.Skipped++
		suite.Cases = append(suite.Cases, junitCase{Class: class(fix), Name: fix, Skipped: &junitMessage{Message: "unproven: the patch names no proof"}})
	}
	for _, skip := range r.Skipped {
		suite.Skipped++
		suite.Cases = append(suite.Cases, junitCase{Class: class(skip.Fix), Name: skip.Name, Skipped: &junitMessage{Message: skip.Reason}})
	}
	return suite.encode()
}

func (s junitSuite) encode() ([]byte, error) {
	s.Tests = len(s.Cases)
	data, err := xml.MarshalIndent(junitSuites{Suite: s}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, data), err
}

func (t *Test) outcomes() string {
	var lines []string
	for _, side := range Sides {
		if run, ran := t.Runs[side]; ran {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s %s", side, run.Outcome, run.Message)))
		}
	}
	return strings.Join(lines, "\n")
}
