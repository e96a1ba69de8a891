package typecheck

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

// maxTries bounds the rewrites that are type-checked for one change.
const maxTries = 200

// rewrite is edits that are kept or dropped together.
type rewrite struct {
	notes []merge.Note
	edits []edit
	needs []need
}

// edit replaces bytes of a file.
type edit struct {
	file     string
	from, to int
	text     string
}

// need is an import that a file must have, or must lose.
type need struct {
	file string
	merge.Import
	unwanted bool
}

// repairer searches for the rewrites of one change.
type repairer struct {
	*gate
	ctx      context.Context
	dirs     []string
	history  *history
	rejected map[string]bool
	tries    int
	err      error // the first failure; it ends the search
}

func (r *repairer) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *repairer) read(tree *patch.Tree, name string) string {
	data, err := readSource(tree, name)
	r.fail(err)
	return string(data)
}

func (g *gate) repair(ctx context.Context, s *state, dirs []string) (*state, error) {
	r := &repairer{gate: g, ctx: ctx, dirs: dirs, rejected: map[string]bool{}}
	r.history = &history{repairer: r, files: map[string][]filePair{}, replaced: map[string]replacements{}}
	s, level := r.descend(s)
	// One error can hide the next, so a rewrite may pay only together with another.
	for len(level) > 0 {
		next, _ := r.descend(level[0])
		if level = level[1:]; len(next.errors) < len(s.errors) {
			clear(r.rejected)
			s, level = r.descend(next)
		}
	}
	return s, r.err
}

// descend keeps each rewrite that lowers the number of errors. It also returns
// the states, one rewrite further, that have other errors but no fewer.
func (r *repairer) descend(s *state) (*state, []*state) {
	for {
		var level []*state
		var better *state
		for _, w := range r.candidates(s) {
			id := fmt.Sprint(w, s.tree.Digest())
			if r.rejected[id] || r.err != nil || r.tries >= maxTries {
				continue
			}
			next := r.try(s, w)
			if next != nil && len(next.errors) < len(s.errors) {
				better = next
				break
			}
			if r.rejected[id] = true; next != nil && len(subtract(slices.Clone(s.errors), next.errors)) > 0 {
				level = append(level, next)
			}
		}
		if better == nil {
			return s, level
		}
		s = better
	}
}

// candidates lists what might cure the errors, the surest first.
func (r *repairer) candidates(s *state) []rewrite {
	sites := r.sites(s)
	all := r.families(s, sites)
	for _, rule := range []func(*site) []rewrite{
		(*site).missingImport, (*site).signatures, (*site).arguments, (*site).variable, (*site).methodOrFunction, (*site).unused,
	} {
		for _, at := range sites {
			all = append(all, rule(at)...)
		}
	}
	return all
}

// try applies a rewrite and removes what that leaves unused. It returns nil if it cannot be applied.
func (r *repairer) try(s *state, w rewrite) *state {
	r.tries++
	next := r.apply(s, w)
	for next != nil {
		var tidied *state
		for _, at := range r.sites(next) {
			if removals := at.unused(); len(removals) > 0 && tidied == nil {
				tidied = r.apply(next, removals[0])
			}
		}
		if tidied == nil {
			break
		}
		next = tidied
	}
	return next
}

func (r *repairer) apply(s *state, w rewrite) *state {
	texts := map[string]string{}
	text := func(name string) string {
		if _, ok := texts[name]; !ok {
			texts[name] = r.read(s.tree, name)
		}
		return texts[name]
	}
	edits := slices.Clone(w.edits)
	slices.SortStableFunc(edits, func(a, b edit) int { return a.from - b.from })
	limit := map[string]int{}
	for _, e := range slices.Backward(edits) {
		if end, ok := limit[e.file]; ok && e.to > end || !r.document(s, e.file).isAdded(e.from, e.to) {
			return nil
		}
		texts[e.file], limit[e.file] = text(e.file)[:e.from]+e.text+text(e.file)[e.to:], e.from
	}
	notes := slices.Concat(s.notes, w.notes)
	for _, n := range w.needs {
		switch has := slices.Contains(merge.Imports(text(n.file)), n.Import); {
		case has && n.unwanted:
			texts[n.file] = merge.ReplaceImport(text(n.file), n.Import, merge.Import{})
			notes = append(notes, merge.Note{Rule: merge.RuleImports, File: n.file, Detail: "removed " + n.String()})
		case !has && !n.unwanted:
			texts[n.file] = merge.AddImport(text(n.file), n.Import)
			notes = append(notes, merge.Note{Rule: merge.RuleImports, File: n.file, Detail: "added " + n.String()})
		}
	}
	tree := s.tree.Clone()
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		old, err := tree.Read(name)
		r.fail(err)
		formatted, err := gofmt.Change([]byte(r.read(r.Target, name)), []byte(texts[name]))
		if err != nil || old == nil || old.Mode == patch.Symlink {
			return nil
		}
		tree.Set(name, &patch.File{Data: formatted, Mode: old.Mode})
	}
	if tree.Digest() == s.tree.Digest() {
		return nil
	}
	next, err := r.examine(r.ctx, tree, r.dirs)
	if r.fail(err); err != nil {
		return nil
	}
	next.notes = notes
	return next
}

// note describes a rewrite on one line.
func note(rule, file, before, after string) merge.Note {
	brief := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	return merge.Note{Rule: rule, File: file, Detail: brief(before) + " -> " + brief(after)}
}
