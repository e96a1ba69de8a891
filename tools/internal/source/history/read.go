// Package history reads and writes git commits, with go-git. What concerns a
// work tree is left to the git program, which package git drives.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
)

// Commit is a message and the files that change with it. A nil file is deleted.
type Commit struct {
	patch.Header
	ID    string // of one that was read
	Files map[string]*patch.File
}

// open finds the repository that has dir, or that is dir if it is bare.
func open(dir string) (*gogit.Repository, error) {
	if repo, err := gogit.PlainOpen(dir); err == nil {
		if _, err := repo.Head(); err == nil {
			return repo, nil
		}
	}
	return gogit.PlainOpenWithOptions(dir, &gogit.PlainOpenOptions{DetectDotGit: true, EnableDotGitCommonDir: true})
}

// Resolve finds the commit that a revision names, or HEAD for an empty one.
func Resolve(repo *gogit.Repository, revision string) (*object.Commit, error) {
	if strings.Contains(revision, "@{") { // go-git would ignore that part, and so take another commit
		return nil, fmt.Errorf("%q names a commit by its reflog or upstream; give what `git rev-parse` prints for it", revision)
	}
	revision = cmp.Or(revision, "HEAD")
	hash, err := repo.ResolveRevision(plumbing.Revision(revision))
	if err != nil {
		return nil, fmt.Errorf("there is no commit %q: %w", revision, err)
	}
	return repo.CommitObject(*hash)
}

// Log reads the commits after base up to HEAD, oldest first. It refuses merges.
func Log(dir, base string) ([]Commit, error) {
	repo, err := open(dir)
	if err != nil {
		return nil, err
	}
	start, startErr := Resolve(repo, base)
	c, err := Resolve(repo, "HEAD")
	if err := errors.Join(startErr, err); err != nil {
		return nil, err
	}
	var commits []Commit
	for c.Hash != start.Hash {
		if c.NumParents() != 1 {
			subject, _, _ := strings.Cut(c.Message, "\n")
			return nil, fmt.Errorf("commit %.12s (%s) is a merge or a root; a series is a straight line, so run `git rebase %s`", c.Hash, subject, base)
		}
		parent, err := parentTree(c)
		if err != nil {
			return nil, err
		}
		commit, err := read(c, parent)
		if err != nil {
			return nil, fmt.Errorf("commit %.12s: %w", c.Hash, err)
		}
		commits = append(commits, commit)
		if c, err = c.Parent(0); err != nil {
			return nil, err
		}
	}
	slices.Reverse(commits)
	return commits, nil
}

func read(c *object.Commit, parent *object.Tree) (Commit, error) {
	commit := Commit{ID: c.Hash.String(), Files: map[string]*patch.File{}}
	commit.Author, commit.Email, commit.Date = c.Author.Name, c.Author.Email, c.Author.When
	commit.SetMessage(c.Message)
	tree, err := c.Tree()
	if err != nil {
		return commit, err
	}
	changes, err := object.DiffTree(parent, tree)
	if err != nil {
		return commit, err
	}
	for _, change := range changes {
		name := cmp.Or(change.From.Name, change.To.Name)
		if change.From.TreeEntry.Mode == filemode.Submodule || change.To.TreeEntry.Mode == filemode.Submodule {
			return commit, fmt.Errorf("it changes the submodule %s, which a patch cannot hold", name)
		}
		if commit.Files[name], err = FileAt(tree, name); err != nil {
			return commit, err
		}
	}
	return commit, nil
}

// FileAt reads a file of a tree. It returns nil where there is no file.
func FileAt(tree *object.Tree, name string) (*patch.File, error) {
	entry, err := tree.FindEntry(name)
	if errors.Is(err, object.ErrEntryNotFound) || errors.Is(err, object.ErrDirectoryNotFound) || err == nil && !entry.Mode.IsFile() {
		return nil, nil
	}
	var f *object.File
	if err == nil {
		f, err = tree.TreeEntryFile(entry)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s from the repository (is it a partial clone?): %w", name, err)
	}
	if f.Size > patch.MaxSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, patch.MaxSize>>20)
	}
	mode := patch.Regular
	if f.Mode == filemode.Executable || f.Mode == filemode.Symlink {
		mode = patch.Mode(f.Mode)
	}
	text, err := f.Contents()
	return &patch.File{Data: []byte(text), Mode: mode}, err
}

// FilesAt reads the files below some directories as a revision has them. Names
// are relative to dir, which may be below the top of its repository.
func FilesAt(ctx context.Context, dir, revision string, below ...string) (fs.FS, error) {
	id, err := git.Repo{Dir: dir}.Commit(ctx, revision) // git knows more ways to name one
	if err != nil {
		return nil, err
	}
	top, prefix, err := treeAt(dir, id)
	if err != nil {
		return nil, fault.BadInput("reading %s from the git repository in %s: %w", revision, dir, err)
	}
	files := fstest.MapFS{}
	for _, sub := range below {
		tree, err := top.Tree(path.Join(prefix, sub))
		if errors.Is(err, object.ErrDirectoryNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		err = tree.Files().ForEach(func(f *object.File) error {
			text, err := f.Contents()
			file := &fstest.MapFile{Data: []byte(text)}
			if f.Mode == filemode.Symlink {
				file.Mode = fs.ModeSymlink
			}
			files[path.Join(sub, f.Name)] = file
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// treeAt returns the tree of a commit, and the path of dir in it.
func treeAt(dir, id string) (tree *object.Tree, prefix string, err error) {
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, "", err
	}
	repo, err := open(dir)
	if err != nil {
		return nil, "", err
	}
	work, workErr := repo.Worktree()
	commit, err := Resolve(repo, id)
	if err := errors.Join(workErr, err); err != nil {
		return nil, "", err
	}
	if prefix, err = filepath.Rel(work.Filesystem.Root(), dir); err != nil {
		return nil, "", err
	}
	tree, err = commit.Tree()
	return tree, prefix, err
}
