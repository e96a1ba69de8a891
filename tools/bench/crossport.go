package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

// portTally counts the ports of one fix.
type portTally struct{ tried, landed int }

// crossPort ports each of our fixes from the newest branch that carries it to each
// older one that does, on top of what it requires there.
func (b *bench) crossPort() error { return b.portAll(false) }

// crossPortTyped adds the type check, which takes many times as long.
func (b *bench) crossPortTyped() error { return b.portAll(true) }

func (b *bench) portAll(typed bool) error {
	how := "without the type check"
	if typed {
		how = "with the type check"
	}
	ctx, log := context.Background(), progress.New(io.Discard)
	userCache, err := cache.Default()
	if err != nil {
		return err
	}
	branches, err := series.Find(b.repo, nil).Select(series.All)
	if err != nil {
		return err
	}
	store, releases := &source.Store{Cache: userCache, Log: log}, make([]*repo.Release, len(branches))
	for i, branch := range branches {
		if releases[i], err = repo.Open(ctx, store, branch); err != nil {
			return err
		}
	}
	tallies := map[string]portTally{}
	for _, to := range releases {
		var checker *typecheck.Checker
		if typed {
			checker = typecheck.ForRelease(&build.Builder{Cache: userCache, Log: log}, to)
		}
		for _, e := range to.Entries {
			var from *repo.Release
			for _, r := range releases { // oldest first
				if r.Entry(e.Fix) != nil {
					from = r
				}
			}
			if from == to {
				continue
			}
			if tallies[e.Fix], err = tallies[e.Fix].add(ctx, e.Fix, from, to, checker); err != nil {
				return fmt.Errorf("%s from %s to %s: %w", e.Fix, from.Name, to.Name, err)
			}
		}
	}
	for _, fix := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[fix]
		b.row("ports of "+fix, fmt.Sprintf("%d land %s", t.landed, how), "", fmt.Sprintf("of %d", t.tried), "", "")
	}
	return nil
}

func (t portTally) add(ctx context.Context, fix string, from, to *repo.Release, checker *typecheck.Checker) (_ portTally, err error) {
	request := port.Request{Patch: from.Entry(fix).Patch, Checker: checker}
	if request.Source, err = from.With(from.Control(from.Entry(fix))); err != nil {
		return t, err
	}
	if request.Target, err = to.With(to.Control(to.Entry(fix))); err != nil {
		return t, err
	}
	outcome, err := port.Port(ctx, request)
	if t.tried++; err == nil && outcome.Status == port.Ported {
		t.landed++
	}
	return t, err
}
