package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/exchange/exporter"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

var exportFormats = []string{"quilt", "mbox", "debian", "rpm", "git"}

// maxPatchNumber leaves room for the series below rpm's own limit.
const maxPatchNumber = 999_999_999

type exportFlags struct {
	format, out  string
	first        int
	branch, onto string
	force        bool
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export BRANCH --format " + strings.Join(exportFormats, "|") + " --out PATH",
		Short: "Write a branch's series for another tool",
		Long: `Write the series as clean -p1 patches that apply with no offset and no fuzz.

  quilt   PATH/series and PATH/FIX.patch
  debian  the same, as a debian/patches that dpkg-source takes
  rpm     PATH/NNNN-FIX.patch, and their PatchN: lines in PATH/` + exporter.SpecFile + `
  mbox    one file for "git am"; - is standard output
  git     one commit per patch: on a branch of the repository at PATH, or in a
          new repository whose root commit is the base

An earlier export is replaced, and so are files that the series has imported. Anything else at
PATH stays as it is.`,
		Example: `  kubequilt export 1.37 --format debian --out debian/patches
  kubequilt export 1.37 --format rpm --first 100 --out SOURCES
  kubequilt export 1.37 --format git --out ../kubernetes --branch kubelet-fixes`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
	}
	cmd.RunE = a.action(func(ctx context.Context, args []string) error {
		if err := f.check(cmd, a.json); err != nil {
			return err
		}
		return a.export(ctx, args[0], f)
	})
	cmd.Flags().StringVar(&f.format, "format", "", "write in `FORMAT`: "+strings.Join(exportFormats, ", "))
	cmd.Flags().StringVar(&f.out, "out", "", "write to `PATH`")
	cmd.Flags().IntVar(&f.first, "first", 1, "for rpm, number the patches from `N`")
	cmd.Flags().StringVar(&f.branch, "branch", "", "for git, write the branch `NAME` (default kubequilt/BRANCH)")
	cmd.Flags().StringVar(&f.onto, "onto", "", "for git, commit on top of `REV` of the existing repository (default the base's tag, or else HEAD)")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace files, or move a branch, even if an earlier export did not write them")
	a.sourceFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(exportFormats, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return cmd
}

func (f exportFlags) check(cmd *cobra.Command, json bool) error {
	switch formats := strings.Join(exportFormats, ", "); {
	case f.format == "":
		return fault.BadInput("name a format with --format: %s", formats)
	case !slices.Contains(exportFormats, f.format):
		return fault.BadInput("unknown --format %q; want one of %s", f.format, formats)
	case f.out == "":
		return fault.BadInput("name the path to write with --out")
	case f.out == "-" && f.format != "mbox":
		return fault.BadInput("only --format mbox goes to standard output; name a directory with --out")
	case f.out == "-" && json:
		return fault.BadInput("--json and --out - both need standard output; name a file with --out")
	case f.first < 0 || f.first > maxPatchNumber:
		return fault.BadInput("--first %d is not between 0 and %d", f.first, maxPatchNumber)
	}
	for _, only := range []struct{ flag, format string }{{"first", "rpm"}, {"branch", "git"}, {"onto", "git"}} {
		if cmd.Flags().Changed(only.flag) && f.format != only.format {
			return fault.BadInput("--%s is for --format %s", only.flag, only.format)
		}
	}
	return nil
}

func (a *app) export(ctx context.Context, branch string, f exportFlags) error {
	r, err := a.release(ctx, branch)
	if err != nil {
		return err
	}
	s, err := exporter.Prepare(r)
	if err != nil {
		return err
	}
	var result *exporter.Result
	switch out := a.path(f.out); {
	case f.out == "-":
		result, err = s.Mbox(a.stdout)
	case f.format == "mbox":
		result, err = s.MboxFile(out, f.force)
	case f.format == "quilt":
		result, err = s.Quilt(out, f.force)
	case f.format == "debian":
		result, err = s.Debian(out, f.force)
	case f.format == "rpm":
		result, err = s.RPM(out, f.first, f.force)
	default:
		result, err = s.Git(ctx, out, exporter.GitOptions{Branch: f.branch, Onto: f.onto, Force: f.force})
	}
	if err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		a.log.Printf("warning: %s", warning)
	}
	if f.out == "-" {
		return nil
	}
	report := struct {
		*exporter.Result
		Format string `json:"format"`
		Out    string `json:"out"`
	}{result, f.format, a.path(f.out)}
	return a.print(report, func(t *text) {
		where := report.Out
		if result.GitBranch != "" {
			where = fmt.Sprintf("the branch %s of %s, on %.12s", result.GitBranch, where, result.Onto)
		}
		t.line("Wrote %s for %s to %s", count(result.Patches, "patch", "patches"), r.Base, where)
		if len(result.Refreshed) > 0 {
			t.line("Patches whose hunks were refreshed:  %s", strings.Join(result.Refreshed, ", "))
		}
		if f.format == "rpm" {
			t.line("Put the lines of %s in your spec, and apply them with %%autosetup -p1", exporter.SpecFile)
		}
	})
}
