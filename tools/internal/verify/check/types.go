package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
)

// Types adds to a result the type errors that the whole series brings to its base.
// If there are none, the branch's fixes are no longer unchecked.
func Types(ctx context.Context, from *series.Repo, builder *build.Builder, r *repo.Release, result *Result) error {
	if !result.Applies {
		return nil
	}
	patched, err := r.Patched()
	if err != nil {
		return err
	}
	problems, err := typecheck.ForRelease(builder, r).Check(ctx, typecheck.Change{Target: r.Stock(), Result: patched})
	if err != nil {
		return fmt.Errorf("branch %s: %w", r.Name, err)
	}
	for _, p := range problems {
		result.Problems = append(result.Problems, fmt.Sprintf("branch %s: %s%s:%d does not type-check: %s", r.Name, lastToChange(r.Entries, p.File), p.File, p.Line, p.Message))
	}
	// What passes on a checkout is no evidence about the branch's base.
	if len(problems) > 0 || len(result.Unchecked) == 0 || from.Writable() != nil || r.Source.Vendored {
		return nil
	}
	return from.Change(ctx, false, func(tx *txn.Tx) error {
		now, err := from.Branch(r.Name)
		if err != nil || now.Digest() != r.Digest() { // another command has changed it meanwhile
			return err
		}
		result.Unchecked = nil
		return tx.Commit([]txn.Change{{Path: series.UncheckedFile(r.Name)}})
	})
}

// lastToChange is the prefix that names the last patch to change a file, or "".
func lastToChange(entries []*series.Entry, name string) string {
	for _, e := range slices.Backward(entries) {
		if slices.Contains(e.Patch.Paths(), name) {
			return e.File() + ": "
		}
	}
	return ""
}
