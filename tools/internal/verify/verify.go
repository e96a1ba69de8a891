// Package verify runs every proof of a branch with and without its fix.
package verify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

// Options choose what is proven.
type Options struct {
	Fix      string // only this one
	Each     bool   // also each fix alone on its control
	SkipSlow bool
	UnitOnly bool // start no node
	// Out is the directory for the kubelets, the report and the logs.
	Out string
	// Repo is the branch's repository, for the fixes' summaries.
	Repo *series.Repo
}

// narrowing lists the flags that leave tests out.
func (o Options) narrowing() (flags []string) {
	if o.Fix != "" {
		flags = append(flags, "--fix "+o.Fix)
	}
	if o.UnitOnly {
		flags = append(flags, report.UnitOnly)
	} else if o.SkipSlow {
		flags = append(flags, report.SkipSlow)
	}
	return flags
}

// Branch verifies a release and writes its report. No outcome is ever cached.
// A proof that fails is in the report; the error is for a run that could not finish.
func Branch(ctx context.Context, suite *node.Suite, release *repo.Release, options Options) (*report.Report, error) {
	v := &verifier{Options: options, suite: suite, release: release, report: report.New(release.Name, release.Base), fixes: release.Entries}
	if options.Fix != "" {
		e := release.Entry(options.Fix)
		if e == nil {
			return nil, fault.BadInput("branch %s does not carry %q; `kubequilt status %s` shows the fixes that it carries", release.Name, options.Fix, release.Name)
		}
		v.fixes = []*series.Entry{e}
	}
	if !options.UnitOnly {
		if err := suite.Host.CanRunNode(release.Branch); err != nil {
			return nil, err
		}
	}
	start, digest := time.Now(), report.SeriesDigest(release.Branch)
	err := v.run(ctx)
	if fault.ExitCode(err) == fault.ExitBadInput {
		return nil, err
	}
	if err != nil { // an earlier run's report must not pass for this one's
		v.report = report.New(release.Name, release.Base)
		v.report.Verdict, v.report.Error = report.Error, err.Error()
	}
	v.report.Source, v.report.Series, v.report.Partial = release.Source.Origin(), digest, options.narrowing()
	v.report.Seconds = math.Round(time.Since(start).Seconds())
	return v.report, errors.Join(err, v.report.Write(options.Out, options.Repo, release.Branch, suite.Builder.Cache.Dir))
}

type verifier struct {
	Options
	suite   *node.Suite
	release *repo.Release
	report  *report.Report
	fixes   []*series.Entry

	stock, patched *subject
	subjects       []*subject
}

// subject is a tree under test. Sides whose trees are the same share one subject.
type subject struct {
	node.Batch
	tree *patch.Tree
}

func (v *verifier) logDir() string { return filepath.Join(v.Out, "logs") }

func (v *verifier) run(ctx context.Context) (err error) {
	if v.stock, err = v.subject("stock", nil); err != nil {
		return err
	}
	if v.patched, err = v.subject("patched", v.release.Entries); err != nil {
		return err
	}
	for _, e := range v.fixes {
		if problems := v.release.TrailerProblems(e); len(problems) > 0 {
			return fmt.Errorf("branch %s: %s: %s", v.release.Name, e.File(), strings.Join(problems, "; "))
		}
		if !e.HasProof() {
			v.report.Unproven = append(v.report.Unproven, e.Fix)
		}
	}
	if err := v.removeEarlierRun(); err != nil {
		return err
	}
	if !v.UnitOnly { // before the long builds, so that a missing program shows at once
		if _, err := v.suite.Host.PrepareNode(ctx, v.release.Branch); err != nil {
			return err
		}
	}
	for _, step := range []func(context.Context) error{v.buildKubelets, v.unitProofs, v.nodeSpecs} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for _, e := range v.fixes { // a skipped proof is not a pass
		if e.HasProof() && !slices.ContainsFunc(v.report.Proofs, func(t *report.Test) bool { return t.Fix == e.Fix }) {
			v.missingProof(e, strings.Join(e.NodeProofs(), ", "), "every proof of the fix was skipped")
		}
	}
	slices.SortStableFunc(v.report.Proofs, func(a, b *report.Test) int {
		return slices.Index(v.fixes, v.release.Entry(a.Fix)) - slices.Index(v.fixes, v.release.Entry(b.Fix))
	})
	conclude(v.report)
	return nil
}

// removeEarlierRun keeps the logs under --fix, since most are those of other fixes.
func (v *verifier) removeEarlierRun() (err error) {
	for _, name := range []string{"report.json", "junit.xml", "report.html"} {
		err = errors.Join(err, safefile.Clear(filepath.Join(v.Out, name)))
	}
	if v.Fix == "" {
		err = errors.Join(err, os.RemoveAll(v.logDir()))
	}
	return err
}

func (v *verifier) subject(label string, entries []*series.Entry) (*subject, error) {
	tree, err := v.release.With(entries)
	if err != nil {
		return nil, err
	}
	for _, s := range v.subjects {
		if s.tree.Digest() == tree.Digest() {
			return s, nil
		}
	}
	s := &subject{Batch: node.Batch{Label: label}, tree: tree}
	v.subjects = append(v.subjects, s)
	return s, nil
}

// sides gives the trees that a fix's proofs run on.
func (v *verifier) sides(e *series.Entry) (sides map[report.Side]*subject, err error) {
	sides = map[report.Side]*subject{report.Stock: v.stock, report.Patched: v.patched}
	control := v.release.Control(e)
	if sides[report.Control], err = v.subject("control-"+e.Fix, control); err == nil && v.Each {
		sides[report.Alone], err = v.subject("alone-"+e.Fix, append(control, e))
	}
	return sides, err
}

func (v *verifier) buildKubelet(ctx context.Context, s *subject) (err error) {
	s.Kubelet, err = v.suite.Builder.Kubelet(ctx, v.release, s.tree, s.Label, "")
	return err
}

func (v *verifier) buildKubelets(ctx context.Context) (err error) {
	for _, k := range []struct {
		side report.Side
		*subject
		file string
	}{{report.Stock, v.stock, "kubelet.stock"}, {report.Patched, v.patched, "kubelet"}} {
		if err := v.buildKubelet(ctx, k.subject); err != nil {
			return err
		}
		if v.report.Kubelets[k.side], err = cache.FileDigest(k.Kubelet); err != nil {
			return err
		}
		if err := safefile.Copy(k.Kubelet, filepath.Join(v.Out, k.file)); err != nil {
			return err
		}
	}
	v.report.Version, v.report.Deviations = v.release.Version(v.patched.tree), v.release.Build.Deviations
	versions, err := v.suite.Builder.GoVersions(ctx, v.release)
	v.report.Go, v.report.UpstreamGo = versions.Used, versions.Upstream
	return err
}

func (v *verifier) missingProof(e *series.Entry, name, why string) {
	v.report.Proofs = append(v.report.Proofs, &report.Test{Fix: e.Fix, Kind: report.E2E, Name: name, Runs: map[report.Side]contract.Result{
		report.Patched: {Name: name, Outcome: contract.Error, Message: why},
	}})
}
