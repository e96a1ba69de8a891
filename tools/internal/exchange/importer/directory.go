package importer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// readDirectory orders the patches by the first of these that exists: a series file, their numbers, a spec, their names.
func (in *Input) readDirectory(dir string, options ReadOptions) error {
	for _, name := range []string{"series", "debian/patches/series", "patches/series"} {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			data, err := readPath(file, series.MaxListSize)
			if err != nil {
				return err
			}
			return in.readSeries(file, data)
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var numbered, others, specs []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() || name[0] == '.':
		case filepath.Ext(name) == ".spec":
			specs = append(specs, name)
		case !patchExtension.MatchString(name):
		case sequence.MatchString(name):
			numbered = append(numbered, name)
		default:
			others = append(others, name)
		}
	}
	switch {
	case len(specs) == 1 && (len(numbered) == 0 || len(others) > 0):
		return in.readFile(filepath.Join(dir, specs[0]), options)
	case len(numbered)+len(others) == 0:
		return fmt.Errorf("%s has no series file and no *.patch or *.diff file; for commits, add --range A..B", dir)
	case len(numbered) == 0:
		if numbered = others; len(others) > 1 {
			in.warn("the patches have no numbers and no series file, so they are taken in the order of their names")
		}
	case len(others) > 0:
		in.warn("left out, because they have no number to order them by: %s", strings.Join(others, ", "))
	}
	slices.SortStableFunc(numbered, func(a, b string) int {
		a, b = numberOf(a), numberOf(b)
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	})
	in.Kind = Directory
	for _, name := range numbered {
		if err := in.addFile(os.DirFS(dir), dir, series.Line{Path: name, Strip: options.Strip}); err != nil {
			return err
		}
	}
	return nil
}

// numberOf is the digits of a file's number, with no leading zero.
func numberOf(name string) string {
	if m := sequence.FindStringSubmatch(name); m != nil {
		return strings.TrimLeft(m[1], "0")
	}
	return ""
}
