package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/fault"
	"github.com/kubequilt/kubequilt/tools/internal/proc"
	"github.com/kubequilt/kubequilt/tools/internal/safefile"
)

func (a *app) applyCommand() *cobra.Command {
	var out string
	var stock bool
	cmd := &cobra.Command{
		Use:   "apply BRANCH --out DIR",
		Short: "Write a branch's patched source tree",
		Long: `Write the base with the series applied. The branch's lock becomes the tree's go.mod and
go.sum, so that plain "go build" works in it.`,
		Args:              oneBranch,
		ValidArgsFunction: a.completeBranch(),
		RunE: a.action(func(ctx context.Context, args []string) error {
			r, err := a.release(ctx, args[0])
			if err != nil {
				return err
			}
			if out == "" {
				return fault.BadInput("name the directory to write with --out")
			}
			if stock {
				r.Entries = nil
			}
			tree, err := r.Patched()
			if err != nil {
				return err
			}
			if tree, err = r.Buildable(tree); err != nil {
				return err
			}
			out = a.path(out)
			if err := safefile.NewDir(out, func(dir string) error { return errors.Join(tree.WriteDir(dir, "."), ctx.Err()) }); err != nil {
				return err
			}
			return a.print(map[string]any{"branch": r.Name, "base": r.Base, "patches": len(r.Entries), "out": out}, func(t *text) {
				t.line("%s with %s is in %s. To build it:", r.Base, count(len(r.Entries), "patch", "patches"), out)
				t.line("  cd %s && %s", proc.Quote(out), r.GoCommand())
			})
		}),
	}
	cmd.Flags().StringVar(&out, "out", "", "write the tree to `DIR`, which must be new or empty")
	cmd.Flags().BoolVar(&stock, "stock", false, "apply no patch")
	return cmd
}
