package typecheck

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// importIndex has the imports of the module's own packages, by directory.
type importIndex map[string]dirImports

type dirImports struct{ Code, Tests []string }

func (d dirImports) has(importPath string) bool {
	return slices.Contains(d.Code, importPath) || slices.Contains(d.Tests, importPath)
}

// indexOf is the index of a tree: that of its base, with the directories that it changes read again.
func (g *gate) indexOf(ctx context.Context, tree *patch.Tree) (importIndex, error) {
	if g.index == nil {
		stock, err := g.stockIndex(ctx)
		if err != nil {
			return nil, err
		}
		g.index = stock
	}
	index := maps.Clone(g.index)
	return index, index.read(ctx, g.view(tree, g.module.Tags, g.names), tree.Touched())
}

// stockIndex reads every Go file of the base, so for a release it is cached.
func (c *Checker) stockIndex(ctx context.Context) (importIndex, error) {
	m, index := c.module, importIndex{}
	entry := c.entry(fmt.Sprint("imports ", m.hash, m.Cgo, m.Tags))
	if data, ok := readEntry(entry); ok && gob.NewDecoder(bytes.NewReader(data)).Decode(&index) == nil {
		return index, nil
	}
	stock := patch.NewTree(m.stock)
	names, err := stock.List(".")
	if err == nil {
		err = index.read(ctx, c.view(stock, m.Tags, nil), names)
	}
	var data bytes.Buffer
	if err == nil && m.hash != "" && gob.NewEncoder(&data).Encode(index) == nil {
		writeEntry(entry, data.Bytes())
	}
	return index, err
}

// read indexes the directories of these files.
func (index importIndex) read(ctx context.Context, v *view, names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		dir := path.Dir(name)
		if !gofmt.Covers(name) || seen[dir] || strings.Contains("/"+dir, "/_") { // Go ignores such directories
			continue
		}
		seen[dir] = true
		importPath := path.Join(v.module.path, dir)
		if v.module.importPath(v.tree, dir) != importPath {
			continue
		}
		f, err := v.folder(importPath)
		if err != nil {
			return err
		}
		if f == nil {
			continue
		}
		var imports dirImports
		for _, file := range f.files {
			into := &imports.Tests
			if file.variant == plain {
				into = &imports.Code
			}
			for _, imported := range file.imports {
				if !slices.Contains(*into, imported) {
					*into = append(*into, imported)
				}
			}
		}
		index[dir] = imports
	}
	return ctx.Err()
}

// importers lists the directories that import a package, also through others: a type can be used where its package is not named.
func (index importIndex) importers(module, importPath string) []string {
	found, packages := map[string]bool{}, map[string]bool{importPath: true}
	reaches := func(imported string) bool { return packages[imported] }
	for known := 0; known < len(packages); {
		known = len(packages)
		for dir, imports := range index {
			if slices.ContainsFunc(imports.Code, reaches) {
				found[dir], packages[path.Join(module, dir)] = true, true
			} else if slices.ContainsFunc(imports.Tests, reaches) {
				found[dir] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}
