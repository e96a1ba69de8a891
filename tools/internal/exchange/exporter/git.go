package exporter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// These references tell the next export what it may replace.
const (
	rootRef      plumbing.ReferenceName = "refs/kubequilt/root" // in a repository that an export made
	exportedRefs plumbing.ReferenceName = "refs/kubequilt/exported/"
)

// GitOptions says where the commits go.
type GitOptions struct {
	Branch string // kubequilt/MINOR if empty
	Onto   string // if empty, the base's tag or else HEAD
	Force  bool   // move a branch that is not as an export left it
}

// Git writes a commit for each patch: on a branch of the repository at dir,
// or into a new one whose root commit is the base.
func (s *Series) Git(ctx context.Context, dir string, o GitOptions) (*Result, error) {
	r := s.result()
	r.GitBranch = cmp.Or(o.Branch, "kubequilt/"+s.branch.Name)
	branch := plumbing.NewBranchReferenceName(r.GitBranch)
	if branch.Validate() != nil || r.GitBranch == "HEAD" {
		return nil, fault.BadInput("--branch %q is not a name that git allows", r.GitBranch)
	}
	repo, err := gogit.PlainOpenWithOptions(dir, &gogit.PlainOpenOptions{EnableDotGitCommonDir: true})
	switch {
	case err == nil:
		return r, s.addBranch(ctx, dir, repo, o, r)
	case !errors.Is(err, gogit.ErrRepositoryNotExists):
		return nil, fault.BadInput("cannot open %s as a git repository: %w", dir, err)
	case o.Onto != "":
		return nil, fault.BadInput("--onto needs a git repository, and %s is not the top of one", dir)
	}
	return r, safefile.NewDir(dir, func(dir string) error { return errors.Join(s.newRepository(dir, branch, r), ctx.Err()) })
}

func storeOf(repo *gogit.Repository) *filesystem.Storage {
	return repo.Storer.(*filesystem.Storage) // as for every repository on disk
}

func (s *Series) newRepository(dir string, branch plumbing.ReferenceName, r *Result) error {
	repo, err := gogit.PlainInitWithOptions(dir, &gogit.PlainInitOptions{InitOptions: gogit.InitOptions{DefaultBranch: branch}})
	if err != nil {
		return err
	}
	h, err := s.commitOnBase(repo, r)
	if err != nil {
		return err
	}
	return errors.Join(h.Checkout(dir, r.GitBranch), s.record(storeOf(repo), h, true, r))
}

// record notes the export in the repository and in r. A root written here gets the base's tag, unless the user has made one.
func (s *Series) record(store *filesystem.Storage, h *written, ownRoot bool, r *Result) error {
	r.Onto, r.Commit = h.onto.String(), h.Tip.String()
	set := func(name plumbing.ReferenceName, hash plumbing.Hash) error {
		return store.SetReference(plumbing.NewHashReference(name, hash))
	}
	err := set(exportedRefs+plumbing.ReferenceName(r.GitBranch), h.Tip)
	if !ownRoot {
		return err
	}
	tag := plumbing.NewTagReferenceName(s.branch.Base)
	if tagged := target(store, tag); tagged.IsZero() || tagged == target(store, rootRef) {
		err = errors.Join(err, set(tag, h.onto))
	}
	return errors.Join(err, set(rootRef, h.onto))
}

// target is the zero hash for a reference that is absent.
func target(store *filesystem.Storage, name plumbing.ReferenceName) plumbing.Hash {
	ref, err := store.Reference(name)
	if err != nil {
		return plumbing.ZeroHash
	}
	return ref.Hash()
}

func (s *Series) addBranch(ctx context.Context, dir string, repo *gogit.Repository, o GitOptions, r *Result) error {
	store, branch := storeOf(repo), plumbing.NewBranchReferenceName(r.GitBranch)
	if err := checkRoomFor(store, branch); err != nil {
		return fault.BadInput("%s: %w", dir, err)
	}
	// A repository that an export made gets a new root commit, because the base, or the module files that the series needs, may have changed.
	ownRoot := o.Onto == "" && !target(store, rootRef).IsZero()
	var h *written
	var err error
	if ownRoot {
		h, err = s.commitOnBase(repo, r)
	} else {
		var onto *object.Commit
		if onto, o.Onto, err = s.resolve(repo, o.Onto); err != nil {
			return fault.BadInput("%s has no commit %s (%w); name one with --onto, or name a new directory with --out", dir, o.Onto, err)
		}
		h, err = s.commitOnto(repo, onto, o.Onto)
	}
	if err != nil {
		return err
	}
	old := target(store, branch)
	if !old.IsZero() && old != h.Tip && old != target(store, exportedRefs+plumbing.ReferenceName(r.GitBranch)) && !o.Force {
		return fault.BadInput("%s has a branch %s that no export wrote, or that was changed since; name another with --branch, or move it with --force", dir, r.GitBranch)
	}
	head, err := store.Reference(plumbing.HEAD)
	if err != nil {
		return err
	}
	_, workTreeErr := repo.Worktree()
	checkedOut := workTreeErr == nil && head.Target() == branch
	if old.IsZero() && checkedOut {
		return fault.BadInput("%s is on the branch %s, which has no commit yet; name another with --branch", dir, r.GitBranch)
	}
	if err := errors.Join(h.Flush(), ctx.Err()); err != nil {
		return err
	}
	switch {
	case old.IsZero():
		err = store.SetReference(plumbing.NewHashReference(branch, h.Tip))
	case old != h.Tip:
		err = moveBranch(ctx, git.Repo{Dir: dir, Foreign: true}, r.GitBranch, h.Tip, checkedOut)
	}
	if err != nil {
		return err
	}
	return s.record(store, h, ownRoot, r)
}

// checkRoomFor refuses a branch a/b beside a branch a, which git cannot hold.
func checkRoomFor(store *filesystem.Storage, branch plumbing.ReferenceName) error {
	refs, err := store.IterReferences()
	if err != nil {
		return err
	}
	return refs.ForEach(func(ref *plumbing.Reference) error {
		if a, b := ref.Name().String(), branch.String(); strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/") {
			return fmt.Errorf("git allows no branch %s beside %s; name another with --branch", branch.Short(), ref.Name().Short())
		}
		return nil
	})
}

// resolve also returns the revision that it chose, if rev is empty.
func (s *Series) resolve(repo *gogit.Repository, rev string) (*object.Commit, string, error) {
	if rev == "" {
		rev = "HEAD"
		if _, err := repo.Tag(s.branch.Base); err == nil {
			rev = s.branch.Base
		}
	}
	commit, err := history.Resolve(repo, rev)
	return commit, rev, err
}

// moveBranch runs the git program, which keeps a reflog, knows about other work trees, and refuses to overwrite
// uncommitted changes.
func moveBranch(ctx context.Context, repo git.Repo, branch string, to plumbing.Hash, checkedOut bool) error {
	args := []string{"branch", "--force", branch, to.String()}
	if checkedOut {
		args = []string{"checkout", "--quiet", "--no-overwrite-ignore", "-B", branch, to.String()}
	}
	_, err := repo.Run(ctx, nil, append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)
	if err != nil {
		return fmt.Errorf("cannot move the branch %s; name another with --branch: %w", branch, err)
	}
	return nil
}
