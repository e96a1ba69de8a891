package patch

import "slices"

// Holds reports whether the tree already has these patches applied, in order: undoing them all and applying them
// again must change nothing.
func (t *Tree) Holds(patches []*Patch) bool {
	again := t.Clone()
	for _, p := range slices.Backward(patches) {
		if again.applyFiles(reverse(p.Files), Nearest) != nil {
			return false
		}
		for _, f := range p.Files {
			if f.IsCopy {
				again.Set(f.NewName, nil)
			}
		}
	}
	for _, p := range patches {
		if again.Apply(p) != nil {
			return false
		}
	}
	differences, err := again.Differences(t)
	return err == nil && len(differences) == 0
}
