// Package bump updates a dependency, as one patch in each series that needs it.
package bump

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Request is one dependency update.
type Request struct {
	Module module.Version
	// To has names of branches, or series.All.
	To []string
	// Fix names the patches. If it is empty, they are named after the module and the version.
	Fix string
	// RaiseGo allows a higher language version in go.mod.
	RaiseGo bool
	DryRun  bool
}

// Status is what happened on a branch.
type Status string

// The statuses.
const (
	Bumped  Status = "bumped"
	Skipped Status = "skipped" // it has that version or a newer one, or does not use the module
	Refused Status = "refused" // it needs the update, and a person must make it
)

// Result is one branch's outcome.
type Result struct {
	Branch string `json:"branch"`
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Raised []Move `json:"raised,omitempty"`
}

// Report says what a bump did.
type Report struct {
	Fix      string              `json:"fix"`
	DryRun   bool                `json:"dryRun"`
	Branches []Result            `json:"branches"`
	Files    []series.FileChange `json:"files"`
}

// Err names the branches that still need the update, if any do.
func (r *Report) Err() (err error) {
	for _, b := range r.Branches {
		if b.Status == Refused {
			err = errors.Join(err, fmt.Errorf("branch %s was not updated: %s", b.Branch, b.Reason))
		}
	}
	return err
}

// ParseModule reads MODULE@VERSION. The version must be exact, so that the result does not depend on the day.
func ParseModule(arg string) (module.Version, error) {
	path, version, _ := strings.Cut(arg, "@")
	if version == "" || module.CanonicalVersion(version) != version {
		return module.Version{}, fault.BadInput("%q is not a module with an exact version, such as golang.org/x/net@v0.38.0", arg)
	}
	if err := module.Check(path, version); err != nil {
		return module.Version{}, fault.BadInput("%w", err)
	}
	if path == source.Module {
		return module.Version{}, fault.BadInput("%s is the base; `kubequilt rebase` moves a branch to another release", path)
	}
	return module.Version{Path: path, Version: version}, nil
}

// Run appends the update to each series that needs it. A branch that is refused does not stop the others.
func Run(ctx context.Context, r *series.Repo, store *source.Store, req Request) (report *Report, err error) {
	if req.Fix == "" {
		req.Fix = "bump-" + series.Slug(req.Module.Path) + "-" + req.Module.Version
	}
	if err := series.CheckFixName(req.Fix); err != nil {
		return nil, err
	}
	err = r.Change(ctx, req.DryRun, func(tx *txn.Tx) error {
		if err := txn.CheckFinished(r.FS); err != nil {
			return err
		}
		if report, err = req.plan(ctx, r, store); err != nil {
			return err
		}
		return tx.Commit(series.Writes(report.Files))
	})
	return report, err
}

func (req Request) plan(ctx context.Context, r *series.Repo, store *source.Store) (*Report, error) {
	var names []string
	for _, name := range req.To {
		resolved, err := r.Resolve(name)
		if err != nil {
			return nil, err
		}
		names = append(names, resolved...)
	}
	draft, err := r.Draft()
	if err != nil {
		return nil, err
	}
	report, used := &Report{Fix: req.Fix, DryRun: req.DryRun}, false
	var added *series.Entry
	for _, b := range draft.Branches {
		if !slices.Contains(names, b.Name) {
			continue
		}
		release, err := repo.Open(ctx, store, b)
		if err != nil {
			return nil, err
		}
		u, err := newUpdate(release, req.RaiseGo)
		if err != nil {
			return nil, err
		}
		result, e, err := req.branch(u)
		if err != nil {
			return nil, err
		}
		if e != nil {
			draft.SetSeries(b, append(slices.Clone(b.Entries), e))
			added = e
		}
		report.Branches, used = append(report.Branches, result), used || u.pin(req.Module.Path).Path != ""
	}
	if !used {
		return nil, fault.BadInput("none of those branches depends on %s; give the module's path as go.mod has it", req.Module.Path)
	}
	if added != nil {
		if err := explain(r, draft, report, added); err != nil {
			return nil, err
		}
	}
	report.Files = append([]series.FileChange{}, draft.Changes()...)
	return report, nil
}

// branch returns the branch's new patch, or nil if it gets none.
func (req Request) branch(u *update) (Result, *series.Entry, error) {
	result, m := Result{Branch: u.Name, Status: Skipped}, req.Module
	switch have := u.pin(m.Path); {
	case have.Path == "":
		result.Reason = "It does not depend on " + m.Path + "."
	case have.Staged:
		return result, nil, fault.BadInput("%s is part of Kubernetes; patch it under %s, or use `kubequilt rebase`", m.Path, source.StagingDir)
	case have.Path != m.Path:
		result.Status, result.Reason = Refused, fmt.Sprintf("go.mod replaces %s with %s; update that instead", m.Path, have.Path)
	case !u.isBelow(m):
		result.Reason = fmt.Sprintf("It has %s %s already.", m.Path, have.Version.Version)
	case u.Entry(req.Fix) != nil:
		return result, nil, fault.BadInput("branch %s has another change under the name %s; give this one its own with --as FIX", u.Name, req.Fix)
	default:
		e, err := u.entry(req.Fix, m)
		if why, ok := errors.AsType[refusal](err); ok {
			result.Status, result.Reason = Refused, string(why)
			return result, nil, nil
		}
		result.Status, result.Raised = Bumped, u.moves
		return result, e, err
	}
	return result, nil, nil
}

// explain gives the fix a README, and tells `kubequilt status` why a branch lacks it.
func explain(r *series.Repo, draft *series.Draft, report *Report, e *series.Entry) error {
	readme := "patches/" + e.Fix + "/README.md"
	if _, err := fs.Stat(r.FS, readme); errors.Is(err, fs.ErrNotExist) {
		draft.SetFile(readme, e.Readme())
	}
	for _, result := range report.Branches {
		b := series.Named(draft.Branches, result.Branch)
		_, omitted := b.Omitted[e.Fix]
		carried := b.Entry(e.Fix) != nil
		if carried != omitted {
			continue
		}
		config, err := b.ConfigFile()
		if err != nil {
			return err
		}
		switch {
		case carried:
			config.Carry(e.Fix)
		case result.Status == Refused:
			config.Omit(e.Fix, series.Omission{Status: series.Affected, Reason: result.Reason})
		default:
			config.Omit(e.Fix, series.Omission{Status: series.NotAffected, Reason: result.Reason})
		}
		data, err := config.Format()
		if err != nil {
			return err
		}
		draft.SetFile(series.Path(b.Name, "branch.yaml"), data)
	}
	return nil
}

func header(m module.Version, moves []Move) patch.Header {
	var body strings.Builder
	if len(moves) > 1 {
		body.WriteString("It needs these updates too:\n\n")
		for _, move := range moves[1:] {
			fmt.Fprintf(&body, "  %s %s\n", move.Module, move.To)
		}
		body.WriteString("\n")
	}
	body.WriteString("In a tree with vendor/, regenerate that directory after this patch.")
	return patch.Header{Subject: fmt.Sprintf("Update %s to %s", m.Path, m.Version), Body: body.String()}
}
