package typecheck

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

// gate is the check of one change.
type gate struct {
	*Checker
	Change
	names     []string               // the Go files that it changes
	inherited map[string][]typeError // the target's own, by directory
}

// state is a tree with the change, and the errors that the change brings.
type state struct {
	tree    *patch.Tree
	notes   []merge.Note
	reports []*report
	errors  []typeError
}

func (g *gate) run(ctx context.Context) (*state, error) {
	g.inherited = map[string][]typeError{}
	var dirs []string
	for _, name := range g.names {
		if dir := path.Dir(name); !slices.Contains(dirs, dir) && g.module.importPath(g.Result, dir) != "" {
			dirs = append(dirs, dir)
		}
	}
	s, err := g.examine(ctx, g.Result, dirs)
	if err == nil && len(s.errors) > 0 && g.Source != nil && g.Patched != nil {
		s, err = g.repair(ctx, s, dirs)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range g.names {
		if f, err := s.tree.Read(name); err != nil {
			return nil, err
		} else if f != nil && s.reportOf(name) == nil {
			s.notes = append(s.notes, merge.Note{Rule: RuleUnchecked, File: name, Detail: "not type-checked: the build for Linux leaves it out"})
		}
	}
	return s, g.checkUsers(ctx, s, dirs)
}

// reportOf is the first report that has a file, or nil.
func (s *state) reportOf(name string) *report {
	for _, r := range s.reports {
		if r.syntax[name] != nil {
			return r
		}
	}
	return nil
}

func (g *gate) examine(ctx context.Context, tree *patch.Tree, dirs []string) (*state, error) {
	reports, errs, err := g.newErrors(ctx, tree, dirs, true)
	return &state{tree: tree, reports: reports, errors: errs}, err
}

func (g *gate) newErrors(ctx context.Context, tree *patch.Tree, dirs []string, keep bool) ([]*report, []typeError, error) {
	reports, err := g.check(ctx, tree, dirs, keep)
	if err != nil {
		return nil, nil, err
	}
	errs := errorsOf(reports)
	var inherited []typeError
	for _, dir := range dirs {
		if _, known := g.inherited[dir]; !known && slices.ContainsFunc(errs, func(e typeError) bool { return path.Dir(e.File) == dir }) {
			before, err := g.check(ctx, g.Target, []string{dir}, false)
			if err != nil {
				return nil, nil, err
			}
			g.inherited[dir] = errorsOf(before)
		}
		inherited = append(inherited, g.inherited[dir]...)
	}
	return reports, subtract(errs, inherited), nil
}

// check checks the packages in dirs and their tests. Unless told to keep all, a report has only errors.
func (g *gate) check(ctx context.Context, tree *patch.Tree, dirs []string, keep bool) ([]*report, error) {
	units, slots, err := g.plan(ctx, tree, dirs)
	if err != nil {
		return nil, err
	}
	reports := make([]*report, len(units))
	var group errgroup.Group
	for i, u := range units {
		if last := g.checked[slots[i]]; last != nil && last.key == u.key {
			reports[i] = last
			continue
		}
		group.Go(func() (err error) {
			reports[i], err = g.checkBodies(ctx, u, keep)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, r := range reports {
		if keep {
			g.checked[slots[i]] = r
		}
	}
	return reports, nil
}

// plan returns the units of dirs, each with a name that it has in every tree.
func (g *gate) plan(ctx context.Context, tree *patch.Tree, dirs []string) (units []*unit, slots []string, err error) {
	var roots []string
	for _, dir := range dirs {
		roots = append(roots, g.module.importPath(tree, dir))
	}
	usual := g.view(tree, g.module.Tags, g.names)
	if err := usual.prepare(ctx, roots); err != nil {
		return nil, nil, err
	}
	for i, dir := range dirs {
		tests := usual
		if tags := g.module.testTags(dir); !slices.Equal(tags, usual.tags) {
			tests = g.view(tree, tags, g.names)
			if err := tests.prepare(ctx, roots[i:i+1]); err != nil {
				return nil, nil, err
			}
		}
		for which, v := range []*view{plain: usual, withTests: tests, externalTest: tests} {
			if u, err := v.variant(roots[i], variant(which)); err != nil {
				return nil, nil, err
			} else if u != nil {
				units, slots = append(units, u), append(slots, fmt.Sprint(dir, " ", which))
			}
		}
	}
	return units, slots, nil
}

func (g *gate) checkBodies(ctx context.Context, u *unit, keep bool) (*report, error) {
	if err := g.loadImports(ctx, u); err != nil {
		return nil, err
	}
	workers <- struct{}{}
	defer func() { <-workers }()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	g.builder.Log.Detail("%s", u.path)
	info := &types.Info{}
	if keep {
		info = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		}
	}
	r, err := g.typeCheck(ctx, u, info)
	if err == nil && !keep {
		r.pkg, r.syntax = nil, nil
	}
	return r, err
}

// declarations loads one package of a tree. It is nil if the tree has none of that path.
func (g *gate) declarations(ctx context.Context, tree *patch.Tree, importPath string) (*types.Package, error) {
	v := g.view(tree, g.module.Tags, g.names)
	if err := v.prepare(ctx, []string{importPath}); err != nil {
		return nil, err
	}
	if u, _ := v.planner("").unit(importPath); u != nil {
		return g.load(ctx, u)
	}
	return nil, nil
}
