package git

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Search selects commits of a history. Merges are never selected.
type Search struct {
	// Before is the ID of the commit whose ancestors are searched.
	Before string
	// NotIn is a tag whose history is left out, if the repository has it.
	NotIn string
	// Paths are files or directories, from the top of the repository.
	Paths []string
	// Words, if there are any, select the commits that change how often one of them occurs.
	Words []string
	Limit int
}

// Earlier lists the IDs of the commits that a search selects, newest first. r.Dir may be below the top of the user's repository.
func (r Repo) Earlier(ctx context.Context, s Search) ([]string, error) {
	args := []string{"git", "log", "--no-merges", "--no-follow", "--no-show-signature", "--no-textconv", "--no-patch", "--date-order", "--ignore-missing", "--format=%H", "--max-count=" + strconv.Itoa(s.Limit)}
	if len(s.Words) > 0 {
		var words []string
		for _, word := range s.Words {
			words = append(words, regexp.QuoteMeta(word))
		}
		args = append(args, "--pickaxe-regex", "-S"+strings.Join(words, "|"))
	}
	args = append(args, "--end-of-options", s.Before+"^", "^refs/tags/"+s.NotIn, "--")
	for _, name := range s.Paths {
		args = append(args, ":(top,literal)"+name)
	}
	out, err := proc.Cmd{Args: args, Dir: r.Dir, Env: []string{"LC_ALL=C"}, Unset: repositoryVariables}.Run(ctx)
	return strings.Fields(string(out)), err
}
