package typecheck

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// kubeletDirs are where every importer of a changed API is checked. In the rest of Kubernetes
// that would be hundreds of packages, so there an importer must also name what has changed.
var kubeletDirs = []string{"pkg/kubelet", "cmd/kubelet"}

// checkUsers adds the errors that the change to dirs brings to the module's other packages.
func (g *gate) checkUsers(ctx context.Context, s *state, dirs []string) error {
	near, far, err := g.users(ctx, s.tree, dirs)
	if err != nil {
		return err
	}
	_, errs, err := g.newErrors(ctx, s.tree, near, false)
	if s.errors = append(s.errors, errs...); err != nil {
		return err
	}
	// These may need modules that the kubelet does not. One top directory's lack must not hide another's errors.
	for _, top := range slices.Sorted(maps.Keys(far)) {
		_, errs, err := g.newErrors(ctx, s.tree, far[top], false)
		if fault.ExitCode(err) == fault.ExitHostLacks && ctx.Err() == nil {
			reason, _, _ := strings.Cut(err.Error(), ";")
			s.notes = append(s.notes, merge.Note{Rule: RuleUnchecked, File: strings.Join(far[top], ", "), Detail: "not type-checked, though a changed API is used there: " + reason})
		} else if err != nil {
			return err
		}
		s.errors = append(s.errors, errs...)
	}
	return nil
}

// users lists the other directories that the change to dirs can break. Far are those outside the kubelet, by their top directory.
func (g *gate) users(ctx context.Context, tree *patch.Tree, dirs []string) (near []string, far map[string][]string, err error) {
	var index importIndex
	far, taken := map[string][]string{}, slices.Clone(dirs)
	for _, changed := range dirs {
		importPath := g.module.importPath(tree, changed)
		before, err := g.declarations(ctx, g.Target, importPath)
		if err != nil {
			return nil, nil, err
		}
		after, err := g.declarations(ctx, tree, importPath)
		if err != nil {
			return nil, nil, err
		}
		broken := brokenPromises(before, after)
		if len(broken.names) == 0 && len(broken.members) == 0 {
			continue
		}
		if index == nil {
			if index, err = g.indexOf(ctx, tree); err != nil {
				return nil, nil, err
			}
		}
		for _, dir := range index.importers(g.module.path, importPath) {
			if slices.Contains(taken, dir) {
				continue
			}
			if g.module.path != source.Module || slices.ContainsFunc(kubeletDirs, func(top string) bool { return within(dir, top) }) {
				near, taken = append(near, dir), append(taken, dir)
				continue
			}
			if uses, err := broken.usedIn(tree, dir, importPath, index[dir].has(importPath)); err != nil {
				return nil, nil, err
			} else if uses {
				top, _, _ := strings.Cut(dir, "/")
				far[top], taken = append(far[top], dir), append(taken, dir)
			}
		}
	}
	return near, far, nil
}

// usedIn reports whether a directory's text has one of the words. A package's names count only in a file that imports it.
func (w words) usedIn(tree *patch.Tree, dir, importPath string, imports bool) (bool, error) {
	if !imports && len(w.members) == 0 {
		return false, nil
	}
	names, err := filesIn(tree, dir)
	if err != nil {
		return false, err
	}
	for _, name := range names {
		data, err := readSource(tree, name)
		if err != nil {
			return false, err
		}
		has := func(word string) bool {
			return bytes.Contains(data, []byte(word)) && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(word)+`\W`).Match(data)
		}
		if slices.ContainsFunc(w.members, has) || bytes.Contains(data, fmt.Appendf(nil, "%q", importPath)) && slices.ContainsFunc(w.names, has) {
			return true, nil
		}
	}
	return false, nil
}
