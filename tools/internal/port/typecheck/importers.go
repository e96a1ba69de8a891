package typecheck

import (
	"context"
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// kubeletDirs bound the search for importers in Kubernetes. The rest of it
// is not built, and needs many more modules.
var kubeletDirs = []string{"pkg/kubelet", "cmd/kubelet"}

// affected lists the other directories that the change to dirs can break.
func (g *gate) affected(ctx context.Context, tree *patch.Tree, dirs []string) ([]string, error) {
	var altered []string
	for _, dir := range dirs {
		importPath := g.module.importPath(tree, dir)
		before, err := g.declarations(ctx, g.Target, importPath)
		if err != nil {
			return nil, err
		}
		after, err := g.declarations(ctx, tree, importPath)
		if err != nil {
			return nil, err
		}
		kept := promises(after)
		for promise := range promises(before) {
			if !kept[promise] {
				altered = append(altered, importPath)
				break
			}
		}
	}
	if len(altered) == 0 {
		return nil, nil
	}
	importers, err := g.importers(tree, altered)
	return slices.DeleteFunc(importers, func(dir string) bool { return slices.Contains(dirs, dir) }), err
}

// importers lists the directories that import any of the packages, also through
// others: a type can be used where its package is not named.
func (g *gate) importers(tree *patch.Tree, packages []string) ([]string, error) {
	scope := []string{"."}
	if g.module.path == source.Module {
		scope = kubeletDirs
	}
	v, folders := g.view(tree, g.module.Tags, g.names), map[string]*folder{}
	for _, top := range scope {
		names, err := tree.List(top)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if dir := path.Dir(name); gofmt.Covers(name) && folders[dir] == nil && g.module.importPath(tree, dir) == path.Join(g.module.path, dir) {
				if folders[dir], err = v.folder(path.Join(g.module.path, dir)); err != nil {
					return nil, err
				}
			}
		}
	}
	found := map[string]bool{}
	for i := 0; i < len(packages); i++ {
		for dir, f := range folders {
			for _, file := range f.files {
				if slices.Contains(file.imports, packages[i]) {
					found[dir] = true
					if importPath := path.Join(g.module.path, dir); file.variant == plain && !slices.Contains(packages, importPath) {
						packages = append(packages, importPath)
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// promises describes what importers can rely on. An addition that cannot break them leaves every entry as it is.
func promises(pkg *types.Package) map[string]bool {
	if pkg == nil {
		return nil
	}
	all := map[string]bool{"package " + pkg.Name(): true}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		named, isNamed := object.Type().(*types.Named)
		if _, isType := object.(*types.TypeName); isType && isNamed {
			typePromises(all, named) // an exported function may return one that is not exported
		} else if constant, ok := object.(*types.Const); ok && object.Exported() {
			all[object.String()+constant.Val().ExactString()] = true
		} else if object.Exported() {
			all[object.String()] = true
		}
	}
	return all
}

func typePromises(all map[string]bool, named *types.Named) {
	prefix := named.String() + " "
	for method := range named.Methods() {
		if method.Exported() {
			all[method.String()] = true
		}
	}
	fields, ok := named.Underlying().(*types.Struct)
	if !ok {
		all[prefix+named.Underlying().String()] = true
		return
	}
	unkeyed := true // another package can list the fields without their names
	for field := range fields.Fields() {
		if unkeyed = unkeyed && field.Exported(); field.Exported() || field.Embedded() {
			all[prefix+field.String()] = true
		}
	}
	all[fmt.Sprint(prefix, "comparable ", types.Comparable(named))] = true
	if unkeyed {
		all[prefix+fields.String()] = true
	}
}
