// Package resume goes on with an unfinished operation, whichever command began it.
package resume

import (
	"context"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/amend"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/backport"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/rebase"
)

// Continue goes on with the unfinished operation. With skip, it leaves out the change that is in conflict.
func Continue(ctx context.Context, w *operation.Workflow, skip *series.Omission) (*operation.Report, error) {
	return w.Continue(ctx, verbOf, skip)
}

func verbOf(command string) operation.Verb {
	switch name, _, _ := strings.Cut(command, " "); name {
	case "backport", "branch":
		return backport.Verb
	case "amend":
		return amend.Verb
	case "rebase":
		return rebase.Verb
	}
	return operation.Verb{} // drop and update port the patches that they hold
}
