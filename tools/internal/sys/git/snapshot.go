package git

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// FilesAt reads the files below some paths as a revision has them. Names are
// relative to r.Dir, which may be below the top of its repository.
func (r Repo) FilesAt(ctx context.Context, revision string, paths ...string) (fs.FS, error) {
	git := func(stdin string, args ...string) ([]byte, error) {
		return proc.Cmd{Args: append([]string{"git"}, args...), Dir: r.Dir, Env: []string{"LC_ALL=C"}, Stdin: strings.NewReader(stdin)}.Run(ctx)
	}
	commit, err := git("", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	switch code := proc.ExitCode(err); {
	case code == 1:
		return nil, fault.BadInput("%q is not a commit in the git repository in %s", revision, r.Dir)
	case code > 1:
		return nil, fault.BadInput("reading %s needs a git repository in %s: %w", revision, r.Dir, err)
	case err != nil:
		return nil, err
	}
	listing, err := git("", append([]string{"ls-tree", "-r", "-z", string(bytes.TrimSpace(commit)), "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	var wanted []*fstest.MapFile
	var ids strings.Builder
	for record := range strings.SplitSeq(string(listing), "\x00") {
		meta, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); len(fields) == 3 && fields[1] == "blob" { // MODE TYPE ID
			files[name] = &fstest.MapFile{}
			if fields[0] == "120000" {
				files[name].Mode = fs.ModeSymlink
			}
			wanted = append(wanted, files[name])
			ids.WriteString(fields[2] + "\n")
		}
	}
	blobs, err := git(ids.String(), "cat-file", "--batch=%(objectsize)")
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
