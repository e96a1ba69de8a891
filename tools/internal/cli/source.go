package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
)

// sourceFlag adds --source, which release and releases then use.
func (a *app) sourceFlag(cmd *cobra.Command) {
	cmd.Flags().Func("source", "take Kubernetes from the checkout or tarball at `PATH` instead of the Go module", func(value string) error {
		if a.source = value; value == "" { // an unset shell variable must not silently select the module
			return errors.New("the path is empty")
		}
		return nil
	})
}

// localRelease opens --source as the base of whichever of these branches has its version.
func (a *app) localRelease(ctx context.Context, branches []*series.Branch) (*repo.Release, error) {
	local, err := a.openSource(ctx)
	if err != nil {
		return nil, err
	}
	if len(branches) != 1 {
		branches = slices.DeleteFunc(slices.Clone(branches), func(b *series.Branch) bool { return local.CheckVersion(b.Base) != nil })
		if len(branches) != 1 {
			return nil, fault.BadInput("--source %s is one release, and may be the base of %s; name its branch", local.Path, count(len(branches), "branch", "branches"))
		}
	}
	return a.openLocal(ctx, local, branches[0])
}

func (a *app) openSource(ctx context.Context) (*source.Local, error) {
	return a.store.Local(ctx, a.path(a.source), git.NearestTags)
}

// openLocal opens a branch with local as its base, and prints the warnings about that.
func (a *app) openLocal(ctx context.Context, local *source.Local, branch *series.Branch) (*repo.Release, error) {
	r, err := repo.OpenLocal(ctx, local, branch)
	if err != nil {
		return nil, err
	}
	for _, warning := range local.Warnings {
		a.log.Printf("warning: %s", warning)
	}
	return r, nil
}

// narrowToSource returns the branch that --source is the base of, and its release.
// Without --source it returns all the branches, and nil.
func (a *app) narrowToSource(ctx context.Context, branches []*series.Branch) ([]*series.Branch, *repo.Release, error) {
	if a.source == "" {
		return branches, nil, nil
	}
	r, err := a.localRelease(ctx, branches)
	if err != nil {
		return nil, nil, err
	}
	return []*series.Branch{r.Branch}, r, nil
}

// withOrigin adds the source to a result, if --source gave one.
func withOrigin(origin *source.Origin, result map[string]any) map[string]any {
	if origin != nil {
		result["source"] = origin
	}
	return result
}

func (t *text) origin(o *source.Origin) {
	if o == nil {
		return
	}
	t.line("source: the %s %s, with content %s", o.Kind, o.Path, o.Digest)
	if o.Archive != "" {
		t.line("        the file is %s", o.Archive)
	}
}
