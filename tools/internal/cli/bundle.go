package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/build/bundle"
)

// runsTests has the commands that read the base of their BRANCH, and says which also run tests.
// These are refused early. Any other learns what a bundle lacks when it asks for it.
var runsTests = map[string]bool{
	"check": false, "apply": false, "build": false, "edit": false,
	"test": true, "e2e": true, "soak": true, "verify": true,
}

// registerBundle gives every command --bundle.
func (a *app) registerBundle(root *cobra.Command) {
	dir := root.PersistentFlags().String("bundle", "", "use no network, only the `DIR` that fetch wrote (default $"+bundle.EnvDir+")")
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		name := cmd.Name()
		if *dir == "" && os.Getenv(bundle.EnvDir) == "" || name == "help" || name == cobra.ShellCompRequestCmd {
			return nil
		}
		err := a.useBundle(cmd, args, *dir)
		a.started = err != nil // this error is not one of usage, but the next may be
		return err
	}
}

func (a *app) useBundle(cmd *cobra.Command, args []string, dir string) (err error) {
	if err := a.setUp(); err != nil {
		return err
	}
	if dir == "" {
		if dir, err = filepath.Abs(os.Getenv(bundle.EnvDir)); err != nil {
			return err
		}
	}
	b, err := bundle.Open(cmd.Context(), a.path(dir), a.cache)
	if err != nil {
		return err
	}
	if tests, readsBase := runsTests[cmd.Name()]; readsBase && !cmd.Flags().Changed("source") {
		branches, _ := a.repo.Select(branchOrAll(args)) // the command reports a branch that cannot be read
		for _, branch := range branches {
			if err := b.Covers(branch, tests); err != nil {
				return err
			}
		}
	}
	return b.Use()
}
