package node

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
)

// slowWeight is how many ordinary specs a slow one counts as.
const slowWeight = 5

// Batch is a list of specs to run on one kubelet.
type Batch struct {
	Label   string // such as "stock"; it names the directory of the logs
	Kubelet string
	Specs   []contract.Spec
	// Results has every spec, by name, once Run returns.
	Results map[string]contract.Result
	// Node is what they ran on, if a node got as far as to say.
	Node *contract.Node
}

// line is one that the suite prints: a result or a description.
type line struct {
	contract.Result
	contract.Description
}

// Run runs the batches, spread over Jobs nodes.
func (s *Suite) Run(ctx context.Context, branch *series.Branch, logDir string, batches ...*Batch) error {
	shards := shard(batches, max(s.Jobs, 1))
	if len(shards) == 0 {
		return nil
	}
	binary, template, err := s.prepare(ctx, branch)
	if err != nil {
		return err
	}
	if template.Stock, err = s.stockKubelets(ctx, branch, batches); err != nil {
		return err
	}
	if template.Package, err = s.deb(ctx, branch, logDir, batches); err != nil {
		return err
	}
	template.Describe = true
	if err := safefile.MkdirAll(logDir); err != nil {
		return err
	}
	defer s.reclaim(ctx, logDir)

	var mu sync.Mutex
	finished, total := 0, 0
	for _, b := range batches {
		b.Results, total = map[string]contract.Result{}, total+len(b.Specs)
	}
	record := func(b *Batch, line line) {
		mu.Lock()
		defer mu.Unlock()
		result := line.Result
		if line.Node != nil {
			b.Node = line.Node
		} else if _, seen := b.Results[result.Name]; !seen {
			b.Results[result.Name] = result
			finished++
			s.Builder.Log.Detail("%d of %d", finished, total)
			s.Builder.Log.Printf("  %-5s on %s: %s (%.0fs)", result.Outcome, b.Label, result.Name, result.Seconds)
		}
	}
	return s.Builder.Log.Stage(fmt.Sprintf("running %d node specs on %s", total, branch.Name), func() error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(max(s.Jobs, 1))
		for _, part := range shards {
			run := template
			run.Kubelet, run.Specs, run.LogDir = part.batch.Kubelet, part.names, filepath.Join(logDir, part.batch.Label)
			group.Go(func() error {
				return s.runNode(ctx, binary, run, func(line line) { record(part.batch, line) })
			})
		}
		return group.Wait()
	})
}

// prepare builds and finds what every node of a branch needs.
func (s *Suite) prepare(ctx context.Context, branch *series.Branch) (binary string, run contract.Run, err error) {
	if run, err = s.Host.PrepareNode(ctx, branch); err != nil {
		return "", run, err
	}
	if run.APIServer, err = s.apiServer(ctx); err != nil {
		return "", run, err
	}
	if run.Workload, err = s.program(ctx, "workload"); err != nil {
		return "", run, err
	}
	if s.Host.Sudo && os.Geteuid() != 0 { // asks for the password once, before any spinner
		if _, err := (proc.Cmd{Args: s.Host.AsRoot("true")}).Run(ctx); err != nil {
			return "", run, fault.HostLacks("the node needs root, and sudo refuses\n%w", err)
		}
	}
	binary, err = s.program(ctx, "suite")
	return binary, run, err
}

// runSuite starts one node, and reports each line that it prints.
func runSuite[Line any](ctx context.Context, h host.Host, binary string, run contract.Run, report func(Line)) error {
	file, err := os.CreateTemp("", "kubequilt-run-*.json")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(run), file.Close()); err != nil {
		return err
	}
	_, err = proc.Cmd{
		Args: h.AsRoot(binary, "run", file.Name()),
		Stdout: &proc.LineWriter{Line: func(text string) {
			var line Line
			if json.Unmarshal([]byte(text), &line) == nil {
				report(line)
			}
		}},
	}.Run(ctx)
	if failure, ok := errors.AsType[*proc.Error](err); ok && proc.ExitCode(err) == contract.ExitHostLacks {
		return fault.HostLacks("this machine cannot run a node: %s", lastWords(failure))
	}
	return err
}

func lastWords(failure *proc.Error) string {
	return cmp.Or(proc.Tail(failure.Output, 10), failure.Err.Error())
}

// runNode gives a result for every spec of run. A spec that a broken node never reached gets an error.
func (s *Suite) runNode(ctx context.Context, binary string, run contract.Run, report func(line)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	err := runSuite(ctx, s.Host, binary, run, func(line line) {
		if line.Node != nil || slices.Contains(run.Specs, line.Name) {
			report(line)
		}
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	message := "the node suite gave no result"
	if failure, ok := errors.AsType[*proc.Error](err); ok {
		message = lastWords(failure)
	} else if err != nil {
		return err
	}
	for _, name := range run.Specs {
		report(line{Result: contract.Result{Name: name, Outcome: contract.Error, Message: message, Logs: run.LogDir}})
	}
	return nil
}

// reclaim gives the caller the logs that root wrote.
func (s *Suite) reclaim(ctx context.Context, dir string) {
	err := safefile.GiveToCaller(dir)
	if s.Host.Sudo && os.Geteuid() != 0 {
		owner := strconv.Itoa(os.Getuid()) + ":" + strconv.Itoa(os.Getgid())
		_, err = proc.Cmd{Args: s.Host.AsRoot("chown", "-R", "-h", owner, dir)}.Run(context.WithoutCancel(ctx))
	}
	if err != nil {
		s.Builder.Log.Printf("the logs in %s still belong to root: %v", dir, err)
	}
}

// part is what one node runs.
type part struct {
	batch  *Batch
	names  []string
	weight int
}

// shard cuts the batches into parts of about equal length, longest first.
func shard(batches []*Batch, jobs int) []*part {
	total := 0
	for _, b := range batches {
		total += weight(b.Specs...)
	}
	var all []*part
	for _, b := range batches {
		if len(b.Specs) == 0 {
			continue
		}
		parts := make([]*part, min(len(b.Specs), max(1, (weight(b.Specs...)*jobs+total/2)/total)))
		for i := range parts {
			parts[i] = &part{batch: b}
		}
		for _, spec := range slices.SortedStableFunc(slices.Values(b.Specs), func(a, b contract.Spec) int { return weight(b) - weight(a) }) {
			lightest := slices.MinFunc(parts, func(a, b *part) int { return a.weight - b.weight })
			lightest.names, lightest.weight = append(lightest.names, spec.Name), lightest.weight+weight(spec)
		}
		all = append(all, parts...)
	}
	slices.SortStableFunc(all, func(a, b *part) int { return b.weight - a.weight })
	return all
}

func weight(specs ...contract.Spec) int {
	sum := len(specs)
	for _, spec := range specs {
		if spec.Slow {
			sum += slowWeight - 1
		}
	}
	return sum
}
