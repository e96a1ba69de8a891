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
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

// app is what the commands share.
type app struct {
	stdout io.Writer
	log    *progress.Log
	dir    string
	json   bool
	source string // of --source

	// started tells an error in a command from one in its command line.
	started bool
	repo    *series.Repo
	cache   cache.Cache
	store   *source.Store
	builder *build.Builder
}

// action makes a command's RunE.
func (a *app) action(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		if err := a.setUp(); err != nil {
			return err
		}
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
	a.store = &source.Store{Cache: a.cache, Log: a.log}
	a.builder = &build.Builder{Cache: a.cache, Log: a.log}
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

// oneBranch is the Args of a command that takes BRANCH alone.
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

// text collects a result for people. Tabs align columns.
type text struct{ strings.Builder }

func (t *text) line(format string, args ...any) {
	t.WriteString(fmt.Sprintf(format, args...) + "\n")
}

// print writes value under --json, and otherwise what describe writes.
func (a *app) print(value any, describe func(*text)) error {
	if a.json {
		encoder := json.NewEncoder(a.stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
	var t text
	describe(&t)
	w := tabwriter.NewWriter(a.stdout, 0, 4, 2, ' ', 0)
	if _, err := io.WriteString(w, t.String()); err != nil {
		return err
	}
	return w.Flush()
}

// oneOrAll is the JSON of a command on BRANCH: an object, or for "all" an array.
func oneOrAll[T any](args []string, results []T) any {
	if branchOrAll(args) != series.All && len(results) == 1 {
		return results[0]
	}
	return append([]T{}, results...)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// indented writes lines that are no part of a table.
func (t *text) indented(indent, lines string) {
	for line := range strings.SplitSeq(lines, "\n") {
		t.line("%s%s", indent, strings.ReplaceAll(line, "\t", "  "))
	}
}
