// Package upstream runs a base's own test/e2e_node in a guest, and compares the patched kubelet with the stock one.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

const (
	oldestMinor = 27
	// batchSize is how many specs share a guest. Results are saved after each batch.
	batchSize = 8
)

// DefaultFocus selects the specs of the managers that the series change.
const DefaultFocus = `(?i)^\[sig-node\] (Device Plugin|Device Manager|Pod ?Resources|CPU Manager|Memory Manager|Topology Manager)`

// Request says which specs to run.
type Request struct {
	Builder *build.Builder
	Host    host.Host
	Release *repo.Release
	Focus   *regexp.Regexp
	Shard   Shard
	// Resume keeps the results that Out has for the same binaries.
	Resume bool
	Jobs   int
	// Out is the directory for the results and the logs.
	Out string
}

// Supports reports whether upstream's suite can be run on a branch.
func Supports(branch string) bool { return series.Minor(branch) >= oldestMinor }

// List builds the suite and returns the names of the specs that the request selects.
func (r Request) List(ctx context.Context) ([]string, error) {
	if !Supports(r.Release.Name) {
		return nil, fault.BadInput("upstream's suite is run from 1.%d on, and this is %s", oldestMinor, r.Release.Name)
	}
	binary, err := r.Builder.UpstreamSuite(ctx, r.Release)
	if err != nil {
		return nil, err
	}
	names, err := listSpecs(ctx, binary)
	if err != nil {
		return nil, err
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return !r.Focus.MatchString(name) }); len(names) == 0 {
		return nil, fault.BadInput("no upstream spec matches %q; `kubequilt upstream-e2e %s --list --focus .` shows them all", r.Focus, r.Release.Name)
	}
	return r.Shard.of(names), nil
}

// Run gives every selected spec a verdict, and writes the results as they come.
// A spec that fails is in the result; the error is for a run that could not finish.
func (r Request) Run(ctx context.Context) (*report.Upstream, error) {
	if err := r.Host.CanRunNode(r.Release.Branch); err != nil {
		return nil, err
	}
	names, err := r.List(ctx)
	if err != nil {
		return nil, err
	}
	bench, err := r.newBench(ctx)
	if err != nil {
		return nil, err
	}
	return r.runOn(ctx, bench.run, bench.digest, names)
}

// runner runs a batch, keeps its logs in a directory, and calls progress as each spec ends.
type runner func(ctx context.Context, specs *batch, logs string, progress func()) (map[string]report.UpstreamRun, error)

func (r Request) runOn(ctx context.Context, runBatch runner, inputs string, names []string) (*report.Upstream, error) {
	result := &report.Upstream{
		Branch: r.Release.Name, Base: r.Release.Base, Series: report.SeriesDigest(r.Release.Branch),
		Inputs: inputs, Specs: []*report.UpstreamSpec{},
	}
	if err := r.takeEarlier(result); err != nil {
		return nil, err
	}
	run := &run{Request: r, runBatch: runBatch, result: result}
	for _, name := range names {
		run.selected = append(run.selected, result.Spec(name))
	}
	if err := run.save(); err != nil { // an earlier run's results must not pass for this one's
		return nil, err
	}
	for _, attempt := range attempts {
		if err := run.makeAll(ctx, attempt); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (r Request) logDir() string { return filepath.Join(r.Out, "upstream-logs") }

// takeEarlier keeps what an earlier run has found, if asked to. Its errors are tried again.
func (r Request) takeEarlier(result *report.Upstream) error {
	if !r.Resume {
		return errors.Join(os.RemoveAll(r.logDir()), safefile.MkdirAll(r.logDir()))
	}
	earlier, err := report.LoadUpstream(r.Out)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case earlier.Inputs != result.Inputs:
		return fault.BadInput("the results in %s are for another kubelet, suite or guest; leave out --resume to start again", r.Out)
	default:
		result.Specs = earlier.Specs
		for _, spec := range result.Specs {
			forgetErrors(spec)
		}
	}
	return safefile.MkdirAll(r.logDir())
}

// run is a request under way.
type run struct {
	Request
	runBatch runner
	selected []*report.UpstreamSpec

	mu     sync.Mutex
	result *report.Upstream
}

// batch is specs that run in one guest.
type batch struct {
	attempt report.Attempt
	flags   []string // of the kubelet
	specs   []*report.UpstreamSpec
}

// makeAll makes an attempt at each spec that needs it.
func (r *run) makeAll(ctx context.Context, attempt report.Attempt) error {
	var batches []*batch
	total := 0
	for _, spec := range r.selected {
		declared := declarationOf(r.Release.Branch, spec.Name)
		if next, _ := judge(spec, declared); next != attempt {
			continue
		}
		var flags []string
		if attempt.FixesOff() {
			flags = declared.flags
		}
		i := slices.IndexFunc(batches, func(b *batch) bool { return len(b.specs) < batchSize && slices.Equal(b.flags, flags) })
		if i < 0 {
			i, batches = len(batches), append(batches, &batch{attempt: attempt, flags: flags})
		}
		batches[i].specs, total = append(batches[i].specs, spec), total+1
	}
	if total == 0 {
		return nil
	}
	log, finished := r.Builder.Log, 0
	return log.Stage(fmt.Sprintf("running %d upstream specs on %s (%s)", total, r.Release.Name, attempt), func() error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(max(r.Jobs, 1))
		for _, b := range batches {
			group.Go(func() error {
				logs := filepath.Join(r.logDir(), string(attempt)+"-"+cache.Key(b.specs[0].Name)[:8])
				runs, err := r.runBatch(ctx, b, logs, func() {
					r.mu.Lock()
					defer r.mu.Unlock()
					finished++
					log.Detail("%d of %d", min(finished, total), total)
				})
				if err != nil {
					return err
				}
				r.mu.Lock()
				defer r.mu.Unlock()
				for _, spec := range b.specs {
					run := runs[spec.Name]
					spec.Runs[attempt] = run
					log.Printf("  %-7s %s (%.0fs)", run.Outcome, spec.Name, run.Seconds)
				}
				return r.save()
			})
		}
		return group.Wait()
	})
}

func (r *run) save() error {
	for _, spec := range r.result.Specs {
		conclude(spec, declarationOf(r.Release.Branch, spec.Name))
	}
	return r.result.Write(r.Out)
}
