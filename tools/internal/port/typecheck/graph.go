package typecheck

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
)

var (
	errNoPackage = errors.New("no such package")
	errCycle     = errors.New("import cycle")
	errInternal  = errors.New("use of internal package not allowed")
)

// unit is a package, with the dependencies that it has in one tree.
type unit struct {
	path    string
	key     string      // of its files and its dependencies' keys
	tree    *patch.Tree // nil if the files are on disk
	files   []string
	cgo     bool
	imports map[string]*unit
	refused map[string]error
}

// view finds the packages of one tree under one set of build tags.
type view struct {
	*Checker
	tree    *patch.Tree
	tags    []string
	touched map[string]string // directories by import path
	folders map[string]*folder
	outside listing
	// apart has the units that import nothing of the tree. They are the same in every plan, and are most of each.
	apart map[string]*unit
}

func (c *Checker) view(tree *patch.Tree, tags, changed []string) *view {
	key := strings.Join(tags, ",")
	if c.listings[key] == nil {
		c.listings[key] = listing{}
	}
	v := &view{Checker: c, tree: tree, tags: tags, touched: map[string]string{}, folders: map[string]*folder{}, outside: c.listings[key], apart: map[string]*unit{}}
	for _, name := range slices.Concat(tree.Touched(), changed) {
		if importPath := c.module.importPath(tree, path.Dir(name)); importPath != "" {
			v.touched[importPath] = path.Dir(name)
		}
	}
	return v
}

// folder returns nil for a package that is not read from the tree.
func (v *view) folder(importPath string) (*folder, error) {
	kept := v.folders
	dir, ok := v.touched[importPath]
	if !ok {
		if dir, ok = v.module.dirOf(importPath); !ok {
			return nil, nil
		}
		kept = v.pristine
	}
	key := strings.Join(v.tags, ",") + " " + dir
	if kept[key] == nil {
		f, err := readFolder(v.tree, dir, v.tags, v.module.Cgo)
		if err != nil {
			return nil, err
		}
		kept[key] = f
	}
	return kept[key], nil
}

// prepare reads and lists all that the packages and their tests import, so that a plan cannot fail.
func (v *view) prepare(ctx context.Context, roots []string) error {
	seen, unlisted := map[string]bool{"C": true}, []string{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		f, err := v.folder(name)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if f == nil {
			if _, known := v.outside[name]; !known {
				unlisted = append(unlisted, name)
			}
			continue
		}
		for _, file := range f.files {
			if file.variant == plain || slices.Contains(roots, name) {
				queue = append(queue, file.imports...)
			}
		}
	}
	if len(unlisted) == 0 {
		return nil
	}
	return v.list(ctx, v.outside, v.tags, unlisted)
}

// planner builds the units of a view, in which one package may have its tests.
type planner struct {
	*view
	tested string
	units  map[string]*unit // nil while it is being planned
}

func (v *view) planner(tested string) *planner {
	return &planner{view: v, tested: tested, units: map[string]*unit{}}
}

func (p *planner) unit(importPath string) (*unit, error) {
	if u := p.apart[importPath]; u != nil {
		return u, nil
	}
	if u, ok := p.units[importPath]; ok && u == nil {
		return nil, errCycle
	} else if ok {
		return u, nil
	}
	f, err := p.folder(importPath)
	if err != nil {
		return nil, err
	}
	which := plain
	if importPath == p.tested {
		which = withTests
	}
	switch outside := p.outside[importPath]; {
	case f != nil && len(f.of(which)) > 0:
		p.units[importPath] = nil
		p.units[importPath] = p.fromTree(importPath, f.of(which))
	case f == nil && outside != nil:
		p.units[importPath] = nil
		p.units[importPath] = p.fromDisk(outside)
	default:
		return nil, errNoPackage
	}
	return p.units[importPath], nil
}

func (p *planner) fromTree(importPath string, files []sourceFile) *unit {
	u := &unit{path: importPath, tree: p.tree}
	var digests, imports []string
	for _, f := range files {
		u.files, digests, imports = append(u.files, f.name), append(digests, f.digest), append(imports, f.imports...)
	}
	p.link(u, digests, imports)
	for name := range u.imports {
		if at := strings.LastIndex("/"+name+"/", "/internal/"); at >= 0 && !within(strings.TrimSuffix(importPath, "_test"), name[:max(at-1, 0)]) {
			u.refused[name] = errInternal
		}
	}
	return u
}

func (p *planner) fromDisk(l *listed) *unit {
	u := &unit{path: l.ImportPath}
	for _, name := range slices.Concat(l.GoFiles, l.CgoFiles) {
		u.files = append(u.files, filepath.Join(l.Dir, name))
	}
	p.link(u, []string{l.digest}, l.Imports)
	for written, actual := range l.ImportMap {
		u.imports[written] = u.imports[actual]
	}
	ofTree := func(name string) bool { return name != "C" && p.apart[name] == nil }
	if !slices.ContainsFunc(l.Imports, ofTree) {
		p.apart[l.ImportPath] = u
	}
	return u
}

func (p *planner) link(u *unit, digests, imports []string) {
	u.imports, u.refused = map[string]*unit{}, map[string]error{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(imports))) {
		if name == "C" {
			u.cgo = true
		} else if dep, err := p.unit(name); err != nil {
			u.refused[name] = err
		} else {
			u.imports[name], digests = dep, append(digests, dep.key)
		}
	}
	u.key = cache.Key(slices.Concat([]string{u.path}, digests, slices.Sorted(maps.Keys(u.refused)))...)
}

// variant is the unit of one of a directory's packages, or nil if it has no file of its own.
func (v *view) variant(importPath string, which variant) (*unit, error) {
	f, err := v.folder(importPath)
	switch {
	case err != nil || f == nil || !f.has(which):
		return nil, err
	case which == plain:
		return v.planner("").unit(importPath)
	case which == withTests:
		return v.planner(importPath).unit(importPath)
	}
	return v.planner(importPath).fromTree(importPath+"_test", f.of(externalTest)), nil
}
