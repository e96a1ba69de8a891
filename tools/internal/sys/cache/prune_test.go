package cache

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// plant writes a file of five bytes whose directory was last used age ago.
func plant(t *testing.T, age time.Duration, elem ...string) string {
	t.Helper()
	path, then := filepath.Join(elem...), time.Now().Add(-age)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte("12345"), 0o644))
	must(t, os.Chtimes(filepath.Dir(path), then, then))
	return path
}

func prune(t *testing.T, c Cache, o PruneOptions) (removed, busy []string) {
	t.Helper()
	result, err := c.Prune(t.Context(), o)
	must(t, err)
	for _, e := range result.Removed {
		removed = append(removed, e.Name)
	}
	for _, e := range result.Busy {
		busy = append(busy, e.Name)
	}
	return removed, busy
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestPruneTakesTheOldAndTheAbandoned(t *testing.T) {
	c := Cache{t.TempDir()}
	old := plant(t, 48*time.Hour, c.Dir, "binaries", Key("old"), "kubelet")
	young := plant(t, time.Hour, c.Dir, "binaries", Key("young"), "kubelet")
	abandoned := plant(t, 0, c.Dir, "trees", Key("killed")+stagedSuffix, "go.mod")
	lock := filepath.Join(c.Dir, "trees", Key("failed")+lockSuffix)
	must(t, os.WriteFile(lock, nil, 0o600))

	for _, dryRun := range []bool{true, false} {
		removed, _ := prune(t, c, PruneOptions{OlderThan: 24 * time.Hour, DryRun: dryRun})
		if want := []string{Key("old"), Key("killed") + stagedSuffix}; !slices.Equal(removed, want) {
			t.Errorf("dry run %v: removed %v, want %v", dryRun, removed, want)
		}
		if exists(old) != dryRun || exists(abandoned) != dryRun || exists(lock) != dryRun || !exists(young) {
			t.Errorf("dry run %v: the wrong files are left", dryRun)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(c.Dir, "*", "*")); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func TestPruneSparesWhatIsNotOurs(t *testing.T) {
	c, outside := Cache{t.TempDir()}, t.TempDir()
	kept := []string{
		plant(t, 0, c.Dir, "photos", Key("a"), "file"),
		plant(t, 0, c.Dir, "tests", "mine", "file"),
		plant(t, 0, c.Dir, "tests", Key("a file")),
		plant(t, 0, c.Dir, "debian", "rules"),
		plant(t, 0, c.Dir, "types", Key("a directory"), "file"),
		plant(t, 0, outside, Key("a"), "file"),
	}
	ours := plant(t, 0, c.Dir, "binaries", Key("ours"), "kubelet")
	for _, link := range []string{"trees", "binaries/" + Key("link"), "binaries/" + Key("ours") + "/link"} {
		must(t, os.Symlink(outside, filepath.Join(c.Dir, link)))
	}
	if usage, err := c.Usage(); err != nil || usage.Entries != 1 || usage.Bytes != 5 {
		t.Errorf("usage %+v, %v", usage, err)
	}
	if removed, _ := prune(t, c, PruneOptions{}); len(removed) != 1 || exists(ours) {
		t.Errorf("removed %v", removed)
	}
	for _, path := range kept {
		if !exists(path) {
			t.Errorf("%s is gone", path)
		}
	}
}

func TestPruneSparesWhatARunHas(t *testing.T) {
	c := Cache{t.TempDir()}
	wantBusy := func(want ...string) {
		t.Helper()
		for _, dryRun := range []bool{true, false} {
			if removed, busy := prune(t, c, PruneOptions{DryRun: dryRun}); removed != nil || !slices.Equal(busy, want) {
				t.Errorf("dry run %v: removed %v and spared %v, want to spare %v", dryRun, removed, busy, want)
			}
		}
	}
	_, err := c.Get(t.Context(), "binaries", Key("made"), func(string) error {
		wantBusy(Key("made") + stagedSuffix)
		return nil
	})
	must(t, err)
	plant(t, 0, c.Dir, "trees", Key("found"), "go.mod")
	c.Lookup("trees", Key("found"))
	wantBusy(Key("made"), Key("found"))
}

func TestGetBesidePruneIsWhole(t *testing.T) {
	c := Cache{t.TempDir()}
	for i := range 50 {
		key := Key(string(rune('a' + i)))
		plant(t, 0, c.Dir, "trees", key, "file")
		var group sync.WaitGroup
		var dir string
		var getErr, pruneErr error
		group.Go(func() { _, pruneErr = c.Prune(t.Context(), PruneOptions{}) })
		group.Go(func() {
			time.Sleep(time.Duration(i) * 40 * time.Microsecond) // to meet each step of the prune
			dir, getErr = c.Get(t.Context(), "trees", key, func(dir string) error {
				return os.WriteFile(filepath.Join(dir, "file"), nil, 0o644)
			})
		})
		if group.Wait(); getErr != nil || pruneErr != nil || !exists(filepath.Join(dir, "file")) {
			t.Fatalf("round %d: the entry is not whole; get: %v, prune: %v", i, getErr, pruneErr)
		}
		must(t, os.RemoveAll(dir))
	}
}
