package port

import (
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
)

// MergeMessage carries the change from the commit message old to changed over
// to target. It returns the number of conflicts, which it leaves between markers.
// The prose merges by lines. Trailers merge one by one, since neighbouring ones are unrelated.
func MergeMessage(old, changed, target string) (string, int) {
	if old == changed || changed == target {
		return target, 0
	}
	if old == target {
		return changed, 0
	}
	oldProse, oldTrailers := cutTrailers(old)
	changedProse, changedTrailers := cutTrailers(changed)
	targetProse, targetTrailers := cutTrailers(target)
	prose, conflicts := merge.Lines(oldProse, changedProse, targetProse)
	trailers, ok := mergeTrailers(oldTrailers, changedTrailers, targetTrailers)
	block := strings.Join(trailers, "")
	if !ok {
		var more int
		block, more = merge.Lines(strings.Join(oldTrailers, ""), strings.Join(changedTrailers, ""), strings.Join(targetTrailers, ""))
		conflicts += more
	}
	return strings.TrimSpace(prose+"\n"+block) + "\n", conflicts
}

// cutTrailers takes off the last paragraph, as lines, if it has only trailers.
func cutTrailers(message string) (prose string, trailers []string) {
	prose, last, found := message, "", false
	if i := strings.LastIndex(message, "\n\n"); i >= 0 {
		prose, last, found = message[:i+1], message[i+2:], true
	}
	trailers = slices.Collect(strings.Lines(last))
	if !found || len(patch.Header{Body: last}.Trailers()) != len(trailers) {
		return message, nil
	}
	return prose, trailers
}

// mergeTrailers fails if both sides replaced one trailer, each in its own way.
func mergeTrailers(old, changed, target []string) ([]string, bool) {
	hasKeyOf := func(line string) func(string) bool {
		key, _, _ := strings.Cut(line, ":")
		return func(other string) bool { return strings.HasPrefix(strings.ToLower(other), strings.ToLower(key)+":") }
	}
	removed, targetsOwn := without(old, changed), without(without(target, old), changed)
	for _, line := range without(removed, target) {
		if slices.ContainsFunc(targetsOwn, hasKeyOf(line)) {
			return nil, false
		}
	}
	merged, next := without(target, removed), 0
	for _, line := range changed {
		if i := slices.Index(merged, line); i >= 0 {
			next = i + 1
		} else if !slices.Contains(old, line) {
			merged = slices.Insert(merged, next, line)
			next++
		}
	}
	return merged, true
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
