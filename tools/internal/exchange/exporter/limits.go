package exporter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// beyondPatch lists the changes of the step that GNU patch cannot make.
func (st *step) beyondPatch() []string {
	var found []string
	paths := map[string]bool{}
	for _, f := range st.Files {
		paths[f.OldName], paths[f.NewName] = true, true
	}
	for _, f := range st.Files {
		name := cmp.Or(f.NewName, f.OldName)
		if f.IsBinary {
			found = append(found, "the binary change to "+name)
		}
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if paths[dir] {
				found, paths[dir] = append(found, "the exchange of a file and a directory at "+dir), false
			}
		}
	}
	return found
}

// beyondDpkg lists the changes of the step that dpkg-source refuses or gets wrong.
func (st *step) beyondDpkg() ([]string, error) {
	found := st.beyondPatch()
	for _, f := range st.Files {
		old, changed, err := st.sides(f)
		if err != nil {
			return nil, err
		}
		switch name := cmp.Or(f.NewName, f.OldName); {
		case old != nil && old.Mode == patch.Symlink:
			found = append(found, "the change to the link "+f.OldName)
		case changed != nil && len(changed.Data) == 0:
			found = append(found, "the empty file "+name+", which it would delete")
		case len(f.TextFragments) > 0 && needsQuotes(f.OldName+f.NewName), strings.HasSuffix(f.OldName, ".dpkg-orig"):
			found = append(found, fmt.Sprintf("the file name %q", name))
		}
	}
	return found, nil
}

// findUnvendored lists the modules whose version the step changes, if it leaves vendor/ as it was.
func (st *step) findUnvendored(base *source.Base) (modules []string, err error) {
	if paths := st.entry.Patch.Paths(); !slices.Contains(paths, "go.mod") || slices.Contains(paths, repo.VendorList) {
		return nil, nil
	}
	if origin := base.Origin(); origin != nil && !origin.Vendor {
		return nil, nil
	}
	was, wasErr := base.Pins(st.before)
	is, err := base.Pins(st.after)
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if is[name] != was[name] {
			modules = append(modules, name)
		}
	}
	return modules, errors.Join(wasErr, err)
}
