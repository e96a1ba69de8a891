package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

type portFlags struct {
	from, to, out        string
	noTypecheck, dryRun  bool
	markers, skipMissing bool
}

func (a *app) portCommand() *cobra.Command {
	var f portFlags
	cmd := &cobra.Command{
		Use:   "port PATCH --from A --to B -o OUT",
		Short: "Port one patch file between two releases or directories",
		Long: `Port a patch with the same merge as backport, without needing a repository. A and B are
releases, such as v1.32.13, or directories. A conflict exits 1 and writes nothing.`,
		Args: cobra.ExactArgs(1),
		RunE: a.action(func(ctx context.Context, args []string) error { return a.port(ctx, args[0], f) }),
	}
	cmd.Flags().StringVar(&f.from, "from", "", "the release or directory `A` that the patch applies to")
	cmd.Flags().StringVar(&f.to, "to", "", "the release or directory `B` to port it to")
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "write the ported patch to `OUT`")
	cmd.Flags().BoolVar(&f.noTypecheck, "no-typecheck", false, "skip the type check, and the automatic rewrites that depend on it")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the outcome, and write nothing")
	cmd.Flags().BoolVar(&f.markers, "markers", false, "write OUT even after a conflict, as a patch that puts diff3 markers in the files")
	cmd.Flags().BoolVar(&f.skipMissing, "skip-missing", false, "leave out the hunks for tests and docs that B lacks, and list them in the patch's message")
	cmd.MarkFlagsOneRequired("from")
	cmd.MarkFlagsOneRequired("to")
	cmd.MarkFlagsOneRequired("out", "dry-run")
	return cmd
}

func (a *app) port(ctx context.Context, file string, f portFlags) error {
	raw, p, err := a.readPatch(file)
	if err != nil {
		return err
	}
	request, err := a.portRequest(ctx, p, f)
	if err != nil {
		return err
	}
	outcome := &port.Outcome{Status: port.Ported, Patch: p, Unchecked: slices.ContainsFunc(p.Paths(), gofmt.Covers)}
	if !fitsAsItIs(request, f) {
		if outcome, err = port.Port(ctx, request); err != nil {
			return fmt.Errorf("%s, from %s: %w", file, f.from, err)
		}
	}

	result := outcome.Patch
	if outcome.Status == port.Present || outcome.Status == port.Conflict && f.markers {
		if result, err = patch.Between(p.Header, request.Target, outcome.Tree); err != nil {
			return err
		}
	}
	if result != nil && !f.dryRun {
		// An unchanged patch keeps its bytes, unless they are in a form that git would not accept.
		if result != p || bytes.Contains(raw, []byte("\r\n")) || textfile.Decode(raw) != string(raw) || !bytes.HasSuffix(raw, []byte("\n")) {
			raw = result.Format()
		}
		if err := safefile.Write(a.path(f.out), raw); err != nil {
			return err
		}
	}
	err = a.print(outcome, func(t *text) {
		describeOutcome(t, outcome)
		t.line("%s: %s", f.to, outcome.Status)
	})
	if err != nil || outcome.Status != port.Conflict {
		return err
	}
	return fmt.Errorf("%s needs a person on %s. For a work tree to resolve it in, use `kubequilt backport --patch`; for a patch with the markers, add --markers", file, f.to)
}

// fitsAsItIs reports whether a port goes to the patch's own base, with nothing to check or change.
func fitsAsItIs(r port.Request, f portFlags) bool {
	if f.from != f.to || r.Checker != nil || r.Source.Clone().Apply(r.Patch) != nil {
		return false
	}
	presence, err := port.Applied(r.Patch, r.Source)
	return err == nil && presence == port.NotApplied
}

// readPatch reads a patch file that an argument names.
func (a *app) readPatch(file string) ([]byte, *patch.Patch, error) {
	dir, name := filepath.Split(a.path(file))
	raw, err := textfile.Read(os.DirFS(dir), name, patch.MaxSize)
	if err != nil {
		return nil, nil, fault.BadInput("%w", err)
	}
	p, err := patch.Parse(raw)
	if err != nil {
		return nil, nil, fault.BadInput("%s: %w", file, err)
	}
	return raw, p, nil
}

func (a *app) portRequest(ctx context.Context, p *patch.Patch, f portFlags) (port.Request, error) {
	request, providers := port.Request{Patch: p, SkipMissing: f.skipMissing}, port.Providers{Store: a.store}
	var target *source.Base
	if source.IsVersion(f.to) {
		go a.store.Release(ctx, f.to) //nolint:errcheck // open both at once; the call below picks up this result
	}
	for _, end := range []struct {
		name    string
		tree    **patch.Tree
		version *string
	}{{f.from, &request.Source, &providers.From}, {f.to, &request.Target, &providers.To}} {
		if info, err := os.Stat(a.path(end.name)); err == nil && info.IsDir() {
			*end.tree, target = patch.NewTree(os.DirFS(a.path(end.name))), nil
			continue
		}
		if !source.IsVersion(end.name) {
			return request, fault.BadInput("%q is neither a directory nor a Kubernetes version such as v1.27.3", end.name)
		}
		var err error
		if target, err = a.store.Release(ctx, end.name); err != nil {
			return request, err
		}
		*end.tree, *end.version = patch.NewTree(target), end.name
	}
	if f.noTypecheck {
		return request, nil
	}

	providers.Branches, _ = a.repo.Select(series.All) // they only add hints and settings, so a broken series must not stop a port
	request.Provider = providers.Func(ctx)
	if target == nil {
		request.Checker = typecheck.ForDir(a.builder, a.path(f.to))
		return request, nil
	}
	release := &repo.Release{Branch: &series.Branch{Name: series.BranchOf(f.to), Config: series.Config{Base: f.to}}, Source: target}
	for _, b := range providers.Branches {
		if b.Hash == target.Hash {
			var err error
			if release, err = repo.Open(ctx, a.store, b); err != nil {
				return request, err
			}
		}
	}
	request.Checker = typecheck.ForRelease(a.builder, release)
	return request, nil
}

// describeOutcome lists what was resolved, how the patch changed, and what needs a person.
func describeOutcome(t *text, o *port.Outcome) {
	for _, n := range o.Notes {
		t.line("  %s\t%s", n.Rule, strings.TrimSuffix(n.File+": "+n.Detail, ": "))
	}
	if len(o.Notes) > 0 && o.Interdiff != "" {
		t.line("  the old patch against the new:")
		t.indented("    ", strings.TrimSuffix(o.Interdiff, "\n"))
	}
	for _, s := range o.Skipped {
		t.line("  skipped\t%s: the target lacks %s", s.File, s.What)
	}
	if o.Unchecked {
		t.line("  unchecked\tthe result was not type-checked")
	}
	for _, c := range o.Conflicts {
		if c.Hunks > 0 {
			c.Reason += " in " + count(c.Hunks, "place", "places")
		}
		t.indented("  ", "CONFLICT "+c.File+": "+strings.ReplaceAll(c.Reason, "\n", "\n  "))
	}
}
