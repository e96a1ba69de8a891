package unit

import (
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Dirs lists the packages whose tests Packages and Prove run for a tree that has these patches.
func Dirs(tree *patch.Tree, entries []*series.Entry) ([]string, error) {
	dirs, err := touchedPackages(tree)
	for _, e := range entries {
		for _, proof := range e.UnitProofs() {
			dirs = append(dirs, proof.Dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}
