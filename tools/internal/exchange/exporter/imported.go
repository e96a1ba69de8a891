package exporter

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// imported finds the files in dir whose content the series holds, as it does after an import of that directory.
// An export loses nothing by replacing them. A file that cannot be read is not among them.
func (s *Series) imported(dir string, files []file) map[string]bool {
	fsys, held := os.DirFS(dir), map[string]bool{}
	list := files[len(files)-1]
	if data, err := readPlain(fsys, list.name, series.MaxListSize); err == nil && list.name == quiltList {
		lines, comments, err := series.ParseList(data)
		whole := err == nil
		for _, line := range lines {
			p := readPatch(fsys, line.Path, line.Strip)
			held[line.Path] = s.holds(p)
			whole = whole && (held[line.Path] || p != nil && s.stock.Has(p)) // an import leaves out what the base has
			comments += line.Above + line.Beside + "\n"
		}
		for comment := range strings.Lines(comments) {
			whole = whole && strings.Contains(list.text, strings.TrimSpace(comment))
		}
		held[list.name] = whole
	}
	for _, f := range files {
		if _, listed := held[f.name]; !listed {
			held[f.name] = s.holds(readPatch(fsys, f.name, 1))
		}
	}
	return held
}

// readPlain refuses a file such as a pipe, which would block.
func readPlain(fsys fs.FS, name string, limit int64) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, fs.ErrInvalid)
	}
	return textfile.Read(fsys, name, limit)
}

// readPatch returns nil for a file that is not a readable patch.
func readPatch(fsys fs.FS, name string, strip int) *patch.Patch {
	data, err := readPlain(fsys, name, patch.MaxSize)
	if err != nil {
		return nil
	}
	p, err := patch.ParseStripped(data, strip)
	if err != nil {
		return nil
	}
	return p
}

// holds reports whether the series has a patch's message and changes.
func (s *Series) holds(p *patch.Patch) bool {
	if p == nil {
		return false
	}
	changes := changesOf(p)
	return slices.ContainsFunc(s.steps, func(st step) bool {
		stored := st.entry.Patch
		return cmp.Or(p.Subject, stored.Subject) == stored.Subject && strings.Contains(stored.Body, p.Body) && changesOf(stored) == changes
	})
}

// changesOf is a patch without its context and line numbers, which an import may have refreshed. The lines are
// sorted, since a refresh can also pair them differently.
func changesOf(p *patch.Patch) string {
	var changes []string
	for _, f := range p.Files {
		changes = append(changes, f.OldName+" "+f.NewName)
		if f.BinaryFragment != nil {
			changes = append(changes, string(f.BinaryFragment.RawData))
		}
		for _, h := range f.TextFragments {
			for _, line := range h.Lines {
				if line.Op != gitdiff.OpContext {
					changes = append(changes, f.NewName+" "+line.String())
				}
			}
		}
	}
	slices.Sort(changes)
	return strings.Join(changes, "\n")
}
