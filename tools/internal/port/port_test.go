package port

import (
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(body string) string { return "package p\n\nfunc f() {\n\t" + body + "\n}\n" }

func tree(text string) *patch.Tree {
	return patch.NewTree(fstest.MapFS{"a.go": {Data: []byte(text), Mode: 0o644}})
}

func with(base *patch.Tree, text string) *patch.Tree {
	changed := base.Clone()
	changed.Set("a.go", &patch.File{Data: []byte(text), Mode: must(base.Read("a.go")).Mode})
	return changed
}

func change(old, changed string) *patch.Patch {
	base := tree(old)
	return must(patch.Between(patch.Header{Subject: "Run twice"}, base, with(base, changed)))
}

// request ports run(pod, 1) to run(pod, 2).
func request(target string) Request {
	return Request{Patch: change(file("run(pod, 1)"), file("run(pod, 2)")), Source: tree(file("run(pod, 1)")), Target: tree(file(target))}
}

// want checks the status and, after a port, what the new patch makes of the target.
func want(t *testing.T, r Request, o *Outcome, status Status, body string) {
	t.Helper()
	if o.Status != status || (o.Patch != nil) != (status == Ported) || (len(o.Conflicts) > 0) != (status == Conflict) {
		t.Fatalf("got %+v, want %s", o, status)
	}
	if status != Ported {
		return
	}
	applied := r.Target.Clone()
	if err := applied.Apply(o.Patch); err != nil {
		t.Fatal(err)
	}
	if got := string(must(applied.Read("a.go")).Data); got != file(body) || o.Patch.Subject != "Run twice" {
		t.Errorf("%q makes\n%s", o.Patch.Subject, got)
	}
}

func TestPort(t *testing.T) {
	for _, c := range []struct {
		target          string
		status          Status
		body, interdiff string
	}{
		{"run(pod, 1)", Ported, "run(pod, 2)", ""},
		{"run(ctx, pod, 1)", Ported, "run(ctx, pod, 2)", "## a.go\n--\trun(pod, 1)\n-+\trun(pod, 2)\n+-\trun(ctx, pod, 1)\n++\trun(ctx, pod, 2)\n"},
		{"first()\n\trun(pod, 1)", Ported, "first()\n\trun(pod, 2)", ""},
		{"run(pod, 2)", Present, "", ""},
		{"run(ctx, pod, 2)", Present, "", ""},
		{"run(pod, 3)", Conflict, "", ""},
	} {
		t.Run(c.target, func(t *testing.T) {
			r := request(c.target)
			o := must(Port(t.Context(), r))
			want(t, r, o, c.status, c.body)
			if o.Interdiff != c.interdiff {
				t.Errorf("the interdiff is\n%s", o.Interdiff)
			}
			if (o.Patch == r.Patch) != (c.target == "run(pod, 1)") {
				t.Error("a patch must be kept if it applies as it is, and only then")
			}
			if len(r.Source.Touched())+len(r.Target.Touched()) > 0 {
				t.Error("the request's trees changed")
			}
		})
	}
}

func TestPortFromTheWrongBase(t *testing.T) {
	r := request("run(pod, 1)")
	r.Source = tree(file("other()"))
	if _, err := Port(t.Context(), r); err == nil || !strings.Contains(err.Error(), "does not apply to the base") {
		t.Errorf("got %v", err)
	}
}

func TestAccept(t *testing.T) {
	r := request("run(pod, 3)")
	marked := must(Port(t.Context(), r)).Tree
	r.Source = nil
	want(t, r, must(Accept(t.Context(), r, marked)), Conflict, "")
	want(t, r, must(Accept(t.Context(), r, with(r.Target, file("run(pod,")))), Conflict, "")
	want(t, r, must(Accept(t.Context(), r, with(r.Target, file("run( pod,4 )")))), Ported, "run(pod, 4)")
	want(t, r, must(Accept(t.Context(), r, r.Target)), Present, "")
}

func TestRecall(t *testing.T) {
	conflict := regexp.MustCompile(`(?s)<{7}.*>{7} patch\n`)
	for _, c := range []struct {
		answer   string
		resolved int
		status   Status
	}{{"run(pod,4)\n", 1, Ported}, {"run(pod,\n", 1, Conflict}, {"$0", 1, Conflict}, {"run(pod,4)\n", 0, Conflict}} {
		r := request("run(pod, 3)")
		r.Recall = func(text string) (string, int) { return conflict.ReplaceAllString(text, c.answer), c.resolved }
		o := must(Port(t.Context(), r))
		want(t, r, o, c.status, "run(pod, 4)")
		if c.status == Ported && o.Notes[len(o.Notes)-1].Rule != RuleRemembered {
			t.Errorf("the notes are %v", o.Notes)
		}
	}
}

func TestProviders(t *testing.T) {
	entry := series.NewEntry("helper", change("package p\n", "package p\n\nfunc (m *manager) Refresh() { m.load() }\n"))
	branches := []*series.Branch{{Name: "1.30", Entries: []*series.Entry{entry}}}
	for _, c := range []struct{ porting, symbol, want string }{
		{"other", "manager.Refresh", "; the target lacks manager.Refresh, which the fix helper brings on 1.30"},
		{"helper", "manager.Refresh", "; the target lacks manager.Refresh"},
		{"other", "load", "; the target lacks load"},
		{"other", "run", "; the patch removes run, which the target still uses"},
		{"other", "Close", "; the target needs Close, which the patch lacks"},
		{"other", "", ""},
	} {
		target := tree(file("run()"))
		o := Outcome{Tree: with(target, file("m.Refresh(load())"))}
		r := Request{Target: target, Provider: Providers{Branches: branches, Fix: c.porting}.Func(t.Context())}
		if err := o.addProblems(r, []typecheck.Problem{{File: "a.go", Line: 3, Message: "undefined", Symbol: c.symbol}}); err != nil {
			t.Fatal(err)
		}
		if got := o.Conflicts[0].Reason; got != "line 3 does not type-check: undefined"+c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestProvidersSearchFromTheTargetToTheSource(t *testing.T) {
	var branches []*series.Branch
	for _, base := range []string{"v1.18.0", "v1.27.0", "v1.20.0", "v1.32.0", "v1.37.0"} {
		branches = append(branches, &series.Branch{Config: series.Config{Base: base}})
	}
	for _, c := range [][3]string{
		{"v1.32.0", "v1.18.0", "v1.20.0 v1.27.0 v1.32.0"},
		{"v1.20.0", "v1.37.0", "v1.32.0 v1.27.0 v1.20.0"},
		{"", "v1.37.0", ""},
	} {
		if got := strings.Join(Providers{Branches: branches, From: c[0], To: c[1]}.between(), " "); got != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}
