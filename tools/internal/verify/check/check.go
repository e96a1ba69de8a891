// Package check finds what is wrong with a series, and compiles nothing.
package check

import (
	"fmt"
	"go/parser"
	"go/token"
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
	// Warnings fail a strict check only.
	Warnings []string `json:"warnings,omitempty"`
	// Unproven lists the fixes that name no proof.
	Unproven []string `json:"unproven"`
	// Unchecked lists the fixes that were ported without the type check, and have not passed it since.
	Unchecked []string `json:"unchecked,omitempty"`
	// Applies is set if the whole series does.
	Applies bool `json:"-"`
}

// Branch checks a series. The error is for input that cannot be checked at all.
func Branch(from *series.Repo, r *repo.Release) (Result, error) {
	c := checker{Release: r, result: Result{Branch: r.Name, Base: r.Base, Patches: len(r.Entries), Problems: []string{}, Unproven: []string{}}}
	if err := c.ranges(from); err != nil {
		return c.result, err
	}
	var err error
	if c.result.Unchecked, err = r.Unchecked(); err != nil {
		return c.result, err
	}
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
	c.result.Applies = true
	_, err = r.Buildable(tree) // refuses a change to a dependency that would not reach the kubelet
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
			c.formatting(e, name, old.Bytes(), changed.Data)
		}
	}
	return nil
}

// formatting is lenient with a patch that names no proof, since that is a vendor's own. Code that does not parse
// is a problem in any patch.
func (c *checker) formatting(e *series.Entry, name string, old, changed []byte) {
	err := gofmt.Check(old, changed)
	if err == nil {
		return
	}
	if _, syntaxErr := parser.ParseFile(token.NewFileSet(), name, changed, parser.SkipObjectResolution); syntaxErr != nil || e.HasProof() {
		c.problem(e, "%s:%v", name, err)
		return
	}
	c.result.Warnings = append(c.result.Warnings, fmt.Sprintf("branch %s: %s: %s:%v", c.Name, e.File(), name, err))
}

// ranges finds the fixes whose recorded releases contradict the branch.
func (c *checker) ranges(from *series.Repo) error {
	fixes, err := from.Fixes()
	if err != nil {
		return err
	}
	for _, fix := range fixes {
		ranges, err := from.Ranges(fix)
		if err != nil {
			return err
		}
		found, status := ranges.At(c.Base), c.Status(fix).Status
		_, unneeded := found.Omission()
		branchNeeds := status == series.Carried || status == series.Affected
		branchSpared := status == series.Upstream || status == series.NotAffected
		if unneeded && branchNeeds || found.Status == series.StateAffected && branchSpared {
			c.result.Problems = append(c.result.Problems, fmt.Sprintf("branch %s: the branch has %s as %s, and %s has %s as %s; correct one of them",
				c.Name, fix, status, series.RangesFile(fix), c.Base, found.Status))
		}
	}
	return nil
}
