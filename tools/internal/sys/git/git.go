// Package git drives the git program for the work trees that people edit.
package git

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Repo is a git work tree.
type Repo struct {
	Dir string
	// Foreign is a repository that kubequilt did not make. Its configuration can name
	// programs, so git decides by the user's own settings whether to trust it.
	Foreign bool
}

// repositoryVariables would point git at another repository, or change its settings.
var repositoryVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"}

// Run runs git in the work tree. It ignores the user's locale, any repository that the environment names and,
// unless the repository is Foreign, the user's configuration.
func (r Repo) Run(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	env := []string{"LC_ALL=C", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(r.Dir)}
	if !r.Foreign {
		args = append([]string{"-c", "safe.directory=*"}, args...)
		env = append(env, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1")
	}
	return proc.Cmd{
		Args:  append([]string{"git"}, args...),
		Dir:   r.Dir,
		Env:   env,
		Unset: repositoryVariables,
		Stdin: stdin,
	}.Run(ctx)
}

// Text is Run for a command that prints text, with the last line break cut.
func (r Repo) Text(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Init makes an empty repository whose files are checked out byte for byte,
// whatever the user's configuration and upstream's .gitattributes say.
func (r Repo) Init(ctx context.Context, branch string) error {
	if _, err := r.Run(ctx, nil, "init", "--quiet", "--template=", "--initial-branch="+branch); err != nil {
		return err
	}
	for _, setting := range [][2]string{{"core.autocrlf", "false"}, {"merge.conflictStyle", "diff3"}, {"gc.auto", "0"}} {
		if _, err := r.Run(ctx, nil, "config", setting[0], setting[1]); err != nil {
			return err
		}
	}
	info := filepath.Join(r.Dir, ".git", "info")
	if err := os.MkdirAll(info, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(info, "attributes"), []byte("* -text -eol -filter -ident\n"), 0o644)
}

// Unfinished describes work that is in no commit of HEAD yet, or is empty.
func (r Repo) Unfinished(ctx context.Context) (string, error) {
	for _, state := range [][2]string{
		{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase or `git am`"}, {"MERGE_HEAD", "a merge"}, {"CHERRY_PICK_HEAD", "a cherry-pick"},
	} {
		if _, err := os.Stat(filepath.Join(r.Dir, ".git", state[0])); err == nil {
			return state[1] + " in progress", nil
		}
	}
	status, err := r.TextExcluding(ctx, "status", "--porcelain", "--untracked-files=all")
	if err != nil || status == "" {
		return "", err
	}
	return "uncommitted changes:\n" + proc.Tail(status, 20), nil
}

// ChangedSince lists the paths at which the files on disk may differ from a
// commit's, whether they are committed, added or neither.
func (r Repo) ChangedSince(ctx context.Context, commit string) ([]string, error) {
	tracked, err := r.Text(ctx, "diff", "--name-only", "-z", "--no-renames", commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := r.TextExcluding(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	names := strings.FieldsFunc(tracked+untracked, func(c rune) bool { return c == 0 })
	slices.Sort(names)
	return slices.Compact(names), err
}

// Commit is the ID of the commit that a revision names. r.Dir may be below the top of the user's repository.
func (r Repo) Commit(ctx context.Context, revision string) (string, error) {
	args := []string{"git", "rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"}
	id, err := proc.Cmd{Args: args, Dir: r.Dir, Env: []string{"LC_ALL=C"}}.Run(ctx)
	switch code := proc.ExitCode(err); {
	case code == 1:
		return "", fault.BadInput("%q is %w in the git repository in %s", revision, ErrNoCommit, r.Dir)
	case code > 1:
		return "", fault.BadInput("reading %s needs a git repository in %s: %w", revision, r.Dir, err)
	}
	return strings.TrimSpace(string(id)), err
}

// ErrNoCommit means that a repository does not have a revision.
var ErrNoCommit = errors.New("not a commit")
