package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/build/bundle"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

// app is what the commands share.
type app struct {
	stdout    io.Writer
	log       *progress.Log
	dir       string
	json      bool
	source    string // the value of --source
	bundleDir string // of --bundle

	// started is set once the command line is parsed, so that a later error is not reported as a usage error.
	started bool
	result  json.RawMessage // what --json prints at the end
	repo    *series.Repo
	cache   cache.Cache
	bundle  *bundle.Bundle // nil without one
	store   *source.Store
	builder *build.Builder
}

// action makes a command's RunE.
func (a *app) action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		a.started = true
		if err := a.setUp(); err != nil {
			return err
		}
		if a.bundle, err = a.openBundle(cmd.Context()); err != nil {
			return err
		}
		if err := a.checkBundleCovers(cmd.Name(), args); err != nil {
			return err
		}
		a.store = &source.Store{Cache: a.cache, Log: a.log, GoEnv: a.bundle.GoEnv()}
		a.builder = &build.Builder{Cache: a.cache, Log: a.log, GoEnv: a.bundle.GoEnv()}
		a.repo.Writer = txn.Writer{Command: strings.Join(append([]string{cmd.CommandPath()}, args...), " "), Log: a.log}
		return run(cmd.Context(), args)
	}
}

func (a *app) setUp() (err error) {
	if a.dir, err = filepath.Abs(a.dir); err != nil {
		return err
	}
	if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
		return fault.BadInput("-C %s: no such directory", a.dir)
	}
	if a.cache, err = cache.Default(); err != nil {
		return err
	}
	a.repo = series.Find(a.dir, kubequilt.Files)
	return nil
}

// path resolves an argument against -C, as git does.
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir, name)
}

func (a *app) outputDir(branch string) string {
	return filepath.Join(cmp.Or(a.repo.Dir, a.dir), "_output", branch)
}

// releases opens the branch that args names, or all of them if it names none.
func (a *app) releases(ctx context.Context, args []string) ([]*repo.Release, error) {
	branches, err := a.repo.Select(branchOrAll(args))
	if err != nil {
		return nil, err
	}
	if a.source != "" {
		r, err := a.localRelease(ctx, branches)
		return []*repo.Release{r}, err
	}
	releases := make([]*repo.Release, len(branches))
	var group errgroup.Group
	for i, branch := range branches {
		group.Go(func() (err error) {
			releases[i], err = repo.Open(ctx, a.store, branch)
			return err
		})
	}
	return releases, group.Wait()
}

func (a *app) release(ctx context.Context, name string) (*repo.Release, error) {
	branch, err := a.repo.Branch(name)
	if err != nil {
		return nil, err
	}
	if a.source != "" {
		return a.localRelease(ctx, []*series.Branch{branch})
	}
	return repo.Open(ctx, a.store, branch)
}

func branchOrAll(args []string) string {
	if len(args) == 0 {
		return series.All
	}
	return args[0]
}

// oneBranch checks the arguments of a command that takes only BRANCH.
func oneBranch(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("want one BRANCH, such as 1.37, and got %d arguments", len(args))
	}
	return nil
}

func (a *app) completeBranch(extra ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 || a.setUp() != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		names, _ := a.repo.Names() // completion has no way to show an error
		return append(names, extra...), cobra.ShellCompDirectiveNoFileComp
	}
}
