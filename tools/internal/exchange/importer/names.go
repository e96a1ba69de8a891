package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

const maxNameLength = 100

var (
	patchExtension = regexp.MustCompile(`(?i)(\.(patch|diff))+$`)
	mailExtension  = regexp.MustCompile(`(?i)(^|\.)(mbox|mbx|eml|txt|stdin)$`)
	sequence       = regexp.MustCompile(`^(?:v\d+-)?(\d+)[-_. ]+`)
	notInName      = regexp.MustCompile(`[^\w.+-]+`)
	branchFileName = regexp.MustCompile(`^1\.\d+(-\d+)?$`)
)

// ownName is the name that a patch's file, or else its subject, suggests. A
// number such as 118559 is part of it, unless the patches are all numbered.
func (p *incoming) ownName(allNumbered bool) string {
	base := filepath.Base(p.file)
	name := patchExtension.ReplaceAllString(base, "")
	if p.file == "" || p.Subject != "" && mailExtension.MatchString(base) {
		return series.Slug(p.Subject)
	}
	if branchFileName.MatchString(name) { // FIX/MINOR.patch
		name = filepath.Base(filepath.Dir(p.file))
	} else if m := sequence.FindStringSubmatch(name + "."); m != nil && (allNumbered || m[1][0] == '0') {
		name = name[min(len(m[0]), len(name)):]
	}
	name = notInName.ReplaceAllString(name, "-")
	name = patchExtension.ReplaceAllString(strings.Trim(name[:min(len(name), maxNameLength)], "-._+"), "")
	// Commands would take the last two for branches.
	if name == "" || name == series.All || series.Minor(name) >= 0 {
		return series.Slug(p.Subject)
	}
	return name
}

// identity is what two forms of one logical patch may have in common.
type identity struct {
	name, subject string
	lines         string // a digest of the paths and the changed lines
	hunks         string // and of their context
}

type mark struct{ path, text string }

var hasWord = regexp.MustCompile(`\w`)

// marksOf lists the changed lines that have a word, and the place of each edit: the lines above and below it.
func marksOf(p *patch.Patch) map[mark]bool {
	marks := map[mark]bool{}
	for _, f := range p.Files {
		path := cmp.Or(f.OldName, f.NewName)
		if len(f.TextFragments) == 0 {
			marks[mark{path: path}] = true
		}
		for _, h := range f.TextFragments {
			above, inEdit := "", false
			for _, line := range h.Lines {
				switch {
				case line.Op == gitdiff.OpContext && inEdit:
					marks[mark{path, " " + above + line.Line}] = true
					fallthrough
				case line.Op == gitdiff.OpContext:
					above = line.Line
				case hasWord.MatchString(line.Line):
					marks[mark{path, line.String()}] = true
				}
				inEdit = line.Op != gitdiff.OpContext
			}
			if inEdit && above != "" { // at the end of the file
				marks[mark{path, " " + above}] = true
			}
		}
	}
	return marks
}

// revises reports whether an item is a new version of a patch that has its name or its subject.
// Neither is evidence enough: files are called fix.patch, and commits "Fix lint". The changes must agree too.
func (it *item) revises(old *series.Entry, id identity) bool {
	if slices.ContainsFunc(it.Files, func(f *gitdiff.File) bool {
		return f.IsNew && slices.ContainsFunc(old.Patch.Files, func(o *gitdiff.File) bool { return o.IsNew && o.NewName == f.NewName })
	}) {
		return true // no series can hold both
	}
	oldMarks, marks, shared := marksOf(old.Patch), marksOf(it.Patch), 0
	for m := range marks {
		if oldMarks[m] {
			shared++
		}
	}
	fewest := min(len(oldMarks), len(marks))
	switch {
	case it.Subject != "" && it.id.subject == id.subject && it.id.name == id.name:
		return shared > 0 || hunksOverlap(old.Patch, it.Patch) // an earlier patch's revision may have changed every line
	case it.Subject != "" && it.id.subject != id.subject && id.subject != id.name: // a bare diff is stored with its name as its subject
		return 2*shared > fewest
	}
	return shared > 0 && 2*shared >= fewest
}

// hunksOverlap reports whether two patches have hunks at the same line numbers of a file.
func hunksOverlap(a, b *patch.Patch) bool {
	for _, f := range a.Files {
		for _, other := range b.Files {
			if f.OldName != other.OldName || f.IsNew {
				continue
			}
			for _, h := range f.TextFragments {
				if slices.ContainsFunc(other.TextFragments, func(o *gitdiff.TextFragment) bool {
					return h.OldPosition < o.OldPosition+o.OldLines && o.OldPosition < h.OldPosition+h.OldLines
				}) {
					return true
				}
			}
		}
	}
	return false
}

func identify(name string, p *patch.Patch) identity {
	lines, hunks := sha256.New(), sha256.New()
	for _, f := range p.Files {
		_, _ = fmt.Fprintf(lines, "%q %q\n", f.OldName, f.NewName) // a hash cannot fail
		if f.BinaryFragment != nil {
			_, _ = lines.Write(f.BinaryFragment.RawData)
		}
		for _, h := range f.TextFragments {
			for _, line := range h.Lines {
				if line.Op != gitdiff.OpContext {
					_, _ = lines.Write([]byte(line.String()))
				}
				_, _ = hunks.Write([]byte(line.String()))
			}
		}
	}
	return identity{
		name: strings.ToLower(name), subject: strings.ToLower(p.Subject),
		lines: string(lines.Sum(nil)), hunks: string(hunks.Sum(lines.Sum(nil))),
	}
}

// likeness is one way to recognise a patch. An empty key matches nothing.
type likeness struct {
	key func(identity) string
	// weak is too little to replace a patch of the target with one that does not revise it.
	weak bool
	// elsewhere is too little to replace one at all: a series may make the same change in two places.
	elsewhere bool
}

// likenesses are surest first.
var likenesses = []likeness{
	{key: func(id identity) string { return id.name + "\n" + id.lines }},
	{key: func(id identity) string { return id.subject + "\n" + id.lines }},
	{key: func(id identity) string { return id.name + "\n" + id.subject }, weak: true},
	{key: func(id identity) string { return id.name }, weak: true},
	{key: func(id identity) string { return id.hunks }},
	{key: func(id identity) string { return id.subject }, weak: true},
	{key: func(id identity) string { return id.lines }, elsewhere: true},
}

// assignFixes gives each item the fix that some branch has it under, or else a new one.
func assignFixes(items []*item, target *series.Branch, branches []*series.Branch) {
	type known struct {
		identity
		*series.Entry
	}
	var here, elsewhere []known
	carried, taken, claimed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, b := range branches {
		for _, e := range b.Entries {
			k := known{identify(e.Fix, e.Patch), e}
			if taken[k.name] = true; b == target {
				here, carried[e.Fix] = append(here, k), true
			} else {
				elsewhere = append(elsewhere, k)
			}
		}
	}
	match := func(candidates []known, like likeness, replaces bool) {
		index := map[string][]known{}
		for _, k := range candidates {
			if key := like.key(k.identity); key != "" && carried[k.Fix] == replaces {
				index[key] = append(index[key], k)
			}
		}
		for _, it := range items {
			for _, k := range index[like.key(it.id)] {
				if it.Fix == "" && !claimed[k.Fix] && (!replaces || !like.weak || it.revises(k.Entry, k.identity)) {
					if it.Fix, claimed[k.Fix] = k.Fix, true; replaces {
						it.old = k.Entry
					}
				}
			}
		}
	}
	for _, like := range likenesses {
		if !like.elsewhere {
			match(here, like, true)
		}
	}
	for _, like := range likenesses {
		match(elsewhere, like, false)
	}
	last := map[string]int{}
	for _, it := range items {
		for it.Fix == "" {
			name := it.name
			if last[it.name]++; last[it.name] > 1 {
				name = fmt.Sprintf("%s-%d", name, last[it.name])
			}
			if key := strings.ToLower(name); !taken[key] { // some file systems ignore case
				it.Fix, taken[key] = name, true
			}
		}
	}
}
