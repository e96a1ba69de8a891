// Package linediff finds the edits between two sequences of lines or tokens.
//
// The library's search gives up after a hundred differences, which two
// releases of one file often exceed. So elements that occur once on each side
// are matched first (patience diff), and the library fills the gaps.
package linediff

import (
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// maxDepth bounds the recursion, and with it the time on hostile input.
const maxDepth = 32

// Edit replaces a[A0:A1] with b[B0:B1].
type Edit struct{ A0, A1, B0, B1 int }

// Split cuts text into lines that keep their line breaks.
func Split(text string) []string {
	if text == "" {
		return nil
	}
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// Diff returns the edits that turn a into b, in order and never touching each other.
func Diff(a, b []string) []Edit {
	d := differ{a: a, b: b}
	d.diff(Edit{0, len(a), 0, len(b)}, 0)
	d.slide()
	return d.edits
}

type differ struct {
	a, b  []string
	edits []Edit
}

func (d *differ) diff(r Edit, depth int) {
	for r.A0 < r.A1 && r.B0 < r.B1 && d.a[r.A0] == d.b[r.B0] {
		r.A0++
		r.B0++
	}
	for r.A0 < r.A1 && r.B0 < r.B1 && d.a[r.A1-1] == d.b[r.B1-1] {
		r.A1--
		r.B1--
	}
	if r.A0 == r.A1 || r.B0 == r.B1 {
		d.add(r)
		return
	}
	anchors := d.anchors(r)
	if len(anchors) == 0 || depth == maxDepth {
		for _, e := range lcs.DiffLines(d.a[r.A0:r.A1], d.b[r.B0:r.B1]) {
			d.add(Edit{r.A0 + e.Start, r.A0 + e.End, r.B0 + e.ReplStart, r.B0 + e.ReplEnd})
		}
		return
	}
	for _, at := range anchors {
		d.diff(Edit{r.A0, at.a, r.B0, at.b}, depth+1)
		r.A0, r.B0 = at.a+1, at.b+1
	}
	d.diff(r, depth+1)
}

func (d *differ) add(e Edit) {
	if e.A0 == e.A1 && e.B0 == e.B1 {
		return
	}
	if n := len(d.edits); n > 0 && d.edits[n-1].A1 == e.A0 {
		d.edits[n-1].A1, d.edits[n-1].B1 = e.A1, e.B1
		return
	}
	d.edits = append(d.edits, e)
}

type pair struct{ a, b int }

// anchors returns the longest ordered chain of elements that occur exactly once on each side of r.
func (d *differ) anchors(r Edit) []pair {
	type seen struct{ inA, inB, atB int }
	counts := make(map[string]seen, r.A1-r.A0)
	for _, s := range d.a[r.A0:r.A1] {
		c := counts[s]
		c.inA++
		counts[s] = c
	}
	for j := r.B0; j < r.B1; j++ {
		if c, ok := counts[d.b[j]]; ok {
			counts[d.b[j]] = seen{c.inA, c.inB + 1, j}
		}
	}
	var unique []pair
	var previous, tails []int // tails[k] ends the best chain of length k+1
	for i := r.A0; i < r.A1; i++ {
		c := counts[d.a[i]]
		if c.inA != 1 || c.inB != 1 {
			continue
		}
		k := sort.Search(len(tails), func(k int) bool { return unique[tails[k]].b > c.atB })
		link := -1
		if k > 0 {
			link = tails[k-1]
		}
		if k == len(tails) {
			tails = append(tails, 0)
		}
		tails[k] = len(unique)
		unique, previous = append(unique, pair{i, c.atB}), append(previous, link)
	}
	chain := make([]pair, len(tails))
	if len(tails) > 0 {
		for k, at := len(tails)-1, tails[len(tails)-1]; k >= 0; k, at = k-1, previous[at] {
			chain[k] = unique[at]
		}
	}
	return chain
}

// slide moves each pure insertion or deletion that could sit in several places
// to where it covers whole blocks, as a person would write it.
func (d *differ) slide() {
	for i, e := range d.edits {
		lines, from, to := d.b, e.B0, e.B1
		if e.B0 == e.B1 {
			lines, from, to = d.a, e.A0, e.A1
		} else if e.A0 != e.A1 {
			continue
		}
		roomUp, roomDown := e.A0, len(d.a)-e.A1
		if i > 0 {
			roomUp = e.A0 - d.edits[i-1].A1 - 1
		}
		if i+1 < len(d.edits) {
			roomDown = d.edits[i+1].A0 - e.A1 - 1
		}
		up, down := 0, 0
		for up < roomUp && lines[from-up-1] == lines[to-up-1] {
			up++
		}
		for down < roomDown && lines[from+down] == lines[to+down] {
			down++
		}
		best, lowest := down, cutCost(lines, from+down)+cutCost(lines, to+down)
		for shift := down - 1; shift >= -up; shift-- {
			if cost := cutCost(lines, from+shift) + cutCost(lines, to+shift); cost < lowest {
				best, lowest = shift, cost
			}
		}
		d.edits[i] = Edit{e.A0 + best, e.A1 + best, e.B0 + best, e.B1 + best}
	}
}

// cutCost scores the start of lines[at] as a place for an edit to begin or end. Higher is worse.
func cutCost(lines []string, at int) int {
	if at == len(lines) {
		return 0
	}
	cost := 2
	if at == 0 || strings.TrimSpace(lines[at-1]) == "" {
		cost = 0
	}
	next := lines[at]
	if strings.TrimSpace(next) == "" && at+1 < len(lines) {
		next, cost = lines[at+1], 1
	}
	text := strings.TrimLeft(next, " \t")
	if strings.HasPrefix(text, "}") || strings.HasPrefix(text, ")") {
		cost += 5 // it belongs to the deeper block that it closes
	}
	return cost + 4*(len(next)-len(text))
}

// Distance counts the lines that a diff of two texts removes and adds.
func Distance(a, b []byte) (lines int) {
	for _, e := range Diff(Split(string(a)), Split(string(b))) {
		lines += e.A1 - e.A0 + e.B1 - e.B0
	}
	return lines
}
