package merge

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// libraries maps import paths to package names, most of which the path does not tell.
var libraries = map[string]string{"os": "os", "x.io/store/v3": "storev3", "x.io/go-multi": "multi", "x.io/core/v1": "v1", "x.io/lib": "unrelated"}

type libraryImporter struct{}

func (libraryImporter) Import(path string) (*types.Package, error) {
	pkg := types.NewPackage(path, libraries[path])
	pkg.Scope().Insert(types.NewFunc(token.NoPos, pkg, "F", types.NewSignatureType(nil, nil, nil, nil, nil, false)))
	pkg.MarkComplete()
	return pkg, nil
}

func compiles(src string) error {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "a.go", src, 0)
	if err == nil {
		_, err = (&types.Config{Importer: libraryImporter{}}).Check("p", fset, []*ast.File{file}, nil)
	}
	return err
}

// A program is functions that are much alike, so that a merge can mistake one for another.
type program struct {
	routines []routine
	aliases  map[string]string
	closures bool
}

type routine struct {
	name, param, limit, owner string
	calls                     []string // import paths
}

func (p program) String() string {
	var body strings.Builder
	imports := map[string]bool{}
	for _, r := range p.routines {
		if p.closures {
			fmt.Fprintf(&body, "%s := func(%s *config) {\n", r.name, r.param)
		} else {
			fmt.Fprintf(&body, "func %s(%s *config) {\n", r.name, r.param)
		}
		fmt.Fprintf(&body, "%s.limit = %s\n%[1]s.owner = %[3]q\n", r.param, r.limit, r.owner)
		for _, path := range r.calls {
			name := libraries[path]
			if p.aliases[path] != "" {
				name = p.aliases[path]
			}
			imports[fmt.Sprintf("%s %q\n", p.aliases[path], path)] = true
			body.WriteString(name + ".F()\n")
		}
		if body.WriteString("}\n"); p.closures {
			fmt.Fprintf(&body, "%s(nil)\n", r.name)
		}
		body.WriteString("\n")
	}
	code := body.String()
	if p.closures {
		code = "func suite() {\n" + code + "println()\n}\n"
	}
	return formatted("package p\n\nimport (\n" + strings.Join(slices.Sorted(maps.Keys(imports)), "") + ")\n\ntype config struct {\nlimit int\nowner string\n}\n\n" + code)
}

func (p program) edited(random *rand.Rand, side int) program {
	p.routines, p.aliases = slices.Clone(p.routines), maps.Clone(p.aliases)
	paths := slices.Sorted(maps.Keys(libraries))
	copied := false
	for n := range 1 + random.IntN(3) {
		at, path, fresh := random.IntN(len(p.routines)), paths[random.IntN(len(paths))], fmt.Sprint(side*100+n)
		switch r := &p.routines[at]; random.IntN(8) {
		case 0:
			r.limit = fresh
		case 1:
			r.owner = fresh
		case 2:
			r.calls = append(slices.Clone(r.calls), path)
		case 3:
			r.calls = nil
		case 4:
			twin := *r
			twin.name = "copy" + fresh
			p.routines = slices.Insert(p.routines, at, twin)
			copied = true
		case 5:
			if !copied { // a copy of what is deleted would be a rename
				p.routines = slices.Delete(p.routines, at, at+1)
				return p
			}
		case 6:
			p.aliases[path] = []string{libraries[path], "alias" + fresh}[random.IntN(2)]
		case 7:
			r.param = "store"
		}
	}
	return p
}

func (p program) routine(name string) (routine, bool) {
	i := slices.IndexFunc(p.routines, func(r routine) bool { return r.name == name })
	if i < 0 {
		return routine{}, false
	}
	return p.routines[i], true
}

// bodyOf cuts a routine out of a program's text.
func bodyOf(src, name string) string {
	for _, start := range []string{"func " + name + "(", "\t" + name + " := func("} {
		if _, rest, found := strings.Cut(src, start); found {
			body, _, _ := strings.Cut(rest, "}")
			return body
		}
	}
	return ""
}

func TestBothSidesSurviveAndNothingThatGitMergesIsBroken(t *testing.T) {
	const rounds = 600
	landed, cleanInGit := 0, 0
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 2))
		base := program{aliases: map[string]string{}, closures: seed%2 == 0}
		for _, path := range slices.Sorted(maps.Keys(libraries)) {
			base.routines = append(base.routines, routine{name: "use" + libraries[path], param: "c", limit: "1", owner: "node", calls: []string{path}})
		}
		ours, theirs := base.edited(random, 1), base.edited(random, 2)
		b, o, th := base.String(), ours.String(), theirs.String()
		got, result := carryOne(b, o, th)
		if len(result.Conflicts) > 0 {
			continue
		}
		landed++
		fail := func(why any) {
			t.Fatalf("seed %d: %v\nours:\n%s\ntheirs:\n%s\nresult:\n%s", seed, why, o, th, got)
		}
		if byGit, conflicts := Lines(b, o, th); conflicts == 0 && compiles(byGit) == nil {
			if cleanInGit++; compiles(got) != nil {
				fail(compiles(got))
			}
		}
		for _, r := range slices.Concat(base.routines, ours.routines, theirs.routines) {
			old, inBase := base.routine(r.name)
			mine, inOurs := ours.routine(r.name)
			other, inTheirs := theirs.routine(r.name)
			body := bodyOf(got, r.name)
			if deleted := inBase && (!inOurs || !inTheirs); deleted != (body == "") {
				fail(r.name + " is lost, or back from deletion")
			} else if deleted {
				continue
			}
			same := func(s string) string { return s }
			limit, limitOK := pick(same, old.limit, mine.limit, other.limit)
			owner, ownerOK := pick(same, old.owner, mine.owner, other.owner)
			if !limitOK || !ownerOK || !strings.Contains(body, ".limit = "+limit+"\n") || !strings.Contains(body, `.owner = "`+owner+`"`) {
				fail(r.name + " lacks a change")
			}
		}
	}
	if landed < rounds/2 || cleanInGit < rounds/4 {
		t.Errorf("of %d, only %d merged and %d were clean in git, so this shows little", rounds, landed, cleanInGit)
	}
}

func TestTheGateSeesAChangeInTheWrongPlace(t *testing.T) {
	text := func(copied, final string) string {
		routines := []routine{{name: "final", param: "c", limit: final}}
		if copied != "" {
			routines = slices.Insert(routines, 0, routine{name: "first", param: "c", limit: copied})
		}
		return program{routines: routines, closures: true}.String()
	}
	for _, c := range []struct{ result, want string }{
		{text("10", "5"), "[]"},
		{text("5", "10"), `a change of the target that involves "10", in func suite, in final`},
		{text("", "5"), "a change of the patch"},
	} {
		p := &porter{}
		p.checkSurvival("a.go", text("", "10"), text("10", "10"), text("", "5"), c.result)
		if got := fmt.Sprint(p.conflicts); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s for\n%s", got, c.want, c.result)
		}
	}
}

func TestMarkersHoldBothHalvesOfAChange(t *testing.T) {
	for name, c := range map[string][3]string{
		"a block": {"a(1)\nkeep()\nb()\n", "if x {\na(2)\nkeep()\nb()\n}\n", "a(3)\nkeep()\nb()\n"},
		"a move":  {"one()\ntwo()\nsave(pod, node, 1)\n", "save(pod, node, 1)\none()\ntwo()\n", "one()\ntwo()\nsave(pod, node, 2)\n"},
	} {
		if got, n := codeLines(c[0], c[1], c[2]); n != 1 || got != marked(c[0], c[1], c[2])+"\n" {
			t.Errorf("%s: %d conflicts in\n%s", name, n, got)
		}
	}
}
