package patch

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// HunkError reports a hunk that does not apply to its file.
type HunkError struct {
	Hunk   int // from 1
	Header string
	// Line is the first line that differs, where the hunk comes closest.
	Line            int
	Expected, Found string
	// Cause names what happened to the patch, if white space is all that differs.
	Cause string
	// Matches are the lines at which an ambiguous hunk fits.
	Matches []int
}

func (e *HunkError) Error() string {
	if len(e.Matches) > 1 {
		return fmt.Sprintf("hunk %d (%s) is not at its stated line, and fits in %d places (lines %d and %d first)",
			e.Hunk, e.Header, len(e.Matches), e.Matches[0], e.Matches[1])
	}
	message := fmt.Sprintf("hunk %d (%s) does not apply at line %d\n  expected: %s\n  found:    %s", e.Hunk, e.Header, e.Line, e.Expected, e.Found)
	if e.Cause != "" {
		message += "\n  " + e.Cause
	}
	return message
}

// text is a file's lines, with an index that keeps searches linear.
type text struct {
	lines []string
	index map[string][]int
}

func (t *text) positions(line string) []int {
	if t.index == nil {
		t.index = make(map[string][]int, len(t.lines))
		for i, l := range t.lines {
			t.index[l] = append(t.index[l], i)
		}
	}
	return t.index[line]
}

func (t *text) matchesAt(want []string, at int) bool {
	return at >= 0 && at <= len(t.lines)-len(want) && slices.Equal(t.lines[at:at+len(want)], want)
}

// find lists every place where want occurs.
func (t *text) find(want []string) []int {
	if len(want) == 0 {
		return nil
	}
	rarest := t.rarest(want)
	var found []int
	for _, at := range t.positions(want[rarest]) {
		if t.matchesAt(want, at-rarest) {
			found = append(found, at-rarest)
		}
	}
	return found
}

func (t *text) rarest(want []string) int {
	rarest := 0
	for i, line := range want {
		if len(t.positions(line)) < len(t.positions(want[rarest])) {
			rarest = i
		}
	}
	return rarest
}

// nearest finds the allowed place of want that is closest to stated. It searches
// outwards, so that many hunks in a repetitive file do not each read all of it.
func (t *text) nearest(want []string, stated int, allowed func(int) bool) (int, bool) {
	if len(want) == 0 {
		return 0, false
	}
	rarest := t.rarest(want)
	positions, origin := t.positions(want[rarest]), stated+rarest
	split, _ := slices.BinarySearch(positions, origin)
	for above, below := positions[:split], positions[split:]; len(above)+len(below) > 0; {
		var at int
		if last := len(above) - 1; len(below) == 0 || last >= 0 && origin-above[last] <= below[0]-origin {
			at, above = above[last]-rarest, above[:last]
		} else {
			at, below = below[0]-rarest, below[1:]
		}
		if allowed(at) && t.matchesAt(want, at) {
			return at, true
		}
	}
	return 0, false
}

func hunkSides(h *gitdiff.TextFragment) (before, after []string) {
	for _, line := range h.Lines {
		if line.Old() {
			before = append(before, line.Line)
		}
		if line.New() {
			after = append(after, line.Line)
		}
	}
	return before, after
}

func applyHunks(old []byte, hunks []*gitdiff.TextFragment, placement Placement) ([]byte, error) {
	file := &text{lines: linediff.Split(string(old))}
	var out bytes.Buffer
	done, shared := 0, 0 // lines written, and how many of the last were mere context
	for i, h := range hunks {
		before, after := hunkSides(h)
		overlap := min(shared, int(h.LeadingContext))
		at, err := file.place(h, before, done-overlap, placement)
		if err != nil {
			err.Hunk, err.Header = i+1, fmt.Sprintf("@@ -%d,%d +%d,%d @@", h.OldPosition, h.OldLines, h.NewPosition, h.NewLines)
			return nil, err
		}
		if at < done {
			after = after[done-at:]
		} else {
			out.WriteString(strings.Join(file.lines[done:at], ""))
		}
		out.WriteString(strings.Join(after, ""))
		done, shared = at+len(before), int(h.TrailingContext)
	}
	out.WriteString(strings.Join(file.lines[done:], ""))
	return out.Bytes(), nil
}

// place finds where the hunk goes, at or below line floor.
func (t *text) place(h *gitdiff.TextFragment, before []string, floor int, placement Placement) (int, *HunkError) {
	stated := int(h.OldPosition) - 1
	if len(before) == 0 {
		stated++ // such a hunk names the line above it
	}
	// As in git, context that is missing on one side means the edge of the file.
	allowed := func(at int) bool {
		return at >= floor && (h.OldPosition > 1 || at == 0) && (h.TrailingContext > 0 || at+len(before) == len(t.lines))
	}
	if allowed(stated) && t.matchesAt(before, stated) {
		return stated, nil
	}
	if placement == Nearest {
		if at, found := t.nearest(before, stated, allowed); found {
			return at, nil
		}
	}
	matches := slices.DeleteFunc(t.find(before), func(at int) bool { return !allowed(at) })
	switch len(matches) {
	case 0:
		return 0, t.mismatch(h, before, stated)
	case 1:
		return matches[0], nil
	}
	for i := range matches {
		matches[i]++
	}
	return 0, &HunkError{Matches: matches}
}

func distance(a, b int) int { return max(a-b, b-a) }

// mismatch explains a failure at the place where most of the hunk's lines agree.
func (t *text) mismatch(h *gitdiff.TextFragment, before []string, stated int) *HunkError {
	if err := t.spacingMismatch(before, stated); err != nil {
		return err
	}
	const tooCommon = 100 // such a line says nothing about the place
	votes := map[int]int{}
	for i, line := range before {
		if positions := t.positions(line); len(positions) < tooCommon {
			for _, at := range positions {
				votes[at-i]++
			}
		}
	}
	best := min(max(stated, 0), len(t.lines))
	for at, n := range votes {
		closer := distance(at, stated) < distance(best, stated) || distance(at, stated) == distance(best, stated) && at < best
		if at >= 0 && (n > votes[best] || n == votes[best] && closer) {
			best = at
		}
	}
	for i, line := range before {
		if best+i >= len(t.lines) || t.lines[best+i] != line {
			return &HunkError{Line: best + i + 1, Expected: showLine(line), Found: t.show(best + i)}
		}
	}
	if end := best + len(before); h.TrailingContext == 0 && end < len(t.lines) {
		return &HunkError{Line: end + 1, Expected: "the end of the file, since the hunk has no context below it", Found: t.show(end)}
	}
	return &HunkError{Line: best + 1, Expected: "the hunk at the top of the file, or below the hunk before it", Found: t.show(best)}
}

// spacingMismatch explains a hunk that would fit except for white space. It returns nil for any other hunk.
func (t *text) spacingMismatch(before []string, stated int) *HunkError {
	squeeze := func(lines []string) []string {
		squeezed := make([]string, len(lines))
		for i, line := range lines {
			squeezed[i] = oneLine(line)
		}
		return squeezed
	}
	places := (&text{lines: squeeze(t.lines)}).find(squeeze(before))
	if len(places) == 0 {
		return nil
	}
	at := slices.MinFunc(places, func(a, b int) int { return distance(a, stated) - distance(b, stated) })
	for i, line := range before {
		if found := t.lines[at+i]; found != line {
			return &HunkError{Line: at + i + 1, Expected: showLine(line), Found: showLine(found), Cause: whySpacingDiffers(line, found)}
		}
	}
	return nil
}

func (t *text) show(at int) string {
	if at >= len(t.lines) {
		return "the end of the file"
	}
	return showLine(t.lines[at])
}

func showLine(line string) string {
	if trimmed, ok := strings.CutSuffix(line, "\n"); ok {
		return fmt.Sprintf("%.200q", trimmed)
	}
	return fmt.Sprintf("%.200q with no line break", line)
}
