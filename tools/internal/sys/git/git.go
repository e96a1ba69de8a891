// Package git drives the git program for the work trees that people edit.
package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Repo is a git work tree.
type Repo struct {
	Dir string
	// Foreign is a repository that kubequilt did not make. Its configuration can name
	// programs, so git decides by the user's own settings whether to trust it.
	Foreign bool
}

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
		Unset: []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"},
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

// Commit is a message and the files that change with it. A nil file is deleted.
type Commit struct {
	patch.Header
	ID    string
	Files map[string]*patch.File
}

// Import writes commits as the history of a new branch, and checks it out.
func (r Repo) Import(ctx context.Context, branch string, commits []Commit) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(writeStream(writer, branch, commits)) }()
	// Packing 100 MB of source tightly would take longer than all the rest.
	if _, err := r.Run(ctx, reader, "-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0", "--done"); err != nil {
		return err
	}
	_, err := r.Run(ctx, nil, "reset", "--quiet", "--hard")
	return err
}

func writeStream(out io.Writer, branch string, commits []Commit) error {
	w := bufio.NewWriter(out) // keeps its first error for Flush
	identity := strings.NewReplacer("<", "", ">", "", "\n", " ")
	for _, c := range commits {
		who := fmt.Sprintf("%s <%s> %d %s", identity.Replace(c.Author), identity.Replace(c.Email), c.Date.Unix(), c.Date.Format("-0700"))
		fmt.Fprintf(w, "commit refs/heads/%s\nauthor %s\ncommitter %s\ndata %d\n%s\n", branch, who, who, len(c.Message()), c.Message())
		for name, f := range c.Files { // first, so that a directory can take a file's place
			if f == nil {
				fmt.Fprintf(w, "D %s\n", quotePath(name))
			}
		}
		for name, f := range c.Files {
			if f != nil {
				fmt.Fprintf(w, "M %o inline %s\ndata %d\n%s\n", f.Mode, quotePath(name), len(f.Data), f.Data)
			}
		}
	}
	fmt.Fprintln(w, "done")
	return w.Flush()
}

func quotePath(name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) + `"`
}

// Log reads the commits after base up to HEAD, oldest first. It refuses merges.
func (r Repo) Log(ctx context.Context, base string) ([]Commit, error) {
	out, err := r.Text(ctx, "log", "--reverse", "-z", "--no-show-signature", "--format=%H%n%P%n%an%n%ae%n%aI%n%B", base+"..HEAD")
	if err != nil || out == "" {
		return nil, err
	}
	var commits []Commit
	for record := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		fields := strings.SplitN(record, "\n", 6)
		if len(fields) != 6 {
			return nil, fmt.Errorf("unexpected output of git log: %q", record)
		}
		c := Commit{ID: fields[0], Header: patch.Header{Author: fields[2], Email: fields[3]}}
		c.SetMessage(fields[5])
		if len(strings.Fields(fields[1])) != 1 {
			return nil, fmt.Errorf("commit %.12s (%s) is a merge or a root; a series is a straight line, so run `git rebase %s`", c.ID, c.Subject, base)
		}
		if c.Date, err = time.Parse(time.RFC3339, fields[4]); err != nil {
			return nil, err
		}
		if c.Files, err = r.changedFiles(ctx, c.ID); err != nil {
			return nil, err
		}
		commits = append(commits, c)
	}
	return commits, nil
}

func (r Repo) changedFiles(ctx context.Context, commit string) (map[string]*patch.File, error) {
	out, err := r.Text(ctx, "diff-tree", "-r", "-z", "--no-renames", "--no-commit-id", commit)
	if err != nil {
		return nil, err
	}
	files := map[string]*patch.File{}
	var wanted []*patch.File
	var ids strings.Builder
	for fields := strings.Split(out, "\x00"); len(fields) >= 2; fields = fields[2:] {
		meta, name := strings.Fields(fields[0]), fields[1] // :OLDMODE NEWMODE OLDID NEWID STATUS
		mode, err := strconv.ParseUint(meta[1], 8, 32)
		if err != nil {
			return nil, err
		}
		switch f := (&patch.File{Mode: patch.Mode(mode)}); f.Mode {
		case 0:
			files[name] = nil
		case patch.Regular, patch.Executable, patch.Symlink:
			files[name], wanted = f, append(wanted, f)
			ids.WriteString(meta[3] + "\n")
		default:
			return nil, fmt.Errorf("commit %.12s adds the submodule %s, which a patch cannot hold", commit, name)
		}
	}
	blobs, err := r.Run(ctx, strings.NewReader(ids.String()), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for _, f := range wanted {
		header, rest, _ := bytes.Cut(blobs, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil {
			return nil, fmt.Errorf("unexpected output of git cat-file: %q", header)
		}
		f.Data, blobs = rest[:size:size], rest[size+1:]
	}
	return files, nil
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
