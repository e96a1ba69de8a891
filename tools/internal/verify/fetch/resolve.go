package fetch

import (
	"context"
	"errors"
	"go/parser"
	"go/token"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
	"github.com/kubequilt/kubequilt/tools/internal/verify/unit"
)

// resolve downloads the modules of a branch's kubelets and unit tests.
func (req Request) resolve(ctx context.Context, cold *node.Suite, branch *series.Branch) error {
	r, err := cold.Release(ctx, branch)
	if err != nil || hasVendor(r) {
		return err
	}
	patched, err := r.Patched()
	if err != nil {
		return err
	}
	trees := []*patch.Tree{patched, r.Stock()}
	var testDirs []string
	if !req.BuildOnly {
		if testDirs, err = unit.Dirs(patched, r.Entries); err != nil {
			return err
		}
		controls, err := controlsWithOtherNeeds(r, patched)
		if err != nil {
			return err
		}
		trees = append(trees, controls...)
	}
	b := cold.Builder
	// If Go cannot load a package here, it could not build it with a network either.
	optional := func(what string, err error) error {
		if failure, ok := errors.AsType[*build.CompileError](err); ok {
			b.Log.Printf("warning: Go cannot load %s of %s: %s", what, r.Name, failure.FirstMessage())
			return nil
		}
		return err
	}
	return b.Log.Stage("fetching the modules of "+r.Name, func() error {
		for _, tree := range trees {
			if err := b.ResolveKubelet(ctx, r, tree, ""); err != nil {
				return err
			}
			if err := optional("some unit tests", b.ResolveTests(ctx, r, tree, present(tree, testDirs))); err != nil {
				return err
			}
		}
		for _, arch := range build.Architectures {
			for _, tree := range trees[:2] { // only `build` takes an architecture
				if arch == runtime.GOARCH {
					continue
				}
				if err := optional("the "+arch+" kubelet", b.ResolveKubelet(ctx, r, tree, arch)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// hasVendor reports whether r is on a source of the user's that holds its dependencies.
func hasVendor(r *repo.Release) bool {
	return r != nil && r.Source.Origin() != nil && r.Source.Origin().Vendor
}

// present leaves out the directories that exist only because a patch adds them or brings them in from staging.
func present(tree *patch.Tree, dirs []string) []string {
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		inside := func(name string) bool { return strings.HasPrefix(name, dir+"/") }
		if strings.HasPrefix(dir, source.StagingDir) && !slices.ContainsFunc(tree.Touched(), inside) {
			return true
		}
		files, err := tree.List(dir)
		return err == nil && !slices.ContainsFunc(files, func(name string) bool { return path.Dir(name) == dir })
	})
}

// controlsWithOtherNeeds finds, among the parts of a series that `verify` builds,
// the few that can need a module which the stock and the patched tree do not.
func controlsWithOtherNeeds(r *repo.Release, patched *patch.Tree) ([]*patch.Tree, error) {
	seen := needs{}
	if _, err := seen.add(patched, patched.Touched()); err != nil {
		return nil, err
	}
	if _, err := seen.add(r.Stock(), patched.Touched()); err != nil {
		return nil, err
	}
	var trees []*patch.Tree
	for _, e := range r.Entries {
		control := r.Control(e)
		for _, entries := range [][]*series.Entry{control, append(slices.Clone(control), e)} {
			tree, err := r.With(entries)
			if err != nil {
				continue // `verify` cannot build it either, and says why
			}
			grew, err := seen.add(tree, tree.Touched())
			if err != nil {
				return nil, err
			}
			if grew {
				trees = append(trees, tree)
			}
		}
	}
	return trees, nil
}

// needs is a set of imports, each under the go.mod that gives it a version.
type needs map[[2]string]bool

// add takes in some files of a tree, and reports whether the set grew.
func (n needs) add(tree *patch.Tree, names []string) (bool, error) {
	before, versions := len(n), ""
	mod, err := tree.Read("go.mod")
	if err != nil {
		return false, err
	}
	if mod != nil {
		versions = cache.Key(string(mod.Data))
	}
	n[[2]string{versions}] = true
	for _, name := range names {
		f, err := tree.Read(name)
		if err != nil {
			return false, err
		}
		if f == nil || path.Ext(name) != ".go" {
			continue
		}
		parsed, _ := parser.ParseFile(token.NewFileSet(), name, f.Data, parser.ImportsOnly) // the compiler reports what does not parse
		for _, spec := range parsed.Imports {
			n[[2]string{versions, spec.Path.Value}] = true
		}
	}
	return len(n) > before, nil
}
