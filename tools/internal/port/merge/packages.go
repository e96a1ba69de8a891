package merge

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// maxWitnesses bounds the files that are read to learn where a package went.
const maxWitnesses = 1500

// followPackages gives our imports the paths that the target has for them.
// The base gets the target's module path too, so that it does not count as a change.
func (p *porter) followPackages(name, base, ours, theirs string) (newBase, newOurs string) {
	dir := path.Dir(name)
	from, to := p.moduleOf(p.source, dir), p.moduleOf(p.target, dir)
	inBase, inTheirs := Imports(base), Imports(theirs)
	for _, i := range inBase {
		if renamed := from.renamed(i.Path, to); renamed != i.Path {
			base = ReplaceImport(base, i, Import{i.Name, renamed})
		}
	}
	for _, i := range Imports(ours) {
		now := Import{i.Name, from.renamed(i.Path, to)}
		if !slices.Contains(inBase, i) {
			if now != i {
				p.note(name, Note{Rule: RuleMoved, Detail: "module " + from.path + " is " + to.path})
			}
			if !slices.Contains(inTheirs, now) {
				now = p.followPackage(name, now)
			}
		}
		if now != i {
			ours = ReplaceImport(ours, i, now)
		}
	}
	return base, ours
}

// followPackage returns an import with the path to which its package has moved on the target, if it has.
func (p *porter) followPackage(name string, i Import) Import {
	if moved := p.findPackage(path.Dir(name), i.Path); moved != "" {
		p.note(name, Note{Rule: RuleMoved, Detail: "package " + i.Path + " is " + moved})
		i.Path = moved
	}
	return i
}

// findPackage learns a package's new path from upstream's own files. That they changed
// to a namesake proves no move: the trees must show too that one of the two is missing.
func (p *porter) findPackage(dir, importPath string) string {
	if isStandard(importPath) || p.isImportedIn(dir, importPath) {
		return ""
	}
	source, target := p.moduleOf(p.source, dir), p.moduleOf(p.target, dir)
	oldPath, lacking := target.renamed(importPath, source), p.lacks(dir, importPath)
	heir := p.heirOf(oldPath, p.goFiles(p.source, dir))
	if heir != "" && (lacking || target.path == "" || p.offers(p.result, dir, heir) && !p.offers(p.source, dir, target.renamed(heir, source))) {
		return heir
	}
	home := p.packageDir(p.source, dir, oldPath)
	if home == "" || !isAtHand(p.result, home) || len(p.goFiles(p.result, home)) > 0 || len(p.goFiles(p.source, home)) == 0 {
		return ""
	}
	for scope := dir; scope != "."; scope = path.Dir(scope) {
		witnesses := slices.DeleteFunc(slices.Clone(p.list(p.source, scope)), func(name string) bool { return !gofmt.Covers(name) })
		if len(witnesses) > maxWitnesses {
			break
		}
		if heir := p.heirOf(oldPath, witnesses); heir != "" && heir != importPath {
			return heir
		}
	}
	if moved := p.findDir(home); moved != "" && path.Base(moved) == path.Base(home) && strings.HasSuffix(importPath, "/"+home) {
		return strings.TrimSuffix(importPath, home) + moved
	}
	return ""
}

// importersOf maps those of the files that import a path to that import.
func (p *porter) importersOf(tree *patch.Tree, files []string, importPath string) map[string]Import {
	users := map[string]Import{}
	for _, name := range files {
		if text := p.text(tree, name); strings.Contains(text, strconv.Quote(importPath)) {
			for _, i := range Imports(text) {
				if i.Path == importPath {
					users[name] = i
				}
			}
		}
	}
	return users
}

// heirOf is the path that every witness which imported the old one now uses under the same name.
func (p *porter) heirOf(importPath string, witnesses []string) string {
	heir := ""
	for name, old := range p.importersOf(p.source, witnesses, importPath) {
		called := importNames(p.text(p.source, name))[old]
		for i, now := range importNames(p.text(p.target, name)) {
			if now == called && packageName(i.Path) == packageName(importPath) {
				if heir != "" && heir != i.Path {
					return ""
				}
				heir = i.Path
			}
		}
	}
	return heir
}

// packageName is the last element of a path that is no version.
func packageName(importPath string) string {
	names := Import{Path: importPath}.Names()
	return names[len(names)-1]
}
