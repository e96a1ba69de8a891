// Package check finds what is wrong with a series without compiling it.
package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Result is what was found on one branch.
type Result struct {
	Branch   string   `json:"branch"`
	Base     string   `json:"base"`
	Patches  int      `json:"patches"`
	Problems []string `json:"problems"`
	// Unproven lists the fixes that name no proof.
	Unproven []string `json:"unproven"`
}

// Branch checks a series. The error is for input that cannot be checked at all.
func Branch(r *repo.Release) (Result, error) {
	c := checker{Release: r, result: Result{Branch: r.Name, Base: r.Base, Patches: len(r.Entries), Problems: []string{}, Unproven: []string{}}}
	tree := r.Stock()
	for i, e := range r.Entries {
		before := tree.Clone()
		if err := r.Push(tree, e); fault.ExitCode(err) == fault.ExitFailed {
			c.result.Problems = append(c.result.Problems, err.Error())
			return c.result, nil
		} else if err != nil {
			return c.result, err
		}
		if err := c.entry(e, before, tree); err != nil {
			return c.result, err
		}
		// A patch with no proof is a user's own, and may depend on any patch before it.
		if control := r.Control(e); e.HasProof() && len(control) < i {
			if _, err := r.With(append(control, e)); err != nil {
				c.problem(e, "does not apply with only what it requires; add a `Requires:` trailer, or move its hunks away from other patches'\n%v", err)
			}
		}
	}
	_, err := r.Buildable(tree) // refuses a change to a dependency that would not reach the kubelet
	return c.result, err
}

type checker struct {
	*repo.Release
	result Result
}

func (c *checker) problem(e *series.Entry, format string, args ...any) {
	c.result.Problems = append(c.result.Problems, fmt.Sprintf("branch %s: %s: %s", c.Name, e.File(), fmt.Sprintf(format, args...)))
}

func (c *checker) entry(e *series.Entry, before, after *patch.Tree) error {
	for _, problem := range c.TrailerProblems(e) {
		c.problem(e, "%s", problem)
	}
	if !e.HasProof() {
		c.result.Unproven = append(c.result.Unproven, e.Fix)
	}
	if _, omitted := c.Omitted[e.Fix]; omitted {
		c.problem(e, "it is in the series, and also under `omitted` in branch.yaml; take it out of one")
	}
	for _, proof := range e.UnitProofs() {
		declares := regexp.MustCompile(`(?m)^func ` + proof.Test + `\(`)
		if !slices.ContainsFunc(e.ProofFiles(proof.Dir), func(name string) bool {
			f, err := after.Read(name)
			return err == nil && f != nil && declares.Match(f.Data)
		}) {
			c.problem(e, "%s: %s: the patch adds no *%s with that test to that package", series.TrailerProofUnit, proof, series.ProofSuffix)
		}
	}
	for _, name := range e.Patch.Paths() {
		if !gofmt.Covers(name) || strings.HasPrefix(name, source.VendorDir) {
			continue
		}
		old, err := before.Read(name)
		if err != nil {
			return err
		}
		changed, err := after.Read(name)
		if err != nil {
			return err
		}
		if changed != nil && changed.Mode != patch.Symlink {
			if err := gofmt.Check(old.Bytes(), changed.Data); err != nil {
				c.problem(e, "%s:%v", name, err)
			}
		}
	}
	return nil
}
