// Package edit turns a series into a git repository with one commit per patch, and back.
package edit

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// FixTrailer names a commit's fix. It exists in the work tree only.
const FixTrailer = "Kubequilt-Fix"

const (
	gitBranch = "series"
	baseTag   = "base"
)

// WorkTree is where a branch is edited.
func WorkTree(repo *series.Repo, branch string) git.Repo {
	return git.Repo{Dir: filepath.Join(repo.Dir, workTreeName(branch))}
}

func workTreeName(branch string) string { return txn.StateDir + "/edit/" + branch }

// Open makes the branch's work tree, or keeps one that shows the same series.
// It replaces one that holds unsaved work only if told to discard it.
func Open(ctx context.Context, tx *txn.Tx, repo *series.Repo, release *repo.Release, discard bool) (git.Repo, error) {
	tree := WorkTree(repo, release.Name)
	if _, err := os.Stat(tree.Dir); err == nil && !discard {
		if current, err := showsSeries(ctx, tree, release.Branch); err != nil || current {
			return tree, err
		}
		if unsaved, err := unsavedWork(ctx, tree); err != nil {
			return tree, err
		} else if unsaved != "" {
			return tree, fault.BadInput("the series of %s has changed, and %s has %s\n%s", release.Name, tree.Dir, unsaved, carryOver(tree, release.Name))
		}
	}
	if _, err := release.Patched(); err != nil { // refuses now what save would refuse later
		return tree, err
	}
	return tree, tx.ReplaceDir(workTreeName(release.Name), func(dir string) error {
		staged := git.Repo{Dir: dir}
		if err := Checkout(ctx, staged, release); err != nil {
			return err
		}
		head, err := staged.Text(ctx, "rev-parse", "HEAD")
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, markFile), mark{release.Branch.Digest(), head}.bytes(), 0o644)
	})
}

// Checkout makes an empty directory a buildable git repository, with the base,
// tagged "base", and one commit per patch. It has the modules that the series changes, and those of the paths in also.
func Checkout(ctx context.Context, tree git.Repo, release *repo.Release, also ...string) error {
	commits, err := commitsOf(release, also)
	if err != nil {
		return err
	}
	if err := tree.Init(ctx, gitBranch); err != nil {
		return err
	}
	if err := history.Create(tree.Dir, gitBranch, commits); err != nil {
		return err
	}
	root, err := tree.Text(ctx, "rev-list", "--max-parents=0", "HEAD")
	if err != nil {
		return err
	}
	_, err = tree.Run(ctx, nil, "tag", baseTag, root)
	return err
}

func carryOver(tree git.Repo, branch string) string {
	return "Move that directory away (mv " + proc.Quote(tree.Dir) + " ...), run `kubequilt edit " + branch +
		"`, and bring your commits over with `git fetch` and `git cherry-pick`; or drop them with `kubequilt edit " + branch + " --discard`"
}

// PatchPath is the name that a file of a work tree has in a patch.
func PatchPath(name string) (string, error) {
	if repo.FromLock(name) {
		return "", fmt.Errorf("it changes %s, which in a work tree stands for the branch's kubelet.mod; change the version there, or import a patch to upstream's go.mod", name)
	}
	return repo.PatchPath(name), patch.CheckPath(name)
}

func commitsOf(release *repo.Release, also []string) ([]history.Commit, error) {
	patched, err := release.Patched()
	if err != nil {
		return nil, err
	}
	for _, name := range also {
		if _, inModule := source.ImportPath(name); inModule {
			f, err := patched.Read(name)
			if patched.Set(name, f); err != nil {
				return nil, err
			}
		}
	}
	tree := release.Stock()
	buildable, err := release.Editable(patched)
	if err != nil {
		return nil, err
	}
	names, err := buildable.List(".")
	if err != nil {
		return nil, err
	}
	base, err := commitOf(patch.Header{Author: "kubequilt", Date: release.Released, Subject: "Kubernetes " + release.Base + ", with the locked dependencies"}, buildable, names)
	if err != nil {
		return nil, err
	}
	commits := []history.Commit{base}
	for _, e := range release.Entries {
		before := tree.Clone()
		if err := release.Push(tree, e); err != nil {
			return nil, err
		}
		changed, err := before.Differences(tree)
		if err != nil {
			return nil, err
		}
		header := headerOf(e)
		header.AddTrailer(FixTrailer, e.Fix)
		c, err := commitOf(header, tree, slices.DeleteFunc(changed, repo.FromLock))
		if err != nil {
			return nil, err
		}
		commits = append(commits, c)
	}
	return commits, nil
}

func commitOf(header patch.Header, tree *patch.Tree, names []string) (history.Commit, error) {
	c := history.Commit{Header: withIdentity(header), Files: map[string]*patch.File{}}
	for _, name := range names {
		var err error
		if c.Files[repo.TreePath(name)], err = tree.Read(name); err != nil {
			return c, err
		}
	}
	return c, nil
}

// headerOf fills in what git needs and a bare diff lacks.
func headerOf(e *series.Entry) patch.Header {
	h := withIdentity(e.Patch.Header)
	h.Subject = cmp.Or(h.Subject, e.Fix)
	return h
}

func withIdentity(h patch.Header) patch.Header {
	h.Author = cmp.Or(h.Author, h.Email, "unknown")
	if h.Date.Unix() < 0 {
		h.Date = time.Unix(0, 0).UTC()
	}
	return h
}
