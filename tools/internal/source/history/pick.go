package history

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// maxPicked is the longest range that Pick reads.
const maxPicked = 200

// Picked holds commits read from a user's repository, which is not needed afterwards.
type Picked struct {
	// Patches are oldest first. Each message names its commit.
	Patches []*patch.Patch
	// IDs are the commits of Patches.
	IDs []string
	// Before has, as they were before the first commit, the files that change,
	// and the Go files of their packages and of those that they import.
	Before map[string]*patch.File
	// Warnings name the empty commits, which are left out.
	Warnings []string
}

// Pick reads a commit, or a range A..B with no merge in it. It skips empty commits.
func Pick(dir, revisions string) (*Picked, error) {
	repo, err := open(dir)
	if err != nil {
		return nil, err
	}
	commits, err := commitsIn(repo, revisions)
	if err != nil {
		return nil, err
	}
	picked := &Picked{}
	var first *object.Tree
	changed := map[string]*patch.File{}
	for _, c := range commits {
		parent, err := parentTree(c)
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = parent
		}
		p, err := patchOf(c, parent, changed)
		if err != nil {
			return nil, fmt.Errorf("commit %.12s: %w", c.Hash, err)
		}
		if len(p.Files) > 0 {
			picked.Patches, picked.IDs = append(picked.Patches, p), append(picked.IDs, c.Hash.String())
		} else {
			picked.Warnings = append(picked.Warnings, fmt.Sprintf("commit %.12s (%s) changes nothing, and is left out", c.Hash, p.Subject))
		}
	}
	if len(picked.Patches) == 0 {
		return nil, errors.New("it holds no change")
	}
	picked.Before, err = surroundings(first, changed)
	return picked, err
}

func commitsIn(repo *gogit.Repository, revisions string) ([]*object.Commit, error) {
	from, to, isRange := strings.Cut(revisions, "..")
	if strings.HasPrefix(to, ".") {
		return nil, errors.New("a range has two dots, as in A..B")
	}
	start, err := Resolve(repo, from)
	if err != nil || !isRange {
		return []*object.Commit{start}, err
	}
	c, err := Resolve(repo, to)
	if err != nil {
		return nil, err
	}
	// As git does, look at A's history only as far back as the commit in question.
	history, reachable, oldest := object.NewCommitIterCTime(start, nil, nil), map[plumbing.Hash]bool{start.Hash: true}, start
	var commits []*object.Commit
	for {
		for !reachable[c.Hash] && oldest != nil && !oldest.Committer.When.Before(c.Committer.When) {
			if oldest, err = history.Next(); err == nil {
				reachable[oldest.Hash] = true
			} else if !errors.Is(err, io.EOF) && !errors.Is(err, plumbing.ErrObjectNotFound) { // a shallow clone just ends
				return nil, err
			}
		}
		if reachable[c.Hash] {
			return commits, nil
		}
		if commits = slices.Insert(commits, 0, c); len(commits) > maxPicked {
			return nil, fmt.Errorf("the range has more than the limit of %d commits", maxPicked)
		}
		if c, err = onlyParent(c); err != nil {
			return nil, err
		}
	}
}

func onlyParent(c *object.Commit) (*object.Commit, error) {
	if c.NumParents() > 1 {
		return nil, fmt.Errorf("commit %.12[1]s is a merge; name the commits that it brings, as %.12[1]s^1..%.12[1]s^2", c.Hash)
	}
	parent, err := c.Parent(0)
	if err != nil {
		return nil, fmt.Errorf("commit %.12s has no parent here (%w); in a shallow clone, run `git fetch --deepen=1`", c.Hash, err)
	}
	return parent, nil
}

func parentTree(c *object.Commit) (*object.Tree, error) {
	parent, err := onlyParent(c)
	if err != nil {
		return nil, err
	}
	return parent.Tree()
}

// patchOf also puts the files that the commit changes into changed.
func patchOf(c *object.Commit, parent *object.Tree, changed map[string]*patch.File) (*patch.Patch, error) {
	commit, err := read(c, parent)
	if err != nil {
		return nil, err
	}
	before, after := patch.NewTree(fstest.MapFS{}), patch.NewTree(fstest.MapFS{})
	for name, f := range commit.Files {
		old, err := FileAt(parent, name)
		if err := errors.Join(patch.CheckPath(name), err); err != nil {
			return nil, err
		}
		before.Set(name, old)
		after.Set(name, f)
		changed[name] = f
	}
	commit.SetMessage(fmt.Sprintf("%s\n\n(cherry picked from commit %s)", strings.TrimSpace(c.Message), c.Hash))
	return patch.Between(commit.Header, before, after)
}

func surroundings(tree *object.Tree, changed map[string]*patch.File) (map[string]*patch.File, error) {
	names, dirs := slices.Collect(maps.Keys(changed)), map[string]bool{}
	for name, f := range changed {
		if path.Ext(name) != ".go" {
			continue
		}
		dirs[path.Dir(name)] = true
		parsed, _ := parser.ParseFile(token.NewFileSet(), name, append([]byte{}, f.Bytes()...), parser.ImportsOnly) // what does not parse has no imports
		for _, imported := range parsed.Imports {
			if inner, ok := strings.CutPrefix(strings.Trim(imported.Path.Value, "\"`"), source.Module+"/"); ok {
				dirs[inner] = true
			}
		}
	}
	for dir := range dirs {
		sub, err := tree.Tree(dir)
		if errors.Is(err, object.ErrDirectoryNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, entry := range sub.Entries {
			if path.Ext(entry.Name) == ".go" {
				names = append(names, path.Join(dir, entry.Name))
			}
		}
	}
	files := map[string]*patch.File{}
	for _, name := range append(names, "go.mod") {
		f, err := FileAt(tree, name)
		if err != nil {
			return nil, err
		}
		if f != nil {
			files[name] = f
		}
	}
	return files, nil
}
