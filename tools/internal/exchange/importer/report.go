package importer

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Status is what became of a patch.
type Status string

// The statuses.
const (
	Added     Status = "added"
	Replaced  Status = "replaced"
	Unchanged Status = "unchanged"
	Present   Status = "present" // the base or an earlier patch has its changes
	Conflict  Status = "conflict"
	NotTried  Status = "not-tried" // it comes after a conflict
)

// Result is the outcome for one patch.
type Result struct {
	Source string `json:"source"`
	Fix    string `json:"fix"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// File is the fix's patch in the repository, if the branch has one.
	File string `json:"file,omitempty"`
	// Refreshed lists the hunks that needed fuzz, or a choice between places.
	Refreshed []patch.Guess `json:"refreshed,omitempty"`
	// Unseen lists the files whose changes are kept but not checked, since the base lacks them.
	Unseen []string `json:"unseen,omitempty"`
}

// Report is the outcome of an import.
type Report struct {
	Branch   string              `json:"branch"`
	Base     string              `json:"base"`
	Format   Kind                `json:"format"`
	DryRun   bool                `json:"dryRun"`
	Patches  []*Result           `json:"patches"`
	Warnings []string            `json:"warnings"`
	Files    []series.FileChange `json:"files"`

	misfit error
}

// Err describes the first patch that did not fit, and is nil if all did.
func (r *Report) Err() error { return r.misfit }

func (r *Report) noteMisfit(it *item, cause error, levelHint string, keepGoing bool) {
	if r.misfit != nil {
		return
	}
	next := ""
	switch fault.ExitCode(cause) {
	case fault.ExitBadInput:
		cause = errors.New(cause.Error()) // that code would say that nothing was written
	case fault.ExitHostLacks:
		next = "\nA release tarball or checkout has every file; name one with --source PATH"
	default:
		file := "FILE"
		if it.file != "" {
			file = proc.Quote(it.file)
		}
		next = fmt.Sprintf("\nTo port it from the release that it was written for, run `kubequilt backport --patch %s --from VERSION --as %s --to %s`", file, it.Fix, r.Branch)
		next = cmp.Or(levelHint, next)
	}
	if !keepGoing {
		next += "\nTo take the patches after it, import again with --keep-going"
	}
	r.misfit = fmt.Errorf("%s cannot be applied to branch %s (%s): %w%s", it.source, r.Branch, r.Base, cause, next)
}
