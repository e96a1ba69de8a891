package merge

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// module is what a go.mod file says about where packages come from.
type module struct {
	dir, path string
	// homes has every module that this one knows, itself included. The value is its directory, if it is in the tree.
	homes map[string]string
}

// moduleOf reads the go.mod file that governs dir. With none, the module's path is empty.
func (p *porter) moduleOf(tree *patch.Tree, dir string) *module {
	text := p.text(tree, path.Join(dir, "go.mod"))
	if text == "" && dir != "." {
		return p.moduleOf(tree, path.Dir(dir))
	}
	key := [2]string{dir, text}
	if m := p.modules[key]; m != nil {
		return m
	}
	m := &module{dir: dir, path: modfile.ModulePath([]byte(text)), homes: map[string]string{}}
	if file, err := modfile.Parse("go.mod", []byte(text), nil); err == nil {
		for _, r := range file.Require {
			m.homes[r.Mod.Path] = ""
		}
		for _, r := range file.Replace {
			if home := path.Join(dir, r.New.Path); modfile.IsDirectoryPath(r.New.Path) && patch.CheckPath(home) == nil {
				m.homes[r.Old.Path] = home
			}
		}
	}
	if m.path != "" {
		m.homes[m.path] = dir
	}
	p.modules[key] = m
	return m
}

// owner returns the known module that holds a package, or "", and the package's directory in it.
func (m *module) owner(importPath string) (modulePath, inner string) {
	for prefix := importPath; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		if _, known := m.homes[prefix]; known {
			inner = strings.TrimPrefix(importPath[len(prefix):], "/")
			if first, _, _ := strings.Cut(inner, "/"); majorVersion.MatchString(first) && first != "v1" {
				return "", "" // another major version is another module
			}
			return prefix, inner
		}
	}
	return "", ""
}

// renamed returns the path that a package of this module has in another form of the module.
func (m *module) renamed(importPath string, to *module) string {
	if owner, inner := m.owner(importPath); owner != "" && owner == m.path && to.path != "" && to.dir == m.dir {
		return path.Join(to.path, inner)
	}
	return importPath
}

// packageDir returns the directory of the tree in which a file of dir would find a package, or "".
func (p *porter) packageDir(tree *patch.Tree, dir, importPath string) string {
	m := p.moduleOf(tree, dir)
	if owner, inner := m.owner(importPath); m.homes[owner] != "" && isAtHand(tree, path.Join(m.homes[owner], inner)) {
		return path.Join(m.homes[owner], inner)
	}
	return ""
}

// isAtHand is false for a directory of a release's staging/ or vendor/ whose module cannot be downloaded.
// Nothing is known of such a package, as of any other module's, and the port can do without.
func isAtHand(tree *patch.Tree, dir string) bool {
	_, err := tree.Read(path.Join(dir, "doc.go"))
	return fault.ExitCode(err) != fault.ExitHostLacks
}

// offers reports whether a tree shows that a file of dir can import a package: it
// has the package's files, or requires a module from outside that may hold it.
func (p *porter) offers(tree *patch.Tree, dir, importPath string) bool {
	m := p.moduleOf(tree, dir)
	if owner, _ := m.owner(importPath); owner == "" {
		vendored := path.Join(m.dir, "vendor", importPath)
		return isStandard(importPath) || isAtHand(tree, vendored) && len(p.goFiles(tree, vendored)) > 0
	}
	home := p.packageDir(tree, dir, importPath)
	return home == "" || len(p.goFiles(tree, home)) > 0
}

// lacks reports whether the result plainly lacks a package that the old base has.
func (p *porter) lacks(dir, importPath string) bool {
	target := p.moduleOf(p.result, dir)
	return target.path != "" && !p.offers(p.result, dir, importPath) &&
		p.offers(p.patched, dir, target.renamed(importPath, p.moduleOf(p.patched, dir))) && !p.isImportedIn(dir, importPath)
}

// isImportedIn reports whether the target's package in dir imports a path.
func (p *porter) isImportedIn(dir, importPath string) bool {
	return len(p.importersOf(p.target, p.goFiles(p.target, dir), importPath)) > 0
}
