package port

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// lowered lists the modules that a ported go.mod moves below the target's versions. A replace line that raised a
// module on the old base merges cleanly into a newer one, where it would undo upstream's updates.
func lowered(old, target, result *patch.Tree) (conflicts []merge.Conflict, err error) {
	if !result.IsTouched("go.mod") {
		return nil, nil
	}
	written, writtenErr := pinsOf(old)
	was, wasErr := pinsOf(target)
	is, err := pinsOf(result)
	for _, name := range slices.Sorted(maps.Keys(is)) {
		from, to := was[name], is[name]
		// From the version that the patch was written for, a step down is what its author meant.
		if from != written[name] && from.Path == to.Path && semver.Compare(to.Version.Version, from.Version.Version) < 0 {
			conflicts = append(conflicts, merge.Conflict{File: "go.mod", Reason: fmt.Sprintf(
				"it would lower %s from %s to %s; take that change out, or skip the patch", name, from.Version.Version, to.Version.Version)})
		}
	}
	return conflicts, errors.Join(writtenErr, wasErr, err)
}

// pinsOf returns nothing for a go.mod that is missing or does not parse, which the build reports.
func pinsOf(tree *patch.Tree) (source.Pins, error) {
	f, err := tree.Read("go.mod")
	if mod, syntaxErr := modfile.Parse("go.mod", f.Bytes(), nil); syntaxErr == nil {
		return source.PinsOf(mod, ""), err
	}
	return nil, err
}
