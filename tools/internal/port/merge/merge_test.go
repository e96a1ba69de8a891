package merge

import (
	"fmt"
	"go/format"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

type files map[string]string

func (f files) tree() *patch.Tree {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return patch.NewTree(fsys)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// carry ports the change from base to ours over to theirs.
func carry(base, ours, theirs files) (files, *Result) {
	return carryWith(Options{}, base, ours, theirs)
}

func carryWith(options Options, base, ours, theirs files) (files, *Result) {
	source := base.tree()
	patched := source.Clone()
	for name := range base {
		patched.Set(name, nil)
	}
	for name := range ours {
		patched.Set(name, must(ours.tree().Read(name)))
	}
	result := must(Port(must(patch.Between(patch.Header{}, source, patched)), source, patched, theirs.tree(), options))
	got := files{}
	for _, name := range must(result.Tree.List(".")) {
		got[name] = string(must(result.Tree.Read(name)).Data)
	}
	return got, result
}

func carryOne(base, ours, theirs string) (string, *Result) {
	got, result := carry(files{"a.go": base}, files{"a.go": ours}, files{"a.go": theirs})
	return got["a.go"], result
}

// A fixture has the trees base, ours, theirs and, unless it must conflict, want.
// Ours has only the files that differ from base's, and want those that differ from theirs, if the comment says "partial".
// The comment may name a rule that must be listed, a part of the conflict's reason, or what must be skipped.
type fixture struct {
	name, rule, reason, skipped string
	trees                       map[string]files
}

func fixtures() []fixture {
	var all []fixture
	for _, name := range must(filepath.Glob("testdata/*/*.txtar")) {
		archive := must(txtar.ParseFile(name))
		f := fixture{name: strings.TrimPrefix(name, "testdata/"), trees: map[string]files{}}
		said := map[string]string{}
		for line := range strings.Lines(string(archive.Comment)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			said[key] = value
		}
		f.rule, f.reason, f.skipped = said["rule"], said["reason"], said["skipped"]
		for _, file := range archive.Files {
			tree, path, _ := strings.Cut(file.Name, "/")
			if f.trees[tree] == nil {
				f.trees[tree] = files{}
			}
			f.trees[tree][path] = string(file.Data)
		}
		if _, partial := said["partial"]; partial {
			for changed, old := range map[string]string{"ours": "base", "want": "theirs"} {
				if whole := maps.Clone(f.trees[old]); f.trees[changed] != nil {
					maps.Copy(whole, f.trees[changed])
					f.trees[changed] = whole
				}
			}
		}
		all = append(all, f)
	}
	return all
}

func TestFixtures(t *testing.T) {
	for _, f := range fixtures() {
		t.Run(f.name, func(t *testing.T) {
			got, result := carryWith(Options{SkipMissing: f.skipped != ""}, f.trees["base"], f.trees["ours"], f.trees["theirs"])
			if len(result.Conflicts) == 0 && f.trees["base"]["go.mod"] != "" { // the others are fragments, with names that nothing declares
				for _, gap := range must(result.Gaps(result.Tree)) {
					result.Conflicts = append(result.Conflicts, Conflict{File: gap.File, Reason: gap.Symbol + gap.Reason})
				}
			}
			var reasons []string
			for _, c := range result.Conflicts {
				reasons = append(reasons, c.File+" "+c.Reason)
			}
			if !strings.Contains(strings.Join(reasons, "; "), f.reason) || f.skipped != "" && fmt.Sprint(result.Skipped) != f.skipped {
				t.Errorf("conflicts %v, skipped %v; want %s%s", result.Conflicts, result.Skipped, f.reason, f.skipped)
			}
			switch want := f.trees["want"]; {
			case want == nil && len(result.Conflicts) == 0:
				t.Fatalf("no conflict, but\n%s", got)
			case want == nil:
				for _, c := range result.Conflicts {
					if n := strings.Count(got[c.File], markTheirs); n != c.Hunks {
						t.Errorf("%+v, but %d are marked in\n%s", c, n, got[c.File])
					}
				}
			case len(result.Conflicts) > 0 || !maps.Equal(got, want):
				t.Fatalf("conflicts %v and\n%s\nwant\n%s", result.Conflicts, got, want)
			case f.rule != "" && !slices.ContainsFunc(result.Notes, func(n Note) bool { return n.Rule == f.rule }):
				t.Errorf("the notes %v lack the rule %s", result.Notes, f.rule)
			}
		})
	}
}

func TestConflictsHoldInBothDirections(t *testing.T) {
	for _, f := range fixtures() {
		if f.trees["want"] == nil && f.reason == "" && len(f.trees["theirs"]) == 1 && len(f.trees["ours"]) == 1 {
			if got, result := carry(f.trees["base"], f.trees["theirs"], f.trees["ours"]); len(result.Conflicts) == 0 {
				t.Errorf("%s: no conflict, but\n%s", f.name, got)
			}
		}
	}
}

// FuzzMerge wants the reader to keep every token, and a success to parse and to be the identity on the same base.
func FuzzMerge(f *testing.F) {
	for _, x := range fixtures() {
		f.Add(x.trees["base"]["a.go"], x.trees["ours"]["a.go"], x.trees["theirs"]["a.go"])
	}
	f.Add("package p;func f[T any](a ...T){L:;switch{case a:;default:};g(a... /*c*/,);M:}", "package p;import();var(_=a())", "\ufeffpackage p//c")
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		clean := true
		for _, src := range []string{base, ours, theirs} {
			parsed, err := parseFile(src)
			if err != nil {
				return
			}
			written := (&listMerge{kind: declarations, inserted: [][]merged{rebuilt(t, parsed.decls)}}).write(parsed.decls.head)
			if got, want := symbol.FindAllString(parsed.header+"\n"+written, -1), symbol.FindAllString(src, -1); !slices.Equal(got, want) {
				t.Fatalf("read %q from %q", got, src)
			}
			formatted, err := format.Source([]byte(src))
			clean = clean && err == nil && string(formatted) == src
		}
		if got, result := carryOne(base, ours, theirs); len(result.Conflicts) == 0 {
			if _, err := parseFile(got); err != nil {
				t.Fatalf("%v in\n%s", err, got)
			}
		}
		if got, result := carryOne(base, ours, base); clean && (got != ours || len(result.Conflicts) > 0) {
			t.Fatalf("on the same base: %v and\n%s", result.Conflicts, got)
		}
	})
}

// rebuilt gives a list's items, each of which must be the sum of its atoms.
func rebuilt(t *testing.T, l *list) []merged {
	var all []merged
	for _, it := range l.items {
		var code strings.Builder
		for _, a := range it.atoms {
			if code.WriteString(a.space + a.text); a.list != nil {
				rebuilt(t, a.list)
			}
		}
		if strings.TrimSpace(code.String()) != strings.TrimSpace(it.code) {
			t.Fatalf("the atoms of %q are %q", it.code, &code)
		}
		all = append(all, it.asMerged())
	}
	return all
}
