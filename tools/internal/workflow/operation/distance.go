package operation

import (
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Distance counts the minors between two.
func Distance(a, b int) int { return max(a-b, b-a) }

// Nearest returns the branch that is closest to a minor, the newer of two, or nil.
func Nearest(branches []*series.Branch, minor int, suits func(*series.Branch) bool) (best *series.Branch) {
	for _, b := range branches { // oldest first
		if suits(b) && (best == nil || Distance(series.Minor(b.Name), minor) <= Distance(series.Minor(best.Name), minor)) {
			best = b
		}
	}
	return best
}

// Outwards orders targets so that each is as near as can be to a source or to one before it.
func Outwards(targets []string, sources []int) (ordered []string) {
	gap := func(name string) int {
		minor := series.Minor(name)
		return Distance(minor, slices.MinFunc(sources, func(a, b int) int { return Distance(a, minor) - Distance(b, minor) }))
	}
	for left := slices.Clone(targets); len(left) > 0; {
		next := slices.MinFunc(left, func(a, b string) int { return gap(a) - gap(b) })
		ordered, sources = append(ordered, next), append(sources, series.Minor(next))
		left = slices.DeleteFunc(left, func(name string) bool { return name == next })
	}
	return ordered
}
