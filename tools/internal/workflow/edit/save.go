package edit

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
)

// Save writes the commits of a branch's work tree as its series. With
// updateAll, a changed patch replaces the file on every branch that shares it.
func Save(ctx context.Context, repo *series.Repo, store *source.Store, name string, updateAll bool) (changes []series.FileChange, err error) {
	err = repo.Change(ctx, false, func(tx *txn.Tx) error {
		changes, err = save(ctx, tx, repo, store, name, updateAll)
		return err
	})
	return changes, err
}

func save(ctx context.Context, tx *txn.Tx, repo *series.Repo, store *source.Store, name string, updateAll bool) ([]series.FileChange, error) {
	draft, err := repo.Draft()
	if err != nil {
		return nil, err
	}
	branch, err := draft.Branch(name)
	if err != nil {
		return nil, err
	}
	tree := WorkTree(repo, name)
	commits, err := readCommits(ctx, tree, branch)
	if err != nil {
		return nil, err
	}
	base, err := store.Pinned(ctx, branch.Base, branch.Hash)
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(commits, draft, branch, patch.NewTree(base))
	if err != nil {
		return nil, err
	}
	if updateAll {
		if err := updateSharers(ctx, draft, store, branch, entries); err != nil {
			return nil, err
		}
	}
	draft.SetSeries(branch, entries)
	saved := mark{branch.Digest(), "refs/tags/" + baseTag}
	if len(commits) > 0 {
		saved.commit = commits[len(commits)-1].ID
	}
	changes := draft.Changes()
	return changes, tx.Commit(append(series.Writes(changes), txn.Change{Path: workTreeName(name) + "/" + markFile, Data: saved.bytes()}))
}

func readCommits(ctx context.Context, tree git.Repo, branch *series.Branch) ([]history.Commit, error) {
	if _, err := os.Stat(tree.Dir); err != nil {
		return nil, fault.BadInput("branch %s is not being edited; run `kubequilt edit %s` first", branch.Name, branch.Name)
	}
	if unfinished, err := tree.Unfinished(ctx); err != nil {
		return nil, err
	} else if unfinished != "" {
		return nil, fault.BadInput("nothing saved: %s has %s\nCommit or undo that work, then run `kubequilt save %s` again", tree.Dir, unfinished, branch.Name)
	}
	if current, err := showsSeries(ctx, tree, branch); err != nil {
		return nil, err
	} else if !current {
		return nil, fault.BadInput("nothing saved: the patches of %s have changed since `kubequilt edit`, and saving would undo that\n%s", branch.Name, carryOver(tree, branch.Name))
	}
	commits, err := history.Log(tree.Dir, baseTag)
	if err != nil {
		return nil, fault.BadInput("nothing saved: %w", err)
	}
	return commits, nil
}

func entriesOf(commits []history.Commit, draft *series.Draft, branch *series.Branch, tree *patch.Tree) ([]*series.Entry, error) {
	var entries []*series.Entry
	for _, c := range commits {
		e, err := entryOf(c, draft, branch, tree)
		if err == nil && slices.ContainsFunc(entries, func(earlier *series.Entry) bool { return earlier.Fix == e.Fix }) {
			err = fmt.Errorf("an earlier commit is the fix %s too; squash them, or give this one another `%s:` trailer", e.Fix, FixTrailer)
		}
		if err != nil {
			return nil, fault.BadInput("nothing saved: commit %.12s (%s): %w", c.ID, c.Subject, err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// entryOf advances tree by one commit, and returns the patch that does the same.
func entryOf(c history.Commit, draft *series.Draft, branch *series.Branch, tree *patch.Tree) (*series.Entry, error) {
	for _, prefix := range []string{"fixup! ", "squash! ", "amend! "} {
		if strings.HasPrefix(c.Subject, prefix) {
			return nil, fmt.Errorf("it is waiting to be squashed; run `git rebase -i --autosquash %s`", baseTag)
		}
	}
	fix := fixOf(c, branch)
	if err := series.CheckFixName(fix); err != nil {
		return nil, err
	}
	c.RemoveTrailers(FixTrailer)
	before := tree.Clone()
	old, rewritten := branch.Entry(fix), patch.Patch{}
	if old != nil { // a work tree does not show its changes to go.mod and the like, so they stay
		rewritten = *old.Patch
		hidden := slices.DeleteFunc(slices.Clone(old.Patch.Files), func(f *gitdiff.File) bool { return !repo.FromLock(cmp.Or(f.NewName, f.OldName)) })
		if err := tree.Apply(&patch.Patch{Files: hidden}); err != nil {
			return nil, err
		}
	}
	for onDisk, f := range c.Files {
		name, err := PatchPath(onDisk)
		if err != nil {
			return nil, err
		}
		tree.Set(name, f)
	}

	if old != nil && old.Patch.Turns(before, tree) {
		if sameHeader(headerOf(old), c.Header) {
			return old, nil
		}
		return series.NewEntry(fix, &patch.Patch{Header: c.Header, Files: old.Patch.Files}), nil
	}
	if twin := draft.Twin(fix, c.Header, before, tree); twin != nil {
		return twin, nil
	}
	rewritten.Header = c.Header
	p, err := rewritten.Rewrite(before, tree)
	if err != nil {
		return nil, err
	}
	if len(p.Files) == 0 {
		return nil, fmt.Errorf("it changes nothing; drop it with `git rebase -i %s`", baseTag)
	}
	return series.NewEntry(fix, p), before.Apply(p) // refuses what no series may hold, such as a link out of the tree
}

// fixOf names a commit's fix. It tries the trailer, then the existing patch with the same subject or author date
// (both survive an amend), and then makes a name from the subject.
func fixOf(c history.Commit, branch *series.Branch) string {
	if names := c.Values(FixTrailer); len(names) > 0 {
		return names[0]
	}
	for _, e := range branch.Entries {
		if e.Patch.Subject == c.Subject {
			return e.Fix
		}
	}
	for _, e := range branch.Entries {
		if e.Patch.Date.Equal(c.Date) && slices.ContainsFunc(e.Patch.Paths(), func(name string) bool { return c.Files[name] != nil }) {
			return e.Fix
		}
	}
	return series.Slug(c.Subject)
}

func sameHeader(a, b patch.Header) bool { return a.Format() == b.Format() }

func updateSharers(ctx context.Context, draft *series.Draft, store *source.Store, branch *series.Branch, entries []*series.Entry) error {
	var updated []*series.Branch
	for _, e := range entries {
		old := branch.Entry(e.Fix)
		if old == nil || old == e {
			continue
		}
		e.Path = old.Path
		for _, other := range draft.Sharers(branch, old.Path) {
			shared := other.Entry(e.Fix)
			shared.Raw, shared.Patch, shared.Strip = e.Raw, e.Patch, e.Strip
			updated = append(updated, other)
		}
	}
	for _, other := range updated {
		base, err := store.Pinned(ctx, other.Base, other.Hash)
		if err != nil {
			return err
		}
		if _, err := other.Apply(base, other.Entries); err != nil {
			return fmt.Errorf("nothing saved: the change does not fit every branch that shares the patch; without --all, %s gets a file of its own\n%w", branch.Name, err)
		}
	}
	return nil
}
