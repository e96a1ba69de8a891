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
func Lines(base, ours, theirs string) (string, int) {
	b, o, t := linediff.Split(base), linediff.Split(ours), linediff.Split(theirs)
	sides := [2]*cursor{{edits: linediff.Diff(b, o)}, {edits: linediff.Diff(b, t)}}
	var out strings.Builder
	done, conflicts := 0, 0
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
		old, mine, other := b[from:to], o[starts[0]:to+sides[0].shift], t[starts[1]:to+sides[1].shift]
		out.WriteString(strings.Join(b[done:from], ""))
		switch done = to; {
		case slices.Equal(mine, old), slices.Equal(mine, other):
			out.WriteString(strings.Join(other, ""))
		case slices.Equal(other, old):
			out.WriteString(strings.Join(mine, ""))
		default:
			conflicts++
			out.WriteString(markTheirs + terminated(other) + markBase + terminated(old) + markOurs + terminated(mine) + markEnd)
		}
	}
	return out.String() + strings.Join(b[done:], ""), conflicts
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
