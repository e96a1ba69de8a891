package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/exchange/importer"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

type importFlags struct {
	importer.Importer
	to, repo, revisions string
	strip               uint8
	defines             []string
}

func (a *app) importCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import (PATH | A..B --repo PATH) --to BRANCH",
		Short: "Import a quilt series, patch files, an mbox, an RPM spec or commits",
		Long: `Import patches into a branch's series, keeping their order, authors, dates and messages.
PATH is a quilt series file or a directory with one, a directory of numbered patches, a patch,
an mbox or an RPM spec. A patch that needs fuzz is refreshed and reported. If a patch does not
apply, those before it are imported and the exit code is 1. Importing again takes only what changed.`,
		Example: `  kubequilt import debian/patches --to 1.34
  kubequilt import kubernetes.spec --to 1.34 --first --define rhel=9
  kubequilt import v1.34.4..ours --repo ~/kubernetes --to 1.34`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 && (len(args) > 0 || f.repo == "" || f.revisions == "") {
				return fmt.Errorf("want one PATH or range, and got %d arguments; for several patches, name their directory", len(args))
			}
			if len(args) == 1 && f.repo != "" && f.revisions != "" {
				return errors.New("give A..B --repo PATH, or PATH --range A..B")
			}
			return nil
		},
		RunE: a.action(func(ctx context.Context, args []string) error {
			return a.importPatches(ctx, strings.Join(args, ""), &f)
		}),
	}
	cmd.Flags().StringVar(&f.to, "to", "", "the `BRANCH` to import into")
	cmd.Flags().StringVar(&f.repo, "repo", "", "read the range A..B from the git repository at `PATH`")
	cmd.Flags().StringVar(&f.revisions, "range", "", "read the commits `A..B` from the git repository at PATH")
	cmd.Flags().BoolVar(&f.Position.First, "first", false, "put the patches at the start of the series")
	cmd.Flags().StringVar(&f.Position.Before, "before", "", "put the patches before `FIX`")
	cmd.Flags().StringVar(&f.Position.After, "after", "", "put the patches after `FIX`")
	cmd.Flags().BoolVar(&f.KeepGoing, "keep-going", false, "skip patches that do not apply, and import the rest")
	cmd.Flags().BoolVar(&f.DryRun, "dry-run", false, "report the outcome, and write nothing")
	cmd.Flags().Uint8VarP(&f.strip, "strip", "p", 1, "strip `N` leading directories from the paths of patches that no series or spec lists")
	cmd.Flags().StringArrayVar(&f.defines, "define", nil, "set a spec's macro, as `NAME=VALUE`; with no value it counts as undefined")
	a.sourceFlag(cmd)
	cmd.MarkFlagsOneRequired("to")
	cmd.MarkFlagsMutuallyExclusive("first", "before", "after")
	return cmd
}

func (a *app) importPatches(ctx context.Context, what string, f *importFlags) error {
	in, err := a.readImport(what, f)
	if err != nil {
		return err
	}
	f.Repo = a.repo
	f.Open = func(ctx context.Context, b *series.Branch) (*repo.Release, error) {
		if a.source != "" {
			return a.localRelease(ctx, []*series.Branch{b})
		}
		return repo.Open(ctx, a.store, b)
	}
	report, err := f.Import(ctx, in, f.to)
	if err != nil {
		return err
	}
	return errors.Join(a.print(report, func(t *text) { describeImport(t, report) }), report.Err())
}

func (a *app) readImport(what string, f *importFlags) (*importer.Input, error) {
	_, absent := os.Stat(a.path(what))
	switch {
	case f.revisions != "":
		return importer.ReadCommits(a.path(f.repo+what), f.revisions)
	case f.repo != "", absent != nil && strings.Contains(what, "..") && !strings.Contains(what, "../"):
		return importer.ReadCommits(a.path(f.repo), what)
	}
	options := importer.ReadOptions{Strip: int(f.strip), Macros: map[string]string{}}
	for _, define := range f.defines {
		end := strings.IndexAny(define+"=", "= ") // rpmbuild's own form has a space
		options.Macros[define[:end]] = strings.TrimSpace(define[min(end+1, len(define)):])
	}
	return importer.Read(a.path(what), options)
}

func describeImport(t *text, r *importer.Report) {
	taken := 0
	for _, p := range r.Patches {
		t.line("%-9s  %s", p.Status, p.Fix)
		if p.Reason != "" {
			t.indented("    ", p.Source+": "+p.Reason)
		}
		for _, guess := range p.Refreshed {
			t.indented("    ", "refreshed: "+guess.String())
		}
		if len(p.Unseen) > 0 {
			t.indented("    ", fmt.Sprintf("kept unchecked: %s that the base lacks, such as %s", count(len(p.Unseen), "file", "files"), p.Unseen[0]))
		}
		if p.Status == importer.Added || p.Status == importer.Replaced {
			taken++
		}
	}
	for _, warning := range r.Warnings {
		t.indented("", "warning: "+warning)
	}
	total := count(len(r.Patches), "patch", "patches")
	switch {
	case len(r.Files) == 0:
		t.line("%s: nothing changed", r.Branch)
	case taken == 0 && !r.DryRun && slices.ContainsFunc(r.Files, func(c series.FileChange) bool { return c.Path == series.Path(r.Branch, "branch.yaml") }):
		t.line("%s: nothing was imported; branch.yaml now lists what is there already", r.Branch)
	case taken == 0 && !r.DryRun:
		t.line("%s: only the order or the comments of the series changed", r.Branch)
	case r.DryRun:
		t.line("%s: would import %d of %s; nothing was written", r.Branch, taken, total)
	default:
		t.line("%s: imported %d of %s", r.Branch, taken, total)
	}
}
