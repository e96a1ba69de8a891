package edit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
)

// markFile, in a work tree, holds its mark. It is a plain file, so that save
// can change it in the same transaction as the series.
const markFile = ".git/kubequilt-saved"

// mark is the series' digest and the work tree's commit at the last edit or save.
type mark struct{ digest, commit string }

func (m mark) bytes() []byte { return []byte(m.digest + " " + m.commit + "\n") }

func readMark(ctx context.Context, tree git.Repo) (mark, error) {
	data, err := os.ReadFile(filepath.Join(tree.Dir, markFile))
	if errors.Is(err, fs.ErrNotExist) { // earlier releases kept the mark in git
		digest, err := tree.Text(ctx, "config", "--local", "kubequilt.series")
		return mark{digest, "refs/kubequilt/saved"}, err
	}
	digest, commit, _ := strings.Cut(strings.TrimSpace(string(data)), " ")
	return mark{digest, commit}, err
}

func showsSeries(ctx context.Context, tree git.Repo, branch *series.Branch) (bool, error) {
	m, err := readMark(ctx, tree)
	return m.digest == branch.Digest(), err
}

// unsavedWork describes what replacing the work tree would lose, or is empty.
func unsavedWork(ctx context.Context, tree git.Repo) (string, error) {
	if unfinished, err := tree.Unfinished(ctx); err != nil || unfinished != "" {
		return unfinished, err
	}
	m, err := readMark(ctx, tree)
	if err != nil {
		return "", err
	}
	// --all finds other branches and the stash too.
	commits, err := tree.Text(ctx, "log", "--oneline", "--ignore-missing", "--exclude=refs/kubequilt/*", "--all", "HEAD", "--not", "--end-of-options", m.commit)
	if err != nil || commits == "" {
		return "", err
	}
	return "unsaved commits:\n" + commits, nil
}
