package pipeline

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// Impact is the branches that a change touches.
type Impact struct {
	Since    string   `json:"since"`
	Branches []string `json:"branches"`
	// Reasons has, for each of them, the first cause that was found.
	Reasons map[string]string `json:"reasons"`
	// Unknown is set if Since is not a commit in this repository. Every branch then counts as affected.
	Unknown bool `json:"unknown"`
	// Partial lists the fixes that changed on only some of the branches that carry them.
	Partial []PartialChange `json:"partial"`
	// NotCompared says why Partial could not be worked out, if it could not.
	NotCompared string `json:"notCompared,omitempty"`
}

// Affected compares the files on disk with those of a commit.
func Affected(ctx context.Context, repo *series.Repo, since string) (*Impact, error) {
	if repo.Dir == "" {
		return nil, fault.BadInput("there is no series/ directory here or above; run this in a checkout, or name one with -C")
	}
	if strings.HasPrefix(since, "-") {
		return nil, fault.BadInput("--since %q is not a revision", since)
	}
	names, err := repo.Names()
	if err != nil {
		return nil, err
	}
	changed, known, err := changedFiles(ctx, repo.Dir, since)
	if err != nil {
		return nil, err
	}
	impact := &Impact{Since: since, Branches: []string{}, Reasons: map[string]string{}, Unknown: !known, Partial: []PartialChange{}}
	for _, name := range names {
		reason := fmt.Sprintf("%q is not a commit in this repository", since)
		if known {
			listed, err := listedPatches(repo, name)
			if err != nil {
				return nil, err
			}
			i := slices.IndexFunc(changed, func(file string) bool { return listed[file] || touches(file, name) })
			if i < 0 {
				continue
			}
			reason = changed[i] + " changed"
		}
		impact.Branches, impact.Reasons[name] = append(impact.Branches, name), reason
	}
	if slices.ContainsFunc(changed, func(file string) bool { return strings.HasPrefix(file, "patches/") }) {
		before, err := history.FilesAt(ctx, repo.Dir, since, "series", "patches")
		if err != nil {
			impact.NotCompared = err.Error() // the jobs must run all the same
		} else {
			impact.Partial = partialChanges(before, repo.FS, names)
		}
	}
	return impact, nil
}

// touches reports whether a file that the branch's series does not list affects the branch. A file of an unknown
// kind affects every branch: a needless run costs less than a missed one.
func touches(file, branch string) bool {
	top, rest, _ := strings.Cut(file, "/")
	switch {
	case top == "docs", top == "patches", path.Ext(file) == ".md":
		return false
	case top == "series":
		return strings.HasPrefix(rest, branch+"/")
	}
	return !slices.Contains([]string{"LICENSE", "NOTICE", "README", ".gitignore"}, file)
}

// listedPatches reads only the series file, so that a patch that was deleted still counts.
func listedPatches(repo *series.Repo, branch string) (map[string]bool, error) {
	list := series.Path(branch, "series")
	data, err := textfile.Read(repo.FS, list, series.MaxListSize)
	if err != nil {
		return nil, fault.BadInput("%w", err)
	}
	lines, _, err := series.ParseList(data)
	if err != nil {
		return nil, fault.BadInput("%s: %w", list, err)
	}
	root, err := filepath.EvalSymlinks(repo.Dir)
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for _, line := range lines {
		file := path.Join("patches", line.Path)
		listed[file] = true
		if target, err := filepath.EvalSymlinks(filepath.Join(root, file)); err == nil {
			listed[strings.TrimPrefix(target, root+"/")] = true
		}
	}
	return listed, nil
}

// changedFiles gives paths relative to dir, which may be below the top of its git repository.
func changedFiles(ctx context.Context, dir, since string) (files []string, known bool, err error) {
	commit, err := git.Repo{Dir: dir}.Commit(ctx, since)
	if errors.Is(err, git.ErrNoCommit) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	run := func(args ...string) (string, error) {
		out, err := proc.Cmd{Args: append([]string{"git"}, args...), Dir: dir, Env: []string{"LC_ALL=C"}}.Run(ctx)
		return string(out), err
	}
	// Without renames, a file that moved is listed under both names.
	tracked, err := run("diff", "--name-only", "--no-renames", "--relative", "-z", commit, "--")
	if err != nil {
		return nil, false, err
	}
	// Elsewhere, a file that git does not know is an output or a cache.
	untracked, err := run("ls-files", "--others", "--exclude-standard", "-z", "--", "series", "patches", "e2e_node", "tools", "ci")
	return strings.FieldsFunc(tracked+untracked, func(r rune) bool { return r == 0 }), true, err
}
