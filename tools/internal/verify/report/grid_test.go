package report

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

const hostile = `</pre><img src=x> "a" & 'b' {{.}} %{c} $(d) ]]>`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// proven is a branch that carries a and b and omits c, and a full result for it.
func proven(t *testing.T) (*series.Repo, *series.Branch, *Result) {
	t.Helper()
	patch := &fstest.MapFile{Data: []byte("From: Packager <packager@example.com>\nSubject: " + hostile + "\n\n---\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n")}
	repo := &series.Repo{FS: fstest.MapFS{
		"patches/a/1.30.patch": patch, "patches/b/1.30.patch": patch,
		"series/1.30/series": {Data: []byte("a/1.30.patch\nb/1.30.patch\n")},
		"series/1.30/branch.yaml": {Data: []byte("base: v1.30.0\nhash: h1:" + strings.Repeat("A", 43) +
			"=\nrevision: 1\nomitted:\n  c:\n    status: upstream\n    reason: Fixed in <1.29>.\n")},
	}}
	b, err := repo.Branch("1.30")
	must(t, err)
	r := &Result{Report: New("1.30", "v1.30.0"), Dir: t.TempDir()}
	r.Verdict, r.Series, r.Version = Proven, SeriesDigest(b), "v1.30.0+x.1"
	r.Proofs = []*Test{{Fix: "a", Verdict: Proven}, {Fix: "b", Verdict: Proven}}
	r.Guards = []*Test{{Verdict: Passed}}
	return repo, b, r
}

func page(t *testing.T, repo *series.Repo, b *series.Branch, results ...*Result) (*Grid, string) {
	t.Helper()
	g, err := NewGrid(repo, []*series.Branch{b}, results)
	must(t, err)
	data, err := g.HTML()
	must(t, err)
	return g, string(data)
}

func TestOnlyAFullCurrentRunIsProven(t *testing.T) {
	const stale = "stale, stale, stale, stale"
	for name, c := range map[string]struct {
		change func(*series.Branch, *Result)
		want   string // the branch, a, b and the guards
	}{
		"full":         {func(*series.Branch, *Result) {}, "proven, proven, proven, passed"},
		"other branch": {func(_ *series.Branch, r *Result) { r.Branch = "1.31" }, "no result, no result, no result, no result"},
		"stopped":      {func(_ *series.Branch, r *Result) { r.Error, r.Proofs, r.Guards = "no disk", nil, nil }, "error, error, error, error"},
		"one fix":      {func(_ *series.Branch, r *Result) { r.Proofs, r.Guards = r.Proofs[:1], nil }, "partial, partial, not run, not run"},
		"flag":         {func(_ *series.Branch, r *Result) { r.Partial = []string{SkipSlow} }, "partial, partial, partial, partial"},
		"slow skipped": {func(_ *series.Branch, r *Result) {
			r.Skipped = []Skip{{Reason: "it is slow, and --skip-slow was given"}}
		}, "partial, partial, partial, partial"},
		"partly broken": {func(_ *series.Branch, r *Result) { r.Partial, r.Proofs[0].Verdict = []string{UnitOnly}, Broken }, "broken, broken, partial, partial"},
		"feature fails": {func(_ *series.Branch, r *Result) { r.Features = []*Test{{Fix: "b", Verdict: Broken}} }, "broken, proven, broken, passed"},
		"guard fails":   {func(_ *series.Branch, r *Result) { r.Guards[0].Verdict = Broken }, "broken, proven, proven, broken"},
		"no proof": {func(_ *series.Branch, r *Result) {
			r.Verdict, r.Proofs, r.Unproven = Unproven, r.Proofs[:1], []string{"b"}
		}, "unproven, proven, unproven, passed"},
		"rebased":   {func(b *series.Branch, _ *Result) { b.Base = "v1.30.1" }, stale},
		"new tag":   {func(b *series.Branch, _ *Result) { b.Build.Tags = []string{"x"} }, stale},
		"new patch": {func(b *series.Branch, _ *Result) { b.Entries[0].Raw = []byte("other") }, stale},
		"CRLF checkout": {func(b *series.Branch, _ *Result) {
			b.Entries[0].Raw = []byte(strings.ReplaceAll(string(b.Entries[0].Raw), "\n", "\r\n"))
		}, "proven, proven, proven, passed"},
		"same version":  {func(_ *series.Branch, r *Result) { r.Series, r.VersionNow = "", r.Version }, "proven, proven, proven, passed"},
		"other version": {func(_ *series.Branch, r *Result) { r.Series, r.VersionNow = "", "v1.30.0+x.2" }, stale},
		"no version":    {func(_ *series.Branch, r *Result) { r.Series = "" }, "unchecked, unchecked, unchecked, unchecked"},
	} {
		t.Run(name, func(t *testing.T) {
			repo, b, r := proven(t)
			c.change(b, r)
			g, text := page(t, repo, b, r)
			if got := fmt.Sprintf("%s, %s, %s, %s", g.Branches[0].State, g.Fixes[0].Cells[0].State, g.Fixes[1].Cells[0].State, g.Guards[0].State); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if strings.Contains(text, `good"`) != strings.Contains(c.want, " proven") && !strings.Contains(c.want, "partial") {
				t.Errorf("the page's colours disagree with %s", c.want)
			}
			if !strings.Contains(text, "Fixed in &lt;1.29&gt;.") {
				t.Error("the page lacks the reason for the omitted fix")
			}
		})
	}
}

func TestPageEmbedsOnlyItsOwnLogsAsText(t *testing.T) {
	repo, b, r := proven(t)
	secret := filepath.Join(t.TempDir(), "logs", "stock", "secret.log")
	must(t, safefile.Write(secret, []byte("SECRET")))
	must(t, safefile.Write(filepath.Join(r.Dir, "logs/stock/spec/kubelet.log"),
		[]byte("FIRST\n"+strings.Repeat("filler\n", maxLog)+hostile+" in /srv/ci/repo/pkg/a.go\nLAST\n")))
	must(t, os.Symlink(secret, filepath.Join(r.Dir, "logs/stock/spec/harness.log")))
	climb, err := filepath.Rel(filepath.Join(r.Dir, "logs"), secret)
	must(t, err)
	r.Go, r.UpstreamGo = "go1.26.8", "go1.22.2"
	r.Proofs[0].Runs = map[Side]contract.Result{
		Stock:   {Outcome: contract.Red, Message: hostile, Logs: "/srv/ci/repo/_output/1.30/logs/stock/spec"},
		Alone:   {Outcome: contract.Error, Message: "open /data/cache/kubelet: /sys/fs/cgroup is busy", Logs: "logs/" + climb},
		Patched: {Outcome: contract.Green, Logs: secret},
	}
	_, text := page(t, repo, b, r)
	for _, want := range []string{"LAST", hostile + " in …/a.go", "open …/kubelet: /sys/fs/cgroup is busy", "logs did not come", "go1.26.8", "go1.22.2", "<p>" + hostile} {
		if !strings.Contains(html.UnescapeString(text), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	for _, unwanted := range []string{"FIRST", "SECRET", "<img", "<script", "/srv/ci", r.Dir} {
		if strings.Contains(text, unwanted) {
			t.Errorf("the page has %q", unwanted)
		}
	}
	for range 2 * maxCellLogs / maxLog {
		r.Proofs = append(r.Proofs, r.Proofs[0])
	}
	if _, text := page(t, repo, b, r); len(text) > maxCellLogs*3/2 || !strings.Contains(text, "reached their limit") {
		t.Errorf("a page of %d bytes does not keep to a cell's limit", len(text))
	}
}

func TestLoadRefuses(t *testing.T) {
	for text, cause := range map[string]string{
		`{}`:                                 `its branch is ""`,
		`{"branch":"1.30","verdict":"fine"}`: `its verdict is "fine"`,
		`{"branch":"1.30","verdict":"proven","proofs":[null]}`: "no known verdict",
		strings.Repeat(" ", MaxSize+1):                         "16 MiB",
	} {
		file := filepath.Join(t.TempDir(), "report.json")
		must(t, os.WriteFile(file, []byte(text), 0o644))
		if _, err := Load(file); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}
