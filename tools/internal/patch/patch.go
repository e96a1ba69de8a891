// Package patch reads, writes and applies patches, in memory.
package patch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// MaxSize is the largest patch file that is read, and the largest file that a
// binary hunk may expand to.
const MaxSize = 128 << 20

// Patch is a message and the changes that it describes.
type Patch struct {
	Header
	// Files are applied in order. A path occurs twice if two commits in one file change it.
	Files []*gitdiff.File

	doubtful []writtenPath // for CheckLevel
}

// Paths lists every path that the patch changes, sorted.
func (p *Patch) Paths() []string {
	paths := map[string]bool{}
	for _, f := range p.Files {
		paths[f.NewName] = true
		if !f.IsCopy {
			paths[f.OldName] = true
		}
	}
	delete(paths, "")
	return slices.Sorted(maps.Keys(paths))
}

// CheckPath refuses a path that could reach outside the tree or into git's own files.
func CheckPath(path string) error {
	if strings.ContainsAny(path, "\x00\n") {
		return fmt.Errorf("the path %q holds a control character", path)
	}
	for part := range strings.SplitSeq(path, "/") {
		if part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git") {
			return fmt.Errorf("the path %q leaves the tree", path)
		}
	}
	return nil
}
