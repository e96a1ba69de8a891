// Package typecheck type-checks a ported change on its target, and rewrites the
// change's own lines where the target's API differs from the source's.
package typecheck

import (
	"context"
	"errors"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/merge"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

// Checker checks changes to one base. It keeps what it has loaded between calls.
type Checker struct{}

// ForRelease checks changes to a release with its build settings. A release
// with an empty Lock gets build.DraftLock.
func ForRelease(builder *build.Builder, release *build.Release) *Checker { return &Checker{} }

// ForDir checks changes to the Go module in dir.
func ForDir(builder *build.Builder, dir string) *Checker { return &Checker{} }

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
	return nil, errors.ErrUnsupported
}

// Repair returns Result with the rewrites that keep its meaning, and the errors that remain.
func (c *Checker) Repair(ctx context.Context, change Change) (*patch.Tree, []merge.Note, []Problem, error) {
	return nil, nil, nil, errors.ErrUnsupported
}
