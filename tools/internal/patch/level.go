package patch

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// writtenPath is the path of a new file as the patch has it, with the last directory that was stripped.
type writtenPath struct {
	written, stripped string
	// unprefixed says that git's header has the same path twice, as `git diff --no-prefix` writes it.
	unprefixed bool
}

// noteLevel keeps the path of a new file if what was stripped from it may not have been a prefix.
func (p *Patch) noteLevel(f *gitdiff.File, section []string, strip int) {
	if !f.IsNew || strip == 0 {
		return
	}
	names, isGit := strings.CutPrefix(strings.TrimRight(section[0], "\r\n"), "diff --git ")
	half := len(names) / 2
	w := writtenPath{stripped: f.NewName, unprefixed: isGit && half > 0 && names[:half] == names[half+1:]}
	if at := slices.IndexFunc(section, func(line string) bool { return strings.HasPrefix(line, "+++ ") }); at >= 0 {
		w.written, _ = parseNameLine(section[at])
	} else if w.unprefixed { // an empty or a binary file
		w.written, _ = parseNameLine("+++ " + names[:half])
	}
	w.written = stripPath(w.written, strip-1)
	if dir, rest, _ := strings.Cut(w.written, "/"); rest == f.NewName && dir != "a" && dir != "b" && CheckPath(w.written) == nil {
		p.doubtful = append(p.doubtful, w)
	}
}

// CheckLevel refuses a patch that would add a file in the wrong directory, because its
// paths have no a/ and b/ to strip. No context would fail to match and give that away.
func (t *Tree) CheckLevel(p *Patch) error {
	if slices.ContainsFunc(p.Files, func(f *gitdiff.File) bool { return strings.Contains(f.OldName, "/") }) {
		return nil // such a file is found at the right level only
	}
	isDir := func(dir string) bool {
		info, err := fs.Stat(t.base, dir)
		return dir != "." && (err == nil && info.IsDir() || slices.ContainsFunc(t.Touched(), func(name string) bool { return strings.HasPrefix(name, dir+"/") }))
	}
	// depth counts the directories above a file that the tree has. A Partial base shows none above its modules.
	depth := func(name string) int {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if isDir(dir) {
				return strings.Count(dir, "/") + 1
			}
		}
		return 0
	}
	for _, w := range p.doubtful {
		if written, stripped := depth(w.written), depth(w.stripped); written > stripped || w.unprefixed && written == stripped {
			return fmt.Errorf("it would add %s as %s, since its paths have no a/ and b/\n"+
				"The patch needs a lower -pN: give it with -p, or on the patch's line of the series or spec. Or put a/ and b/ before its paths", w.written, w.stripped)
		}
	}
	return nil
}
