// Package node builds the node suite and runs its specs on kubelets.
package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing/fstest"

	"golang.org/x/mod/modfile"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
)

const suiteDir = "e2e_node"

// Suite is the node specs of a repository, and all that they need to run.
type Suite struct {
	Repo    *series.Repo
	Store   *source.Store
	Builder *build.Builder
	Host    host.Host
	// Local, if set, is a branch on a source of the user's, which takes the place of its module.
	Local *repo.Release
	// Jobs is how many nodes run at once.
	Jobs int
}

// Specs builds the suite and lists its specs.
func (s *Suite) Specs(ctx context.Context) ([]contract.Spec, error) {
	binary, err := s.program(ctx, "suite")
	if err != nil {
		return nil, err
	}
	out, err := proc.Cmd{Args: []string{binary, "list"}}.Run(ctx)
	if err != nil {
		return nil, err
	}
	var specs []contract.Spec
	if err := json.Unmarshal(out, &specs); err != nil {
		return nil, fmt.Errorf("reading the list of node specs: %w", err)
	}
	return specs, nil
}

func (s *Suite) program(ctx context.Context, name string) (string, error) {
	module, err := s.module()
	if err != nil {
		return "", err
	}
	return s.Builder.Program(ctx, module, "./"+suiteDir+"/cmd/"+name, "building the node's "+name)
}

// module is the suite's source: a checkout's own, or else the embedded one with
// a vendor's e2e_node/ laid over it.
func (s *Suite) module() (*patch.Tree, error) {
	builtinMod, err := fs.ReadFile(kubequilt.Files, "go.mod")
	if err != nil {
		return nil, err
	}
	module := patch.NewTree(fstest.MapFS{})
	repoMod, modErr := fs.ReadFile(s.Repo.FS, "go.mod")
	_, dirErr := fs.Stat(s.Repo.FS, suiteDir+"/cmd/suite")
	if modErr == nil && dirErr == nil && modfile.ModulePath(repoMod) == modfile.ModulePath(builtinMod) {
		return module, copySource(module, s.Repo.FS, "go.mod", "go.sum")
	}
	return module, errors.Join(copySource(module, kubequilt.Files, "go.mod", "go.sum"), copySource(module, s.Repo.FS))
}

func copySource(module *patch.Tree, from fs.FS, also ...string) error {
	tree := patch.NewTree(from)
	names, err := tree.List(suiteDir)
	if err != nil {
		return err
	}
	for _, name := range append(names, also...) {
		if !strings.HasSuffix(name, "_test.go") {
			data, err := fs.ReadFile(from, name)
			if err != nil {
				return err
			}
			module.Set(name, &patch.File{Data: data, Mode: patch.Regular})
		}
	}
	return nil
}
