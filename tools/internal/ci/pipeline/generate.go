package pipeline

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
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// found is what a repository has at the paths of the outputs.
type found struct {
	files      map[string][]byte
	generated  map[string]bool
	unreadable map[string]error
	services   []Service // that the generated files name
}

func survey(repo *series.Repo) found {
	f := found{files: map[string][]byte{}, generated: map[string]bool{}, unreadable: map[string]error{}}
	for _, o := range outputs {
		data, err := textfile.Read(repo.FS, o.path, series.MaxListSize)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				f.unreadable[o.path] = err
			}
			continue
		}
		f.files[o.path] = data
		match := markerLine.FindStringSubmatch(textfile.Clean(data))
		if match == nil {
			continue
		}
		f.generated[o.path] = true
		for _, s := range Services {
			if slices.Contains(strings.Split(match[1], ","), string(s)) && !slices.Contains(f.services, s) {
				f.services = append(f.services, s)
			}
		}
	}
	return f
}

// Stale lists the generated files that are missing, or not as Generate would write them.
// A repository that has none has no stale ones. Line breaks and byte order marks do not count.
func Stale(repo *series.Repo) ([]string, error) {
	stale := []string{}
	have := survey(repo)
	if len(have.services) == 0 {
		return stale, nil
	}
	branches, err := repo.Select(series.All)
	if err != nil {
		return nil, err
	}
	want, err := render(branches, have.services)
	if err != nil {
		return nil, err
	}
	for _, o := range outputs {
		if data, wanted := want[o.path]; wanted && textfile.Clean(have.files[o.path]) != string(data) {
			stale = append(stale, o.path)
		}
	}
	return stale, nil
}

// Generate writes the pipelines of the services: by default those that the repository has, or else all.
// It replaces a file that it did not write only under force.
func Generate(ctx context.Context, repo *series.Repo, services []Service, force bool) (done []series.FileChange, err error) {
	err = repo.Change(ctx, false, func(tx *txn.Tx) error {
		done, err = generate(tx, repo, services, force)
		return err
	})
	return done, err
}

func generate(tx *txn.Tx, repo *series.Repo, services []Service, force bool) ([]series.FileChange, error) {
	for _, s := range services {
		if !slices.Contains(Services, s) {
			return nil, fault.BadInput("--for %q: want %s or %s", s, GitHub, GitLab)
		}
	}
	branches, err := repo.Select(series.All)
	if err != nil {
		return nil, err
	}
	if len(branches) == 0 {
		return nil, fault.BadInput("series/ has no branch to make a job of; start one with `kubequilt branch new`")
	}
	have := survey(repo)
	if len(services) == 0 {
		services = have.services
	}
	if len(services) == 0 {
		services = Services
	}
	want, err := render(branches, services)
	if err != nil {
		return nil, err
	}

	done := []series.FileChange{}
	var changes []txn.Change
	var foreign []string
	for _, o := range outputs {
		path := filepath.Join(repo.Dir, o.path)
		data, wanted := want[o.path]
		old, exists := have.files[o.path]
		action := "changed"
		switch {
		case !wanted && !have.generated[o.path]:
			continue
		case !wanted:
			action = "removed"
		case have.unreadable[o.path] != nil:
			return nil, fault.BadInput("cannot write %s (%w); move what is in its way", o.path, have.unreadable[o.path])
		case !exists:
			action = "added"
		case !have.generated[o.path] && !force:
			foreign = append(foreign, o.path)
		case bytes.Equal(old, data) && (!o.executable || isExecutable(path)):
			continue
		}
		changes = append(changes, txn.Change{Path: o.path, Data: data, Executable: o.executable})
		done = append(done, series.FileChange{Path: o.path, Action: action})
	}
	if len(foreign) > 0 {
		return nil, fault.BadInput("kubequilt did not write %s, so nothing was changed\n"+
			"Move what is yours, replace it with --force, or choose one service with --for", strings.Join(foreign, ", "))
	}
	return done, tx.Commit(changes)
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o100 != 0
}
