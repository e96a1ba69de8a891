// Package branch starts a branch.
package branch

import (
	"context"
	"errors"
	"io/fs"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/backport"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// run is an operation with this package's methods.
type run struct{ *operation.Operation }

// New starts a branch, with the series of the branch from if that is not empty.
func New(ctx context.Context, w *operation.Workflow, name, version, from string) (*operation.Report, error) {
	if series.Minor(name) < 0 {
		return nil, fault.BadInput("%q is not a Kubernetes minor such as 1.34", name)
	}
	if err := operation.CheckBase(name, version); err != nil {
		return nil, err
	}
	return w.Start(ctx, "branch new "+name+" --base "+version, backport.Verb, func(started *operation.Operation) error {
		o := run{started}
		if _, err := fs.Stat(w.Repo.FS, "series/"+name); err == nil {
			return fault.BadInput("series/%s exists; to move it, run `kubequilt rebase %s --onto %s`", name, name, version)
		}
		var model *series.Branch
		if o.Branches = []string{name}; from != "" {
			var err error
			if model, err = w.Repo.Branch(from); err != nil {
				return err
			}
			for _, e := range model.Entries {
				o.Steps = append(o.Steps, &operation.Step{Branch: name, Fix: e.Fix, From: from})
			}
		}
		release, err := o.newRelease(ctx, name, version)
		if err != nil {
			return err
		}
		if model != nil {
			o.warnOfUnexplained(model, release.Branch)
		}
		return errors.Join(o.StageConfig(name, series.NewConfigFile(name, release.Config)), o.StageLock(name, release.Lock), o.Stage(series.Path(name, "series"), []byte{}))
	})
}
