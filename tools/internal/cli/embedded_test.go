package cli_test

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/tools/internal/cli"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

// TestShippedSeries holds the real series, on their real bases, against quilt and git.
func TestShippedSeries(t *testing.T) {
	if testing.Short() {
		t.Skip("it downloads every base")
	}
	if code := cli.Main([]string{"-C", t.TempDir(), "check", "--strict"}, t.Output(), t.Output()); code != 0 {
		t.Fatalf("check --strict exits %d", code)
	}
	userCache, err := cache.Default()
	must(t, err)
	store := &source.Store{Cache: userCache, Log: progress.New(t.Output())}
	branches, err := (&series.Repo{FS: kubequilt.Files}).Select(series.All)
	if err != nil || len(branches) == 0 {
		t.Fatalf("%d branches: %v", len(branches), err)
	}
	for _, b := range branches {
		r, err := repo.Open(t.Context(), store, b)
		must(t, err)
		t.Run(b.Name+"/quilt", func(t *testing.T) { compareWith(t, r, pushWithQuilt) })
		t.Run(b.Name+"/git", func(t *testing.T) { compareWith(t, r, pushWithGit) })
	}
}

// compareWith has another tool patch the stock copies of the files that a series touches.
func compareWith(t *testing.T, r *repo.Release, push func(t *testing.T, r *repo.Release, repo, dir string)) {
	patched, err := r.Patched()
	must(t, err)
	repo, dir, want := t.TempDir(), t.TempDir(), map[string]string{}
	must(t, os.CopyFS(repo, kubequilt.Files))
	for _, name := range patched.Touched() {
		if data, err := fs.ReadFile(r.Source, name); !errors.Is(err, fs.ErrNotExist) {
			must(t, errors.Join(err, writeFile(filepath.Join(dir, name), string(data))))
		}
		f, err := patched.Read(name)
		must(t, err)
		if f != nil {
			want[name] = string(f.Data)
		}
	}
	push(t, r, repo, dir)
	got, err := readDir(dir)
	must(t, err)
	maps.DeleteFunc(got, func(name, _ string) bool { return strings.HasPrefix(name, ".git/") || strings.HasPrefix(name, ".pc/") })
	if len(got) != len(want) {
		t.Errorf("%d files, and apply gives %d", len(got), len(want))
	}
	for name, text := range want {
		if got[name] != text {
			t.Errorf("%s differs from what apply gives", name)
		}
	}
}

func pushWithQuilt(t *testing.T, r *repo.Release, repo, dir string) {
	if _, err := exec.LookPath("quilt"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("quilt is not installed")
	}
	cmd := exec.CommandContext(t.Context(), "quilt", "--quiltrc=-", "push", "-a", "--fuzz=0")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "QUILT_PATCHES="+filepath.Join(repo, "patches"), "QUILT_SERIES="+filepath.Join(repo, "series", r.Name, "series"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("quilt push -a: %v\n%s", err, out)
	}
}

func pushWithGit(t *testing.T, r *repo.Release, repo, dir string) {
	am := []string{"am"}
	for _, e := range r.Entries {
		am = append(am, filepath.Join(repo, e.File()))
	}
	for _, args := range [][]string{{"init"}, {"add", "-A"}, {"commit", "--allow-empty", "-m", "base"}, am} {
		_, err := git.Repo{Dir: dir}.Run(t.Context(), nil, append([]string{"-c", "user.name=kubequilt", "-c", "user.email=test@example.com"}, args...)...)
		must(t, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
