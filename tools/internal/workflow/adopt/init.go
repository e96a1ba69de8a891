package adopt

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Selection is the part of the built-in series that a new repository takes. An empty list takes everything.
type Selection struct {
	Empty           bool
	Branches, Fixes []string
}

// Init makes dir a repository. It overwrites nothing, and needs no base.
func Init(ctx context.Context, w txn.Writer, dir string, from *series.Repo, s Selection) (report *Report, err error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, checkVacant(dir)
	}
	err = w.Run(ctx, dir, false, func(tx *txn.Tx) error {
		if report, err = planInit(ctx, dir, from, s); err != nil {
			return err
		}
		return tx.Commit(series.Writes(report.Files))
	})
	return report, err
}

func planInit(ctx context.Context, dir string, from *series.Repo, s Selection) (*Report, error) {
	if err := checkVacant(dir); err != nil {
		return nil, err
	}
	u, err := newUpdate(&series.Repo{FS: os.DirFS(dir), Dir: dir}, from, Options{Fixes: s.Fixes})
	if err != nil {
		return nil, err
	}
	u.record.NewBranches, u.record.NewFixes = Every, Every
	if s.Empty || len(s.Fixes) > 0 {
		u.record.NewFixes = Chosen
	}
	if s.Empty || len(s.Branches) > 0 && !slices.Contains(s.Branches, series.All) {
		u.record.NewBranches = Chosen
	}
	for _, name := range s.Branches {
		names, err := from.Resolve(name)
		if err != nil {
			return nil, err
		}
		u.wantedBranches = append(u.wantedBranches, names...)
	}
	if err := u.plan(ctx); err != nil {
		return nil, err
	}
	for _, fix := range s.Fixes {
		if !carries(u.draft.Branches, fix) {
			return nil, fault.BadInput("%s is carried on none of %s; `kubequilt status` shows where it is", fix, strings.Join(s.Branches, ", "))
		}
	}
	if err := u.checkNoClash(); err != nil {
		return nil, err
	}
	readme, err := readOptional(from, "patches/README.md")
	if err != nil {
		return nil, err
	}
	for name, data := range map[string][]byte{"patches/README.md": readme, ".gitignore": []byte("/_output/\n/bin/kubequilt\n")} {
		if _, err := os.Lstat(filepath.Join(dir, name)); errors.Is(err, fs.ErrNotExist) && data != nil {
			u.draft.SetFile(name, data)
		}
	}
	return u.finish()
}

func checkVacant(dir string) error {
	for _, name := range []string{dir, filepath.Join(dir, "patches"), filepath.Join(dir, "series")} {
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			return fault.BadInput("%s is a file, where a directory has to go; name another DIR. `kubequilt import` then takes a quilt series", name)
		}
	}
	entries, _ := os.ReadDir(filepath.Join(dir, "series")) // it need not exist
	for _, e := range entries {
		switch name := e.Name(); {
		case series.Minor(name) >= 0 || "series/"+name == RecordFile:
			return fault.BadInput("%s has series/%s already, and nothing was written; `kubequilt update` brings newer patches into a repository", dir, name)
		case strings.HasSuffix(name, ".go"):
			return fault.BadInput("%s is a Go package; name another DIR", filepath.Join(dir, "series"))
		}
	}
	return nil
}

// checkNoClash refuses to overwrite a different file with a built-in one.
func (u *update) checkNoClash() error {
	for _, b := range u.draft.Branches {
		for _, e := range b.Entries {
			for _, name := range []string{u.builtinBranch(b.Name).Entry(e.Fix).File(), ReadmeFile(e.Fix), series.RangesFile(e.Fix)} {
				local, err := readOptional(u.repo, name)
				builtin, builtinErr := readOptional(u.from, name)
				if err := errors.Join(err, builtinErr); err != nil {
					return err
				}
				if local != nil && !bytes.Equal(local, builtin) {
					return fault.BadInput("%s exists, and nothing was written; move it away, or name another DIR", filepath.Join(u.repo.Dir, name))
				}
			}
		}
	}
	return nil
}
