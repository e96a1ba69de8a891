package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/exchange/inplace"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

func (a *app) applyCommand() *cobra.Command {
	var out string
	var stock, inPlace bool
	cmd := &cobra.Command{
		Use:   "apply BRANCH (--out DIR | --source DIR --in-place)",
		Short: "Write a branch's patched source tree",
		Long: `Write the base with the series applied. The branch's lock becomes the tree's go.mod and
go.sum, so that plain "go build" works in it. A --source that has a vendor/ keeps its own
go.mod and go.sum.
With --in-place, patch the --source checkout itself. It must be clean, and it gets either the
whole series or nothing.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
		RunE: a.action(func(ctx context.Context, args []string) error {
			if inPlace {
				return a.applyInPlace(ctx, args[0])
			}
			return a.applyOut(ctx, args[0], out, stock)
		}),
	}
	cmd.Flags().StringVar(&out, "out", "", "write the tree to `DIR`, which must be new or empty")
	cmd.Flags().BoolVar(&stock, "stock", false, "use the stock source, with no patches")
	cmd.Flags().BoolVar(&inPlace, "in-place", false, "patch the checkout that --source names")
	a.sourceFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("in-place", "out")
	cmd.MarkFlagsMutuallyExclusive("in-place", "stock")
	return cmd
}

func (a *app) applyOut(ctx context.Context, branch, out string, stock bool) error {
	r, err := a.release(ctx, branch)
	if err != nil {
		return err
	}
	if out == "" {
		return fault.BadInput("name the directory to write with --out")
	}
	if stock {
		r.Entries = nil
	}
	out = a.path(out)
	if err := a.builder.WriteTree(ctx, r, out); err != nil {
		return err
	}
	return a.print(withOrigin(r.Source.Origin(), map[string]any{"branch": r.Name, "base": r.Base, "patches": len(r.Entries), "out": out}), func(t *text) {
		t.origin(r.Source.Origin())
		t.line("%s with %s is in %s. To build it:", r.Base, count(len(r.Entries), "patch", "patches"), out)
		t.line("  cd %s && %s", proc.Quote(out), r.WholeCommand())
	})
}

func (a *app) applyInPlace(ctx context.Context, name string) error {
	if a.source == "" {
		return fault.BadInput("--in-place needs --source DIR, the checkout to patch")
	}
	branch, err := a.repo.Branch(name)
	if err != nil {
		return err
	}
	dir := a.path(a.source)
	applied, err := inplace.Apply(ctx, a.builder, dir, func() (*repo.Release, error) {
		local, err := a.openSource(ctx)
		if err != nil {
			return nil, err
		}
		local.AsItIs = true // the user's tree gets the patches, and never the lock
		return a.openLocal(ctx, local, branch)
	})
	if err != nil {
		return err
	}
	r, changed, already := applied.Release, applied.Changed, applied.Already
	result := map[string]any{"branch": r.Name, "base": r.Base, "patches": len(r.Entries), "out": dir, "changed": changed, "already": already}
	return a.print(withOrigin(r.Source.Origin(), result), func(t *text) {
		t.origin(r.Source.Origin())
		if already {
			t.line("The series of %s is applied already in %s; nothing changed.", r.Name, dir)
			return
		}
		t.line("%s now has %s, in %s. Nothing is committed.", dir, count(len(r.Entries), "patch", "patches"), count(len(changed), "file", "files"))
	})
}
