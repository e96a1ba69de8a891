// Package series reads and writes fixes, branches and their files.
package series

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// All stands for every branch.
const All = "all"

// MaxListSize is the largest series file, branch.yaml or lock file that is read.
const MaxListSize = 4 << 20

var (
	branchName = regexp.MustCompile(`^1\.(0|[1-9]\d{0,3})$`)
	fixName    = regexp.MustCompile(`^[A-Za-z0-9][\w.+-]*$`)
)

// Repo is a directory with patches/ and series/.
type Repo struct {
	FS fs.FS
	// Dir is empty for the embedded series, which cannot be changed.
	Dir string
	// Writer is the command on whose behalf Change locks the repository.
	Writer txn.Writer
}

// Find looks for series/ in dir and above it, and falls back on embedded.
// It tidies up after a killed command, which may have been the init that made series/.
func Find(start string, embedded fs.FS) *Repo {
	for dir := start; ; dir = filepath.Dir(dir) {
		if dir == start || isRoot(dir) {
			_ = txn.Tidy(dir) // a reader may lack the right to, and Select fails if that matters
		}
		if isRoot(dir) {
			return &Repo{FS: os.DirFS(dir), Dir: dir}
		}
		if filepath.Dir(dir) == dir {
			return &Repo{FS: embedded}
		}
	}
}

// isRoot distinguishes a repository from a directory that merely has a Go package named series.
func isRoot(dir string) bool {
	entries, err := os.ReadDir(filepath.Join(dir, "series"))
	return err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), ".go") })
}

// Writable returns an error for the embedded series, which cannot be changed.
func (r *Repo) Writable() error {
	if r.Dir == "" {
		return fault.BadInput("there is no series/ directory here or above, and the built-in series cannot be changed; run this in a checkout, name one with -C, or start one with `kubequilt init`")
	}
	return nil
}

// Change calls change with the sole right to write the repository. What it
// writes must rest on what it reads from then on, not on anything read before.
func (r *Repo) Change(ctx context.Context, dryRun bool, change func(*txn.Tx) error) error {
	if err := r.Writable(); err != nil {
		return err
	}
	return r.Writer.Run(ctx, r.Dir, dryRun, change)
}

// view calls read while no change is half done.
func (r *Repo) view(read func() error) error {
	if r.Dir == "" {
		return read()
	}
	return txn.View(r.Dir, read)
}

// Minor is 27 for the branch "1.27", and -1 for anything that is not a branch name.
func Minor(branch string) int {
	if !branchName.MatchString(branch) {
		return -1
	}
	minor, _ := strconv.Atoi(branch[len("1."):]) // matched above
	return minor
}

// BranchOf is "1.27" for the version v1.27.3.
func BranchOf(version string) string {
	parts := strings.SplitN(strings.TrimPrefix(version, "v"), ".", 3)
	return strings.Join(parts[:min(2, len(parts))], ".")
}

// CheckFixName refuses a name that is not safe as a directory and in a series file.
func CheckFixName(name string) error {
	if !fixName.MatchString(name) {
		return fault.BadInput("%q cannot name a fix: use letters, digits and - _ . +, starting with a letter or digit", name)
	}
	return nil
}

// Slug makes a fix's name from a subject.
func Slug(subject string) string {
	const maxLength = 52 // as git format-patch
	words := strings.FieldsFunc(strings.ToLower(subject), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	return cmp.Or(strings.TrimRight(slug[:min(len(slug), maxLength)], "-"), "change")
}

// Names lists the branches, oldest first.
func (r *Repo) Names() ([]string, error) {
	names, err := r.subdirectories("series")
	names = slices.DeleteFunc(names, func(name string) bool { return Minor(name) < 0 })
	slices.SortFunc(names, func(a, b string) int { return Minor(a) - Minor(b) })
	return names, err
}

// Fixes lists the directories of patches/, sorted.
func (r *Repo) Fixes() ([]string, error) { return r.subdirectories("patches") }

func (r *Repo) subdirectories(dir string) ([]string, error) {
	entries, err := fs.ReadDir(r.FS, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Summary is the first paragraph of a fix's README, or "" if it has none.
func (r *Repo) Summary(fix string) string {
	data, err := textfile.Read(r.FS, "patches/"+fix+"/README.md", MaxListSize)
	if err != nil {
		return ""
	}
	for paragraph := range strings.SplitSeq(textfile.Clean(data), "\n\n") {
		if text := strings.Join(strings.Fields(paragraph), " "); text != "" && text[0] != '#' {
			return text
		}
	}
	return ""
}

// Resolve expands a branch's name, or All, into names of branches that exist.
func (r *Repo) Resolve(name string) ([]string, error) {
	known, err := r.Names()
	switch {
	case err != nil || name == All:
		return known, err
	case slices.Contains(known, name):
		return []string{name}, nil
	}
	return nil, fault.BadInput("unknown branch %q; the known ones are: %s", name, cmp.Or(strings.Join(known, ", "), "none"))
}

// Select loads one branch, or every branch for All.
func (r *Repo) Select(name string) (branches []*Branch, err error) {
	err = r.view(func() error {
		branches, err = r.loadAll(name)
		return err
	})
	return branches, err
}

func (r *Repo) loadAll(name string) ([]*Branch, error) {
	names, err := r.Resolve(name)
	if err != nil {
		return nil, err
	}
	branches := make([]*Branch, len(names))
	for i, name := range names {
		if branches[i], err = r.load(name); err != nil {
			return nil, err
		}
	}
	return branches, nil
}

// Branch loads one branch.
func (r *Repo) Branch(name string) (*Branch, error) {
	if name == All {
		return nil, fault.BadInput("this command takes one branch, not %q", All)
	}
	branches, err := r.Select(name)
	if err != nil {
		return nil, err
	}
	return branches[0], nil
}

func (r *Repo) read(name string, limit int64) ([]byte, error) {
	data, err := textfile.Read(r.FS, name, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.BadInput("%s: %w", name, fs.ErrNotExist)
	}
	if err != nil {
		return nil, fault.BadInput("%w", err)
	}
	return data, nil
}
