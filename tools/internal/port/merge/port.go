package merge

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// Note is something that was resolved or rewritten, and by which rule.
type Note struct {
	Rule   string `json:"rule"`
	File   string `json:"file"`
	Detail string `json:"detail,omitempty"`
}

// Conflict is something that needs a person.
type Conflict struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	// Hunks is the number of places between markers in the file. It is zero for a conflict of another kind.
	Hunks int `json:"hunks,omitempty"`
	// Compile is set if the file merged and would not compile. The cure may be in another file.
	Compile bool `json:"compile,omitempty"`
	// Symbols are the names that are undefined in the file.
	Symbols []string `json:"symbols,omitempty"`
}

// Result is a change on its new base.
type Result struct {
	// Tree is the target with the change, and with markers where it conflicts.
	Tree      *patch.Tree
	Notes     []Note
	Conflicts []Conflict
	Skipped   []Skip

	porter *porter
}

// Options changes what a port may do.
type Options struct {
	// SkipMissing leaves out the changes to tests and docs that the target lacks.
	SkipMissing bool
}

// Port carries a patch that turns source into patched over to target. With no
// conflicts, the result parses, is formatted, and holds every change of both sides.
func Port(change *patch.Patch, source, patched, target *patch.Tree, options Options) (*Result, error) {
	p := &porter{
		Options: options, source: source, patched: patched, target: target, result: target.Clone(), ledger: newLedger(),
		supplied: map[string][]string{}, altered: map[string]bool{},
		listings: map[treePath][]string{}, texts: map[treePath]string{}, modules: map[[2]string]*module{}, declared: map[string]map[string]arity{},
		outlines: map[string][]string{},
	}
	names, err := source.Differences(patched)
	if err != nil {
		return nil, err
	}
	p.changed = slices.Clone(names)
	defer forgetReadings()
	renamedFrom := map[string]string{}
	for _, f := range change.Files {
		if f.IsRename && p.read(source, f.OldName) != nil && p.read(patched, f.OldName) == nil && p.read(source, f.NewName) == nil && p.read(target, f.OldName) != nil {
			renamedFrom[f.NewName] = f.OldName
			names = slices.DeleteFunc(names, func(name string) bool { return name == f.OldName })
		}
	}
	for _, name := range names {
		if old, renamed := renamedFrom[name]; renamed && p.read(target, name) == nil {
			p.result.Set(name, p.read(target, old))
			p.result.Set(old, nil)
			p.changeFile(name, p.read(source, old), p.read(patched, name))
		} else {
			p.portFile(name)
		}
	}
	if len(p.conflicts) == 0 {
		p.checkPackages()
	}
	if len(p.conflicts) == 0 {
		p.conflicts = p.ledger.losses()
	}
	return &Result{Tree: p.result, Notes: p.notes, Conflicts: p.conflicts, Skipped: p.skipped, porter: p}, p.err
}

type treePath struct {
	tree *patch.Tree
	path string
}

type porter struct {
	Options
	source, patched, target, result *patch.Tree
	// changed lists the files that the patch changes.
	changed []string

	notes     []Note
	conflicts []Conflict
	skipped   []Skip
	ledger    *ledger
	// supplied has, by file, the import paths that the merge added for the patch's lines.
	supplied map[string][]string
	// altered has the names that the result no longer declares as the target did.
	altered map[string]bool
	// err is the first failure to read a tree, which makes the rest void.
	err error

	// What has been read already.
	listings map[treePath][]string
	texts    map[treePath]string
	modules  map[[2]string]*module       // by directory and text
	declared map[string]map[string]arity // by text
	outlines map[string][]string         // by text
}

func (p *porter) read(tree *patch.Tree, name string) *patch.File {
	f, err := tree.Read(name)
	if p.err == nil {
		p.err = err
	}
	return f
}

func (p *porter) text(tree *patch.Tree, name string) string {
	if tree.IsTouched(name) {
		return string(p.read(tree, name).Bytes())
	}
	// The four trees have two bases between them.
	key := treePath{tree, name}
	if tree == p.result && !p.target.IsTouched(name) {
		key.tree = p.target
	} else if tree == p.patched {
		key.tree = p.source
	}
	text, known := p.texts[key]
	if !known {
		text = string(p.read(tree, name).Bytes())
		p.texts[key] = text
	}
	return text
}

func (p *porter) list(tree *patch.Tree, dir string) []string {
	names, listed := p.listings[treePath{tree, dir}]
	if !listed {
		var err error
		names, err = tree.List(dir)
		p.listings[treePath{tree, dir}], p.err = names, errors.Join(p.err, err)
	}
	return names
}

func (p *porter) note(name string, notes ...Note) {
	for _, n := range notes {
		if n.File = name; !slices.Contains(p.notes, n) {
			p.notes = append(p.notes, n)
		}
	}
}

func (p *porter) conflict(name, format string, args ...any) {
	p.conflicts = append(p.conflicts, Conflict{File: name, Reason: fmt.Sprintf(format, args...)})
}

func (p *porter) portFile(name string) {
	base, ours := p.read(p.source, name), p.read(p.patched, name)
	if base == nil {
		p.addFile(name, ours)
		return
	}
	if p.read(p.result, name) == nil {
		switch moved := p.findFile(name); {
		case moved != "":
			p.note(name, Note{Rule: RuleMoved, Detail: "the file is " + moved})
			name = moved
		case ours == nil:
			if gofmt.Covers(name) { // its declarations may live on
				p.followDeclarations(name, string(base.Data), "package p\n", "package p\n")
			}
			return
		default:
			p.portMissingFile(name, base, ours)
			return
		}
	}
	if ours != nil {
		p.changeFile(name, base, ours)
	} else if bytes.Equal(p.read(p.result, name).Data, base.Data) {
		p.result.Set(name, nil)
	} else {
		p.conflict(name, "the patch deletes the file, which differs on the target")
	}
}

// portMissingFile deals with a change to a file that the target has under no name.
func (p *porter) portMissingFile(name string, base, ours *patch.File) {
	b, o := string(base.Data), string(ours.Data)
	rest := o
	if gofmt.Covers(name) {
		rest = p.followDeclarations(name, b, o, "package p\n")
		if rest != o && parses(b, rest) { // the declarations took the imports that they need
			rest = withSection(rest, sectionOf(b))
			o = withSection(o, sectionOf(b))
		}
		p.ledger.expect(name, rest, o, rest)
		if rest == b {
			return
		}
	}
	if twin := p.findTwin(name); twin != "" && rest == o {
		p.note(name, Note{Rule: RuleCopy, Detail: "the target lacks this file, and " + twin + " gets the same change"})
	} else if p.maySkip(name) {
		p.skip(name, "the file")
	} else {
		p.result.Set(name, ours)
		p.conflict(name, "the target has no such file; the patched old one is in its place")
	}
}

func (p *porter) addFile(name string, ours *patch.File) {
	home := ""
	if !gofmt.Covers(name) || ours.Mode == patch.Symlink {
		home = p.findHome(name)
	} else {
		_, text := p.followPackages(name, "", string(ours.Data), "")
		ours = &patch.File{Mode: ours.Mode, Data: []byte(text)}
		if dir := p.findDir(path.Dir(name)); dir != "" {
			home = path.Join(dir, path.Base(name))
		}
	}
	switch {
	case home == "" && p.maySkip(name):
		p.skip(name, "its package")
		return
	case home == "":
		dir, _, _ := strings.Cut(path.Dir(name)+"/", "/testdata/")
		p.conflict(name, "the target has no package %s", path.Clean(dir))
	case home != name:
		p.note(name, Note{Rule: RuleMoved, Detail: "it goes with its package, to " + home})
		name = home
	}
	theirs := p.read(p.result, name)
	if theirs == nil {
		p.result.Set(name, &patch.File{Mode: ours.Mode})
	}
	m := &merger{}
	var text string
	text, m.conflicts = Lines("", string(ours.Data), string(theirs.Bytes()))
	p.ledger.expect(name, "", string(ours.Data), string(theirs.Bytes()))
	p.finish(name, text, "", "", m)
}

func (p *porter) changeFile(name string, base, ours *patch.File) {
	theirs := p.read(p.result, name)
	if ours.Mode != base.Mode {
		theirs = &patch.File{Data: theirs.Data, Mode: ours.Mode}
		p.result.Set(name, theirs)
	}
	b, o, t := string(base.Data), string(ours.Data), string(theirs.Data)
	if ours.Mode == patch.Symlink || theirs.Mode == patch.Symlink || patch.IsBinary(base.Data) || patch.IsBinary(ours.Data) || patch.IsBinary(theirs.Data) {
		if data, ok := pick(func(s string) string { return s }, b, o, t); ok {
			p.result.Set(name, &patch.File{Data: []byte(data), Mode: theirs.Mode})
		} else {
			p.conflict(name, "both sides changed a file that has no lines")
		}
		return
	}
	if gofmt.Covers(name) {
		p.changeGoFile(name, b, o, t)
		return
	}
	if p.maySkip(name) {
		o = p.withoutMissing(name, b, o, t)
	}
	p.ledger.expect(name, b, o, t)
	text, m := mergeText(name, b, o, t)
	p.finish(name, text, "", "", m)
}

func (p *porter) changeGoFile(name, b, o, t string) {
	b, o = p.followPackages(name, b, o, t)
	if b != t {
		b, o = p.followNames(name, b, o, t)
	}
	withOurImports := o
	if b != t && parses(b, o, t) {
		var byRule bool
		if b, o, byRule = mergeImports(b, o, t); byRule {
			p.note(name, Note{Rule: RuleSamePlace, Detail: "import"})
		}
	}
	p.ledger.expect(name, b, o, t)
	byLines, conflicts := Lines(b, o, t)
	text, m := byLines, &merger{conflicts: conflicts}
	switch {
	case b == t || b == o:
	case conflicts > 0:
		o = p.followDeclarations(name, b, o, t)
		t = p.text(p.result, name) // a declaration may have moved within the file
		if p.maySkip(name) {
			kept := p.withoutMissing(name, b, o, t)
			p.ledger.expect(name, o, kept, o)
			o = kept
		}
		text, m = mergeGo(b, o, t)
	default:
		p.checkRemovals(name, b, o, t)
		// Lines that merge cleanly may still have met a look-alike, or the same addition elsewhere.
		if second, by := mergeGo(b, o, t); by.doubts > 0 || by.conflicts == 0 && !sameButLayout(second, text) {
			text, m = second, by
		}
	}
	if m.conflicts+m.doubts == 0 && b != t {
		p.checkStatements(name, b, o, t, text)
		if text != byLines {
			p.checkSurvival(name, b, o, t, text)
		}
	}
	p.finish(name, text, withOurImports, t, m)
}

// mergeGo merges by syntax, and by lines if that finds no way or a side does not parse.
func mergeGo(base, ours, theirs string) (string, *merger) {
	b, o, t, err := parseFiles(base, ours, theirs)
	m := &merger{}
	if err == nil {
		header, conflicts := Lines(b.header, o.header, t.header)
		if decls, ok := m.list(b.decls, o.decls, t.decls, [2]bool{}); ok && conflicts == 0 {
			if len(m.notes) == 0 {
				m.notes = []Note{{Rule: RuleAdjacent}}
			}
			return header + decls, m
		}
	}
	text, conflicts := codeLines(base, ours, theirs)
	return text, &merger{conflicts: conflicts, doubts: m.doubts, orphans: m.orphans}
}

// finish puts a merged text through the gate and into the result. Ours and
// theirs are the files whose imports it may need.
func (p *porter) finish(name, text, ours, theirs string, m *merger) {
	old := p.read(p.result, name)
	p.ledger.record(string(old.Data), text)
	p.note(name, m.notes...)
	switch {
	case m.conflicts > 0:
		p.conflicts = append(p.conflicts, Conflict{File: name, Reason: "both sides changed the same thing", Hunks: m.conflicts})
	case m.doubts > 0:
		p.conflict(name, "the lines merge, but the target has changed so that the patch's place or meaning is in doubt")
	case gofmt.Covers(name) && old.Mode != patch.Symlink && text != string(old.Data):
		if ours != "" && text != ours {
			text = p.settleImports(name, text, ours, theirs)
		}
		p.checkNames(name, text, ours)
		if gofmt.Check(old.Data, []byte(text)) == nil {
			break
		}
		formatted, err := gofmt.Change(old.Data, []byte(text))
		if err != nil {
			p.conflict(name, "the result does not parse: %v", err)
			break
		}
		if text = string(formatted); !slices.ContainsFunc(p.notes, func(n Note) bool { return n.File == name }) {
			p.note(name, Note{Rule: RuleFormat})
		}
	}
	p.result.Set(name, &patch.File{Data: []byte(text), Mode: old.Mode})
}
