package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff FIX A B",
		Short: "Show how a fix differs between two branches",
		Long: `Compare the message of a fix, and the lines that it adds and removes, on the branches A and B.
Context and line numbers are left out. The first column is - for a line that only A's patch
has, and + for one that only B's has. The second column is the patch's own.`,
		Example: "  kubequilt diff retryable-admission 1.37 1.27",
		Args:    cobra.ExactArgs(3),
		RunE: a.action(func(_ context.Context, args []string) error {
			var variants [2]*series.Entry
			for i, name := range args[1:] {
				b, err := a.repo.Branch(name)
				if err != nil {
					return err
				}
				if variants[i], err = b.Carried(args[0]); err != nil {
					return err
				}
			}
			d := port.Compare(variants[0].Patch, variants[1].Patch)
			same := d == port.Difference{}
			if a.json {
				return a.print(map[string]any{"fix": args[0], "a": args[1], "b": args[2], "same": same, "message": d.Message, "changes": d.Changes}, nil)
			}
			if same {
				a.log.Printf("%s has the same message and makes the same changes on %s and %s", args[0], args[1], args[2])
				return nil
			}
			if d.Message != "" {
				d.Message = "## the message\n" + d.Message
			}
			// Do not use print, which would turn the tabs of the code into columns.
			_, err := fmt.Fprintf(a.stdout, "--- %s (%s)\n+++ %s (%s)\n%s%s", args[1], variants[0].File(), args[2], variants[1].File(), d.Message, d.Changes)
			return err
		}),
	}
}
