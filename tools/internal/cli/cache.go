package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show what the cache holds, or prune it",
		Long: `Show the cache's entries by kind, with their size and last use. ` + cache.EnvDir + ` moves the
cache. Go's own caches are not part of it.`,
		Args: cobra.NoArgs,
		RunE: a.action(func(context.Context, []string) error {
			usage, err := a.cache.Usage()
			if err != nil {
				return err
			}
			return a.print(usage, func(t *text) {
				describeKinds(t, usage.Kinds)
				t.line("%s, %s, in %s", count(usage.Entries, "entry", "entries"), byteSize(usage.Bytes), usage.Dir)
			})
		}),
	}
	cmd.AddCommand(a.cachePruneCommand())
	return cmd
}

func (a *app) cachePruneCommand() *cobra.Command {
	var options cache.PruneOptions
	var olderThan string
	var all bool
	cmd := &cobra.Command{
		Use:   "prune [--older-than AGE | --all] [--dry-run]",
		Short: "Remove the cache's entries that have not been used for a while",
		Long: `Remove old entries, and unfinished ones that killed runs left behind. Entries that a run
is filling or using are kept, and so is every file that kubequilt did not make.`,
		Example: "  kubequilt cache prune --older-than 7d --dry-run",
		Args:    cobra.NoArgs,
		RunE: a.action(func(ctx context.Context, _ []string) (err error) {
			if !all {
				if options.OlderThan, err = parseAge(olderThan); err != nil {
					return err
				}
			}
			pruned, err := a.cache.Prune(ctx, options)
			return errors.Join(err, a.print(pruned, func(t *text) {
				describeKinds(t, a.cache.Sum(pruned.Removed).Kinds)
				verb := "removed"
				if pruned.DryRun {
					verb = "would remove"
				}
				t.line("%s %s, %s, from %s", verb, count(len(pruned.Removed), "entry", "entries"), byteSize(pruned.Bytes), pruned.Dir)
				if len(pruned.Busy) > 0 {
					t.line("kept %s that a run is using", count(len(pruned.Busy), "entry", "entries"))
				}
			}))
		}),
	}
	cmd.Flags().StringVar(&olderThan, "older-than", "30d", "remove what has been unused for `AGE`, such as 12h, 7d or 2w")
	cmd.Flags().BoolVar(&all, "all", false, "remove entries of any age")
	cmd.Flags().BoolVarP(&options.DryRun, "dry-run", "n", false, "say what would be removed, and remove nothing")
	cmd.MarkFlagsMutuallyExclusive("older-than", "all")
	return cmd
}

func describeKinds(t *text, kinds []cache.Total) {
	if len(kinds) > 0 {
		t.line("KIND\tENTRIES\tSIZE\tLAST USE\tHOLDS")
	}
	for _, k := range kinds {
		t.line("%s\t%d\t%s\t%s\t%s", k.Kind, k.Entries, byteSize(k.Bytes), k.LastUse.Local().Format("2006-01-02 15:04"), k.Holds)
	}
}

// parseAge reads Go's durations, and days and weeks.
func parseAge(s string) (time.Duration, error) {
	const day = 24 * time.Hour
	age, err := time.ParseDuration(s)
	for suffix, unit := range map[string]time.Duration{"d": day, "w": 7 * day} {
		if number, ok := strings.CutSuffix(s, suffix); ok {
			// An age that overflows must not wrap around to a short one.
			if n, numberErr := strconv.ParseFloat(number, 64); numberErr == nil && n >= 0 && n*float64(unit) < math.MaxInt64 {
				age, err = time.Duration(n*float64(unit)), nil
			}
		}
	}
	if err != nil || age < 0 {
		return 0, fault.BadInput("--older-than %q: want an age such as 12h, 7d or 2w, of at most 290 years", s)
	}
	return age, nil
}

func byteSize(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	size, units := float64(n)/1000, "kMGT"
	for ; size >= 1000 && len(units) > 1; units = units[1:] {
		size /= 1000
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}
