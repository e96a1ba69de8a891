package operation

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/resolutions"
)

// TestKilledWhileWriting takes over from an earlier release that was killed after each file in turn.
func TestKilledWhileWriting(t *testing.T) {
	files := staged{
		"patches/new/1.30.patch":  {New: []byte("new")},
		"series/1.30/kubelet.sum": {New: []byte{}},
		"series/1.30/series":      {Old: []byte("old"), New: []byte("new")},
		"patches/old/1.30.patch":  {Old: []byte("old")},
	}
	for written := range len(files) + 1 {
		for _, abort := range []bool{false, true} {
			dir := t.TempDir()
			w := &Workflow{Repo: &series.Repo{FS: os.DirFS(dir), Dir: dir}}
			o := &Operation{Workflow: w, State: State{Format: format, Command: "drop", Files: files, Resolutions: resolutions.Known{}, Writing: true}}
			must(t, w.Repo.Change(t.Context(), false, func(tx *txn.Tx) error {
				o.tx = tx
				return errors.Join(tx.Commit(o.writes(files, oldContent)), o.save())
			}))
			for _, name := range files.inOrder(newContent)[:written] {
				must(t, safefile.Commit([]safefile.Change{{Path: filepath.Join(dir, name), Data: files[name].New}}))
			}

			want, err := newContent, error(nil)
			if abort {
				want = oldContent
				_, err = w.Abort(t.Context())
			} else {
				_, err = w.Continue(t.Context(), func(string) Verb { return Verb{} }, nil)
			}
			must(t, err)
			for name, c := range files {
				got, err := o.onDisk(name)
				if must(t, err); !same(got, want(c)) {
					t.Errorf("after %d files, abort %v: %s is %q, want %q", written, abort, name, got, want(c))
				}
			}
			if _, err := w.Abort(t.Context()); err == nil {
				t.Error("the operation is still unfinished")
			}
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
