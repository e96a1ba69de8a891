package backport_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/adopt"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/backport"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/branch"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publish serves a release that has no kubelet, so that no lock can be made for it, and returns its hash.
func publish(t *testing.T, proxy, version string) string {
	const mod = "module " + source.Module + "\n"
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	f, err := archive.Create(source.Module + "@" + version + "/go.mod")
	noError(t, err)
	_, err = f.Write([]byte(mod))
	noError(t, errors.Join(err, archive.Close()))
	stem := filepath.Join(proxy, source.Module, "@v", version)
	noError(t, os.MkdirAll(filepath.Dir(stem), 0o755))
	for ext, text := range map[string]string{".zip": packed.String(), ".mod": mod, ".info": fmt.Sprintf(`{"Version": %q}`, version)} {
		noError(t, os.WriteFile(stem+ext, []byte(text), 0o644))
	}
	hash, err := dirhash.HashZip(stem+".zip", dirhash.Hash1)
	noError(t, err)
	return hash
}

func fixFile(name, text, trailers string) *fstest.MapFile {
	return &fstest.MapFile{Data: fmt.Appendf(nil, "From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001\n"+
		"From: kubequilt <test@example.com>\nDate: Tue, 2 Jan 2024 03:04:05 +0000\nSubject: [PATCH] Add %[1]s\n\nUpstream-Status: Pending\n%[3]s---\n"+
		"diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+%[2]s\n", name, text, trailers)}
}

// vendorOf makes small series the built-in ones, and starts an empty repository.
func vendorOf(t *testing.T) (*operation.Workflow, fstest.MapFS) {
	proxy, dir := t.TempDir(), t.TempDir()
	for key, value := range map[string]string{"GOPROXY": "file://" + proxy, "GOSUMDB": "off", "GOMODCACHE": t.TempDir(), "GOTOOLCHAIN": "local"} {
		t.Setenv(key, value)
	}
	t.Cleanup(func() { // Go makes its modules read-only
		_ = filepath.WalkDir(os.Getenv("GOMODCACHE"), func(name string, _ fs.DirEntry, _ error) error { return os.Chmod(name, 0o755) })
	})
	ours := fstest.MapFS{
		"patches/first/README.md":      {Data: []byte("The first.\n")},
		"patches/first/1.30.patch":     fixFile("first", "one", ""),
		"patches/second/releases.yaml": {Data: []byte("- {from: v1.30.0, to: v1.31, status: affected, reason: It is missing.}\n")},
		"patches/second/README.md":     {Data: []byte("The second.\n")},
		"patches/second/1.30.patch":    fixFile("second", "for 1.30", "Requires: first, merged\n"),
		"patches/second/1.31.patch":    fixFile("second", "for 1.31", "Requires: first, merged\n"),
	}
	for _, name := range []string{"1.30", "1.31"} {
		for file, text := range map[string]string{
			"series": "first/1.30.patch\nsecond/" + name + ".patch\n", "kubelet.mod": "// The lock of " + name + ".\n", "kubelet.sum": "",
			"branch.yaml": fmt.Sprintf("base: v%s.0\nhash: %s\nbuild: {tags: [special]}\nomitted:\n  merged: {status: upstream, reason: Merged.}\n", name, publish(t, proxy, "v"+name+".0")),
		} {
			ours[series.Path(name, file)] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	builtIn := &series.Repo{FS: ours}
	_, err := adopt.Init(t.Context(), txn.Writer{}, dir, builtIn, adopt.Selection{Empty: true})
	noError(t, err)
	c, log := cache.Cache{Dir: t.TempDir()}, progress.New(t.Output())
	w := &operation.Workflow{BuiltIn: builtIn, Repo: series.Find(dir, nil), Store: &source.Store{Cache: c, Log: log}, Builder: &build.Builder{Cache: c, Log: log}, NoTypecheck: true}
	for _, name := range []string{"1.30", "1.31"} {
		_, err := branch.New(t.Context(), w, name, "v"+name+".0", "")
		noError(t, err)
	}
	return w, ours
}

func wantText(t *testing.T, w *operation.Workflow, name, want string) {
	t.Helper()
	if data, err := fs.ReadFile(w.Repo.FS, name); err != nil || !strings.Contains(string(data), want) {
		t.Errorf("%s lacks %q (%v):\n%s", name, want, err, data)
	}
}

func TestNewBranchOnABuiltInBase(t *testing.T) {
	w, _ := vendorOf(t)
	wantText(t, w, "series/1.31/kubelet.mod", "The lock of 1.31.")
	wantText(t, w, "series/1.31/branch.yaml", "tags: [special]")
	wantText(t, w, "series/1.30/branch.yaml", "reason: Merged.")
}

func TestBuiltInFixIsTakenAndFollowed(t *testing.T) {
	w, ours := vendorOf(t)
	// A branch that was written by hand does not know what is upstream.
	config := filepath.Join(w.Repo.Dir, "series/1.30/branch.yaml")
	data, err := os.ReadFile(config)
	noError(t, err)
	data, _, _ = bytes.Cut(data, []byte("omitted:"))
	noError(t, os.WriteFile(config, data, 0o644))

	for _, name := range []string{"1.30", "1.31"} {
		_, err := backport.Fix(t.Context(), w, "second", "", []string{name})
		noError(t, err)
		wantText(t, w, series.Path(name, "series"), "first/1.30.patch\nsecond/"+name+".patch\n")
		wantText(t, w, "patches/second/"+name+".patch", "+for "+name)
	}
	wantText(t, w, "series/1.30/branch.yaml", "reason: Merged.")
	wantText(t, w, "patches/first/README.md", "The first.")
	wantText(t, w, "patches/second/releases.yaml", "It is missing.")

	ours["patches/first/1.30.patch"], ours["patches/first/README.md"].Data = fixFile("first", "two", ""), []byte("Better.\n")
	r, err := adopt.Update(t.Context(), w.Repo, w.BuiltIn, adopt.Options{Store: w.Store})
	noError(t, err)
	for _, b := range r.Branches {
		if len(b.Fixes) != 1 || b.Fixes[0].Status != adopt.Updated {
			t.Errorf("on %s, want first alone updated: %+v", b.Branch, b.Fixes)
		}
	}
	wantText(t, w, "patches/first/1.30.patch", "+two")
	wantText(t, w, "patches/first/README.md", "Better.")
}

func TestVendorsEditIsWhatIsPorted(t *testing.T) {
	w, _ := vendorOf(t)
	_, err := backport.Fix(t.Context(), w, "first", "", []string{"1.30"})
	noError(t, err)
	noError(t, os.WriteFile(filepath.Join(w.Repo.Dir, "patches/first/1.30.patch"), fixFile("first", "edited", "").Data, 0o644))
	_, err = backport.Fix(t.Context(), w, "first", "", []string{"1.31"})
	noError(t, err)
	wantText(t, w, "series/1.31/series", "first/1.30.patch")
	wantText(t, w, "patches/first/1.30.patch", "+edited")
}

func TestAllFixesTakesWhatEachBaseNeeds(t *testing.T) {
	w, ours := vendorOf(t)
	ours[series.RangesFile("second")] = &fstest.MapFile{Data: []byte("- {from: v1.31.0, to: v1.31, status: fixed, reason: Cured in 1.31.}\n")}
	for range 2 { // the second run finds nothing to do
		_, err := backport.AllFixes(t.Context(), w, []string{series.All})
		noError(t, err)
	}
	wantText(t, w, "series/1.30/series", "first/1.30.patch\nsecond/1.30.patch\n")
	wantText(t, w, series.RangesFile("second"), "Cured in 1.31.")
	b, err := w.Repo.Branch("1.31")
	noError(t, err)
	if len(b.Entries) != 1 || b.Status("second").Status != series.Upstream {
		t.Errorf("1.31 has %d patches, and has second as %s", len(b.Entries), b.Status("second").Status)
	}
}

func TestWhichVariant(t *testing.T) {
	newBranch := func(w *operation.Workflow) (*operation.Report, error) {
		noError(t, os.RemoveAll(filepath.Join(w.Repo.Dir, "series/1.31")))
		return branch.New(t.Context(), w, "1.31", "v1.31.0", "1.30")
	}
	for _, tc := range []struct {
		name, file, text string // a file of the repository that is written first
		port             func(*operation.Workflow) (*operation.Report, error)
		want, remark     string
	}{
		{name: "a new branch gets the one for its minor", port: newBranch, want: "+for 1.31"},
		{name: "also with no record", file: adopt.RecordFile, text: "format: 1\n", port: newBranch, want: "+for 1.31"},
		{name: "an edit is not lost", file: "patches/second/1.30.patch", text: string(fixFile("second", "edited", "").Data), port: newBranch,
			want: "+edited", remark: "kubequilt has a variant for 1.31"},
		{name: "--from picks another", want: "+for 1.30", port: func(w *operation.Workflow) (*operation.Report, error) {
			return backport.Fix(t.Context(), w, "second", "1.30", []string{"1.31"})
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w, _ := vendorOf(t)
			_, err := backport.Fix(t.Context(), w, "second", "", []string{"1.30"})
			noError(t, err)
			if tc.file != "" {
				noError(t, os.WriteFile(filepath.Join(w.Repo.Dir, tc.file), []byte(tc.text), 0o644))
			}
			report, err := tc.port(w)
			noError(t, err)
			b, err := w.Repo.Branch("1.31")
			noError(t, err)
			wantText(t, w, b.Entry("second").File(), tc.want)
			if remarks := strings.Join(report.Branches[0].Fixes[1].Remarks, "\n"); !strings.Contains(remarks, tc.remark) {
				t.Errorf("the remarks lack %q:\n%s", tc.remark, remarks)
			}
		})
	}
}
