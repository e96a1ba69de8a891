package unit

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// outsideTests names a failure that belongs to no one test.
const outsideTests = "(the package)"

// How often, and for how long, a test that fails on patched is tried on stock.
const (
	stockTries    = 50
	stockPatience = 2 * time.Minute
)

// Package is how one package's tests ended on the patched tree.
type Package struct {
	Dir     string   `json:"dir"`
	Passed  int      `json:"passed"`
	Skipped int      `json:"skipped"`
	Failed  []string `json:"failed"`
	// FailedOnStock are upstream's tests that fail without the series too.
	FailedOnStock []string `json:"failedOnStock"`
	Log           string   `json:"log"`
}

// Packages runs the tests of every package that the series touches and that matches the pattern only.
func (r Runner) Packages(ctx context.Context, only *regexp.Regexp, logDir string) ([]Package, error) {
	tree, err := r.Release.Patched()
	if err != nil {
		return nil, err
	}
	dirs, err := touchedPackages(tree)
	if dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !only.MatchString(dir) }); err != nil || len(dirs) == 0 {
		return []Package{}, err
	}
	patched, stock := &side{Runner: r, label: "patched", tree: tree}, &side{Runner: r, label: "stock", tree: r.Release.Stock()}
	defer patched.close()
	defer stock.close()

	packages := []Package{}
	for _, dir := range dirs {
		run, err := patched.test(ctx, dir, nil, true)
		if errors.Is(err, build.ErrNoTests) {
			continue
		}
		if err != nil {
			return nil, err
		}
		p := Package{Dir: dir, Failed: []string{}, FailedOnStock: []string{}, Log: filepath.Join(logDir, strings.ReplaceAll(dir, "/", "_")+".log")}
		if err := errors.Join(safefile.Write(p.Log, []byte(run.output)), p.count(ctx, run, stock)); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

func (p *Package) count(ctx context.Context, run testRun, stock *side) error {
	for _, test := range run.tests {
		switch test.action {
		case "pass":
			p.Passed++
		case "skip":
			p.Skipped++
		}
	}
	failed := run.failures()
	if len(failed) == 0 {
		return nil
	}
	onStock, err := stock.alsoFailing(ctx, p.Dir, failed)
	for _, name := range failed {
		if slices.Contains(onStock, name) {
			p.FailedOnStock = append(p.FailedOnStock, name)
		} else {
			p.Failed = append(p.Failed, name)
		}
	}
	return err
}

// alsoFailing returns those of the tests that fail on this side. Some of
// upstream's fail only now and then, so one that passes gets more tries.
func (s *side) alsoFailing(ctx context.Context, dir string, names []string) ([]string, error) {
	if files, err := s.tree.List(dir); err != nil || len(files) == 0 {
		return nil, err // a new package does not compile on stock, but that does not excuse its failures
	}
	only := slices.Clone(names)
	if slices.Contains(names, outsideTests) {
		only = nil
	}
	var failing []string
	for try, start := 0, time.Now(); try < stockTries && time.Since(start) < stockPatience; try++ {
		run, err := s.test(ctx, dir, only, try == 0)
		if err != nil && !errors.Is(err, build.ErrNoTests) {
			return nil, err
		}
		failing = append(failing, run.failures()...)
		if only = slices.DeleteFunc(only, func(name string) bool { return slices.Contains(failing, name) }); len(only) == 0 || len(run.tests) == 0 {
			break
		}
	}
	return failing, nil
}

func (r testRun) failures() []string {
	var names []string
	for _, test := range r.tests {
		if test.action != "pass" && test.action != "skip" {
			names = append(names, test.name)
		}
	}
	if len(names) == 0 && r.failed {
		return []string{outsideTests}
	}
	return names
}

// touchedPackages lists the directories of changed Go files and of changed testdata. vendor/ has no tests.
func touchedPackages(tree *patch.Tree) ([]string, error) {
	var dirs []string
	for _, name := range tree.Touched() {
		if strings.HasPrefix(name, source.VendorDir) {
			continue
		}
		dir, _, isData := strings.Cut(name, "/testdata/")
		if !isData {
			if dir = path.Dir(name); !strings.HasSuffix(name, ".go") {
				continue
			}
		}
		files, err := tree.List(dir)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(files, func(f string) bool { return path.Dir(f) == dir && strings.HasSuffix(f, ".go") }) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}

// side is a tree whose workspace is written when a test first needs it.
type side struct {
	Runner
	label     string
	tree      *patch.Tree
	workspace *workspace
}

func (s *side) close() {
	if s.workspace != nil {
		s.workspace.remove()
	}
}

// test runs some of a package's tests, or all for nil. When one kills the
// binary, it goes on with those that had not run.
func (s *side) test(ctx context.Context, dir string, only []string, announce bool) (testRun, error) {
	binary, err := s.Builder.Tests(ctx, s.Release, s.tree, s.label, dir, s.Race)
	if _, ok := errors.AsType[*build.CompileError](err); ok {
		return testRun{failed: true, output: err.Error()}, nil
	}
	if err == nil && s.workspace == nil {
		s.workspace, err = s.newWorkspace(s.tree, ".")
	}
	if err == nil && !s.Release.Source.Vendored && strings.HasPrefix(dir, source.StagingDir) { // a listing of a parent directory does not show all of it
		err = s.workspace.add(s.tree, dir)
	}
	if err != nil {
		return testRun{}, err
	}
	var all testRun
	runAll := func() error {
		var done []string
		for {
			flags := []string{"-test.skip=^(" + strings.Join(done, "|") + ")$"}
			if only != nil {
				flags = append(flags, "-test.run=^("+strings.Join(only, "|")+")$")
			}
			run, err := s.workspace.run(ctx, binary, dir, flags...)
			all = testRun{all.output + run.output, all.failed || run.failed, append(all.tests, run.tests...)}
			if err != nil || !run.failed || len(run.tests) == 0 {
				return err
			}
			for _, test := range run.tests {
				done = append(done, test.name)
			}
		}
	}
	if announce {
		err = s.Builder.Log.Stage(fmt.Sprintf("testing %s on %s %s", dir, s.label, s.Release.Name), runAll)
	} else {
		err = runAll()
	}
	return all, err
}
