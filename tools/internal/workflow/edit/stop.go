package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
)

// litter matches the stray files that building and editing leave in a work tree.
const litter = "/kubelet\n*.test\n*.orig\n*.rej\n*~\n.*.sw?\n.DS_Store\n/.idea/\n/.vscode/\n"

// Unmerged is the versions of a conflicted file: the common one, HEAD's and the incoming one. Any may be nil.
type Unmerged [3]*patch.File

// Stop leaves the work tree as a cherry-pick that conflicts does: with the files
// written, or deleted if nil, and all staged but the unmerged ones.
func Stop(ctx context.Context, r git.Repo, files map[string]*patch.File, unmerged map[string]Unmerged) error {
	root, err := os.OpenRoot(r.Dir) // no link can lead a write outside it
	if err != nil {
		return err
	}
	defer root.Close()
	var index strings.Builder
	for name, f := range files {
		if err := replaceFile(root, name, f); err != nil {
			return err
		}
		stages := []*patch.File{f}
		if versions, ok := unmerged[name]; ok {
			stages = append([]*patch.File{nil}, versions[:]...)
		}
		fmt.Fprintf(&index, "0 %s\t%s\x00", strings.Repeat("0", 40), name)
		for stage, version := range stages {
			if version == nil {
				continue
			}
			id, err := r.Run(ctx, bytes.NewReader(version.Data), "hash-object", "-w", "--stdin")
			if err != nil {
				return err
			}
			fmt.Fprintf(&index, "%o %s %d\t%s\x00", version.Mode, bytes.TrimSpace(id), stage, name)
		}
	}
	if _, err := r.Run(ctx, strings.NewReader(index.String()), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.Dir, ".git", "info", "exclude"), []byte(litter), 0o644)
}

func replaceFile(root *os.Root, name string, f *patch.File) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if f == nil {
		return nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if f.Mode == patch.Symlink {
		return root.Symlink(string(f.Data), name)
	}
	return root.WriteFile(name, f.Data, fs.FileMode(f.Mode).Perm())
}
