// Package merge carries a change from one version of a tree to another, with a
// three-way merge that knows Go's syntax.
//
// Throughout, base is the old version, ours is base with the change, and
// theirs is the version that the change is to be carried to.
package merge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// The conflict markers, in git's diff3 order.
const (
	markTheirs = "<<<<<<< target\n"
	markBase   = "||||||| old base\n"
	markOurs   = "=======\n"
	markEnd    = ">>>>>>> patch\n"
)

var marker = regexp.MustCompile(`(?m)^(<{7}|>{7})( |$)`)

// HasMarkers reports whether text holds a conflict marker.
func HasMarkers(text []byte) bool { return marker.Match(text) }

// Lines merges by lines as git does: changes that overlap or touch are a
// conflict, which is left between markers. It returns the number of those.
func Lines(base, ours, theirs string) (string, int) { return write(chunks(base, ours, theirs)) }

// chunk is a stretch of the base with what each side has in its place.
type chunk struct {
	base, ours, theirs []string
	// resolved, if not nil, is what a rule has made of a conflict.
	resolved []string
}

// choice returns the lines of the result, or false for a conflict.
func (c chunk) choice() ([]string, bool) {
	switch {
	case c.resolved != nil:
		return c.resolved, true
	case slices.Equal(c.ours, c.base), slices.Equal(c.ours, c.theirs):
		return c.theirs, true
	}
	return c.ours, slices.Equal(c.theirs, c.base)
}

func (c chunk) conflicts() bool {
	_, ok := c.choice()
	return !ok
}

// chunks cuts three texts into stretches that are unchanged and changed in turn.
func chunks(base, ours, theirs string) []chunk {
	b, o, t := linediff.Split(base), linediff.Split(ours), linediff.Split(theirs)
	sides := [2]*cursor{{edits: linediff.Diff(b, o)}, {edits: linediff.Diff(b, t)}}
	var all []chunk
	unchanged := func(lines []string) chunk { return chunk{base: lines, ours: lines, theirs: lines} }
	done := 0
	for len(sides[0].edits)+len(sides[1].edits) > 0 {
		from := min(sides[0].next(len(b)), sides[1].next(len(b)))
		to, starts := from, [2]int{from + sides[0].shift, from + sides[1].shift}
		for grew := true; grew; {
			grew = false
			for _, side := range sides {
				for len(side.edits) > 0 && side.edits[0].A0 <= to {
					e := side.edits[0]
					to, side.shift, side.edits, grew = max(to, e.A1), e.B1-e.A1, side.edits[1:], true
				}
			}
		}
		all = append(all, unchanged(b[done:from]), chunk{base: b[from:to], ours: o[starts[0] : to+sides[0].shift], theirs: t[starts[1] : to+sides[1].shift]})
		done = to
	}
	return append(all, unchanged(b[done:]))
}

func write(all []chunk) (text string, conflicts int) {
	var out strings.Builder
	for _, c := range all {
		if lines, ok := c.choice(); ok {
			out.WriteString(strings.Join(lines, ""))
		} else {
			conflicts++
			out.WriteString(marked(terminated(c.base), terminated(c.ours), terminated(c.theirs)) + "\n")
		}
	}
	return out.String(), conflicts
}

// codeLines is Lines for Go code. A conflict grows until it holds both halves of
// each change that it touches, so that either side of it can be chosen as it stands.
func codeLines(base, ours, theirs string) (string, int) {
	all := chunks(base, ours, theirs)
	for i := 0; i < len(all); i++ {
		if !all[i].conflicts() {
			continue
		}
		for j := range all {
			if j != i && halves(all[i], all[j]) {
				from, to := min(i, j), max(i, j)+1
				var joined chunk
				for _, c := range all[from:to] {
					joined = chunk{base: slices.Concat(joined.base, c.base), ours: slices.Concat(joined.ours, c.ours), theirs: slices.Concat(joined.theirs, c.theirs)}
				}
				all, i = slices.Replace(all, from, to, joined), from-1
				break
			}
		}
	}
	return write(all)
}

// halves reports whether one side's changes in two chunks belong together: one
// opens a block that the other closes, or has a statement that has left the other.
func halves(a, b chunk) bool {
	for _, side := range [][2][]string{{a.ours, b.ours}, {a.theirs, b.theirs}} {
		if slices.Equal(side[1], b.base) {
			continue
		}
		if (depth(side[0])-depth(a.base))*(depth(side[1])-depth(b.base)) < 0 {
			return true
		}
		here, there := gained(a.base, side[0]), gained(b.base, side[1])
		for line, n := range here {
			if n*there[line] < 0 && len(word.FindAllString(line, -1)) >= distinctWords {
				return true
			}
		}
	}
	return false
}

// distinctWords is how many words make a line more than boilerplate such as "if err != nil {".
const distinctWords = 4

func depth(lines []string) int {
	text := strings.Join(lines, "")
	return strings.Count(text, "{") - strings.Count(text, "}")
}

// gained counts how much more often each line occurs now than it did, whatever its indent.
func gained(old, now []string) map[string]int {
	n := map[string]int{}
	for _, line := range old {
		n[strings.TrimSpace(line)]--
	}
	for _, line := range now {
		n[strings.TrimSpace(line)]++
	}
	return n
}

// marked is a conflict between whole lines, without its last line break.
func marked(base, ours, theirs string) string {
	return markTheirs + theirs + markBase + base + markOurs + ours + strings.TrimSuffix(markEnd, "\n")
}

// cursor walks one side's edits. Shift is how far its lines are from the base's.
type cursor struct {
	edits []linediff.Edit
	shift int
}

func (c *cursor) next(end int) int {
	if len(c.edits) == 0 {
		return end
	}
	return c.edits[0].A0
}

func terminated(lines []string) string {
	text := strings.Join(lines, "")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}
