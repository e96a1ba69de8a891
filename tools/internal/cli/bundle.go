package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/build/bundle"
)

// runsTests lists the commands that read the base of their BRANCH, and says which of them also run tests. They
// are refused early if the bundle lacks what they need. Other commands find out when they ask for it.
var runsTests = map[string]bool{
	"check": false, "apply": false, "build": false, "edit": false,
	"test": true, "e2e": true, "soak": true, "verify": true,
}

// registerBundle gives every command --bundle.
func (a *app) registerBundle(root *cobra.Command) {
	root.PersistentFlags().StringVar(&a.bundleDir, "bundle", "", "work offline, from the bundle that fetch wrote to `DIR` (default $"+bundle.EnvDir+")")
}

// openBundle opens the bundle that the flag or the variable names. It returns nil if neither does.
func (a *app) openBundle(ctx context.Context) (*bundle.Bundle, error) {
	if a.bundleDir != "" {
		return bundle.Open(ctx, a.path(a.bundleDir), a.cache)
	}
	if os.Getenv(bundle.EnvDir) == "" {
		return nil, nil
	}
	dir, err := filepath.Abs(os.Getenv(bundle.EnvDir))
	if err != nil {
		return nil, err
	}
	return bundle.Open(ctx, dir, a.cache)
}

// checkBundleCovers refuses a command on a branch that the bundle was not made for.
func (a *app) checkBundleCovers(command string, args []string) error {
	tests, readsBase := runsTests[command]
	if a.bundle == nil || !readsBase || a.source != "" {
		return nil
	}
	branches, _ := a.repo.Select(branchOrAll(args)) // the command reports a branch that cannot be read
	for _, branch := range branches {
		if err := a.bundle.Covers(branch, tests); err != nil {
			return err
		}
	}
	return nil
}
