package merge

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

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
}

// Result is a change on its new base.
type Result struct {
	// Tree is the target with the change, and with markers where it conflicts.
	Tree      *patch.Tree
	Notes     []Note
	Conflicts []Conflict
}

// Port carries a patch that turns source into patched over to target. With no
// conflicts, the result parses, is formatted, and holds every change of the patch.
func Port(change *patch.Patch, source, patched, target *patch.Tree) (*Result, error) {
	p := &porter{
		source: source, patched: patched, target: target, result: target.Clone(),
		listings: map[treePath][]string{}, imports: map[treePath][]Import{}, ledger: newLedger(),
	}
	names, err := source.Differences(patched)
	if err != nil {
		return nil, err
	}
	defer p.readAhead(slices.Clone(names))()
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
	return &Result{Tree: p.result, Notes: p.notes, Conflicts: p.conflicts}, p.err
}

type treePath struct {
	tree *patch.Tree
	path string
}

type porter struct {
	source, patched, target, result *patch.Tree

	notes     []Note
	conflicts []Conflict
	ledger    *ledger
	sound     sync.Map // by three texts, a function that runs plainlySound once
	// err is the first failure to read a tree, which makes the rest void.
	err      error
	listings map[treePath][]string
	imports  map[treePath][]Import
}

func (p *porter) read(tree *patch.Tree, name string) *patch.File {
	f, err := tree.Read(name)
	if p.err == nil {
		p.err = err
	}
	return f
}

func (p *porter) text(tree *patch.Tree, name string) string {
	return string(p.read(tree, name).Bytes())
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
		case gofmt.Covers(name) && p.followDeclarations(name, string(base.Data), string(ours.Data), "package p\n") == string(base.Data):
			p.ledger.expect(name, string(base.Data), string(ours.Data), string(base.Data))
			return
		default:
			p.result.Set(name, ours)
			p.conflict(name, "the target has no such file; the patched old one is in its place")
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

func (p *porter) addFile(name string, ours *patch.File) {
	if sourceDir := path.Dir(name); gofmt.Covers(name) && ours.Mode != patch.Symlink {
		ours = &patch.File{Mode: ours.Mode, Data: []byte(p.followPackages(name, sourceDir, "", string(ours.Data), ""))}
		switch dir := p.findDir(sourceDir); dir {
		case sourceDir:
		case "":
			p.conflict(name, "the target has no package %s", sourceDir)
		default:
			p.note(name, Note{Rule: RuleMoved, Detail: "the package is in " + dir})
			name = path.Join(dir, path.Base(name))
		}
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
		o = p.followPackages(name, path.Dir(name), b, o, t)
	}
	p.ledger.expect(name, b, o, t)
	text, conflicts := Lines(b, o, t)
	m := &merger{conflicts: conflicts}
	switch {
	case !gofmt.Covers(name) || b == t || b == o:
	case conflicts == 0 && p.plainlySound(b, o, t, text):
		p.finish(name, text, o, t, m)
		return
	case conflicts > 0:
		rest := p.followDeclarations(name, b, o, t)
		t = p.text(p.result, name) // a declaration may have moved within the file
		text, m = mergeGo(b, rest, t)
	default:
		// Lines that merge cleanly may still have met a look-alike, or the same addition elsewhere.
		if second, by := mergeGo(b, o, t); by.doubts > 0 || by.conflicts == 0 && !sameButLayout(second, text) {
			text, m = second, by
		}
	}
	if m.conflicts == 0 && gofmt.Covers(name) && b != t {
		p.checkStatements(name, b, o, t, text)
	}
	p.finish(name, text, o, t, m)
}

// mergeGo merges by syntax, and by lines if that finds no way or a side does not parse.
func mergeGo(base, ours, theirs string) (string, *merger) {
	b, baseErr := parseFile(base)
	o, oursErr := parseFile(ours)
	t, theirsErr := parseFile(theirs)
	m := &merger{}
	if errors.Join(baseErr, oursErr, theirsErr) == nil {
		header, conflicts := Lines(b.header, o.header, t.header)
		if decls, ok := m.list(b.decls, o.decls, t.decls); ok && conflicts == 0 {
			if len(m.notes) == 0 {
				m.notes = []Note{{Rule: RuleAdjacent}}
			}
			return header + decls, m
		}
	}
	text, conflicts := Lines(base, ours, theirs)
	return text, &merger{conflicts: conflicts, doubts: m.doubts}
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
		var notes []Note
		if ours != "" && text != ours {
			text, notes = settleImports(text, ours, theirs)
			p.note(name, notes...)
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
		if text = string(formatted); len(m.notes)+len(notes) == 0 {
			p.note(name, Note{Rule: RuleFormat})
		}
	}
	p.result.Set(name, &patch.File{Data: []byte(text), Mode: old.Mode})
}
