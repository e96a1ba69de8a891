// Package typecheck type-checks a ported change on its target, and rewrites the
// change's own lines where the target's API differs from the source's.
//
// It compiles nothing. The module's packages are read from the change's trees,
// `go list` finds the others, and go/types checks both from source.
package typecheck

import (
	"context"
	"go/token"
	"sync"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
)

// The rules of Repair's notes.
const (
	RuleArguments = "arguments" // a callee has other parameters
	RuleVariable  = "variable"  // a context or logger is not in scope, or no longer needed
	RuleRenamed   = "renamed"   // upstream has another name or type for it
	RuleMethod    = "method"    // a method is a function on the target, or the reverse
	RuleSignature = "signature" // a method follows its interface
	RuleUnchecked = "unchecked" // no rewrite: the file is not part of the build
)

// Checker checks changes to one base. It keeps what it has loaded between calls.
type Checker struct {
	builder *build.Builder
	name    string
	open    func() (*module, error)

	mu       sync.Mutex // held by a call
	module   *module
	index    importIndex // of the stock tree, once it is needed
	files    *token.FileSet
	listings map[string]listing // by build tags
	pristine map[string]*folder // by build tags and directory
	loaded   sync.Map           // by a unit's key, a function that loads it once
	reach    sync.Map           // by the key of a unit that was read from the cache, its package and all that it imports, by path
	checked  map[string]*report // the latest of each variant of each package
}

func newChecker(builder *build.Builder, name string, open func() (*module, error)) *Checker {
	return &Checker{
		builder: builder, name: name, open: sync.OnceValues(open), files: token.NewFileSet(),
		listings: map[string]listing{}, pristine: map[string]*folder{}, checked: map[string]*report{},
	}
}

// ForRelease checks changes to a release with its build settings. A release
// with an empty Lock gets repo.DraftLock.
func ForRelease(builder *build.Builder, release *repo.Release) *Checker {
	return newChecker(builder, release.Source.Version, func() (*module, error) { return releaseModule(release) })
}

// ForDir checks changes to the Go module in dir.
func ForDir(builder *build.Builder, dir string) *Checker {
	return newChecker(builder, dir, func() (*module, error) { return dirModule(dir) })
}

// Change is one patch on its old and its new base.
type Change struct {
	Source, Patched *patch.Tree // the old base, without and with it
	Target, Result  *patch.Tree // the new base, without and with it
}

// Problem is a type error that the change brings to the target.
type Problem struct {
	File    string
	Line    int
	Message string
	// Symbol is the identifier that the target lacks, if that is the problem.
	Symbol string
}

// Check lists the errors of Result, tests included, that Target does not have. It needs no Source.
func (c *Checker) Check(ctx context.Context, change Change) ([]Problem, error) {
	change.Source, change.Patched = nil, nil
	_, notes, problems, err := c.Repair(ctx, change)
	for _, n := range notes {
		c.builder.Log.Printf("%s: %s", n.File, n.Detail)
	}
	return problems, err
}

// Repair returns Result with the rewrites that keep its meaning, and the errors that remain.
func (c *Checker) Repair(ctx context.Context, change Change) (*patch.Tree, []merge.Note, []Problem, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	names, err := goFiles(change.Target, change.Result)
	if err != nil || len(names) == 0 {
		return change.Result, nil, nil, err
	}
	if c.module, err = c.open(); err != nil {
		return nil, nil, nil, err
	}
	g := &gate{Checker: c, Change: change, names: names}
	var final *state
	if err := c.builder.Log.Stage("type-checking on "+c.name, func() (err error) {
		final, err = g.run(ctx)
		return err
	}); err != nil {
		return nil, nil, nil, err
	}
	var problems []Problem
	for _, e := range final.errors {
		problems = append(problems, e.Problem)
	}
	return final.tree, final.notes, problems, nil
}
