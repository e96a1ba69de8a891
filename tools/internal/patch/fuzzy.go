package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// MaxFuzz is how many lines of context GNU patch may ignore at each end of a hunk.
const MaxFuzz = 2

// Guess is a hunk that was put where Apply would not have put it.
type Guess struct {
	File   string `json:"file"`
	Hunk   int    `json:"hunk"` // from 1
	Line   int    `json:"line"`
	Offset int    `json:"offset"`
	Fuzz   int    `json:"fuzz"`
	// Places is how many places the hunk fits in. Among those with the most matching context, the nearest was chosen.
	Places int `json:"places"`
}

func (g Guess) String() string {
	text := fmt.Sprintf("%s: hunk %d at line %d (offset %d) with fuzz %d", g.File, g.Hunk, g.Line, g.Offset, g.Fuzz)
	if g.Places > 1 {
		text += fmt.Sprintf(", the likeliest of %d places", g.Places)
	}
	return text
}

// Refresh places hunks as `patch --fuzz` does, and returns a patch that applies
// to t exactly. It changes neither t nor the diffs of files that need no guess.
func (t *Tree) Refresh(p *Patch, fuzz int) (*Patch, []Guess, error) {
	fresh, work := &Patch{Header: p.Header, Files: slices.Clone(p.Files)}, t.Clone()
	var guesses []Guess
	for i, f := range p.Files {
		// Other errors may only be due to applying the files one by one, so they are left to the check of the whole patch.
		if _, misplaced := errors.AsType[*HunkError](work.applyFiles(p.Files[i:i+1], Exact)); !misplaced || f.IsDelete {
			continue
		}
		adapted, err := work.adapt(p.Files[i : i+1]) // the base may keep the file under another name
		if err != nil {
			return nil, nil, err
		}
		old, err := work.Read(adapted[0].OldName)
		if err != nil {
			return nil, nil, err
		}
		changed, made, err := applyLoosely(string(old.Bytes()), f, fuzz)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", f.OldName, err)
		}
		refreshed := *f
		refreshed.TextFragments = diffText(string(old.Bytes()), changed)
		fresh.Files[i], guesses = &refreshed, append(guesses, made...)
		_ = work.applyFiles(fresh.Files[i:i+1], Exact) // judged below
	}
	if err := t.Clone().Apply(fresh); err != nil {
		return nil, nil, err
	}
	return fresh, guesses, nil
}

func applyLoosely(old string, f *gitdiff.File, maxFuzz int) (string, []Guess, error) {
	file := &text{lines: linediff.Split(old)}
	var out strings.Builder
	var guesses []Guess
	done, offset := 0, 0
	for i, h := range f.TextFragments {
		before, after := hunkSides(h)
		stated, lead, trail := int(h.OldPosition)-1, int(h.LeadingContext), int(h.TrailingContext)
		var places []int
		fuzz := 0
		for ; fuzz <= maxFuzz; fuzz++ {
			if places = file.loosePlaces(h, before, done, fuzz); len(places) > 0 {
				break
			}
		}
		if fuzz > 0 && h.LinesAdded > 0 && len(places) > 0 && len(file.loosePlaces(h, after, done, fuzz-1)) > 0 {
			places = nil // the hunk's result fits better than the hunk, so it is applied already
		}
		if len(before) == 0 && len(file.lines) == 0 {
			places, stated, fuzz = []int{0}, 0, 0
		}
		if len(places) == 0 {
			err := file.mismatch(h, before, stated+offset)
			err.Hunk, err.Header = i+1, fmt.Sprintf("@@ -%d,%d +%d,%d @@", h.OldPosition, h.OldLines, h.NewPosition, h.NewLines)
			return "", nil, err
		}
		at := slices.MinFunc(file.bestPlaces(places, before), func(a, b int) int { return distance(a, stated+offset) - distance(b, stated+offset) })
		offset = at - stated
		if _, strict := file.place(h, before, 0, Exact); strict != nil || fuzz > 0 || len(places) > 1 && offset != 0 {
			guesses = append(guesses, Guess{File: f.OldName, Hunk: i + 1, Line: max(at, 0) + 1, Offset: offset, Fuzz: fuzz, Places: len(places)})
		}
		out.WriteString(strings.Join(file.lines[done:at+lead], ""))
		out.WriteString(strings.Join(after[lead:len(after)-trail], ""))
		done = at + len(before) - trail
	}
	out.WriteString(strings.Join(file.lines[done:], ""))
	return out.String(), guesses, nil
}

// loosePlaces lists the lines at which a hunk could start, at or below floor, once its outer context is ignored.
func (t *text) loosePlaces(h *gitdiff.TextFragment, before []string, floor, fuzz int) []int {
	lead, trail := int(h.LeadingContext), int(h.TrailingContext)
	context := max(lead, trail)
	if fuzz >= context || lead+trail > len(before) {
		return nil // no context would be left
	}
	// The side with less context counts as having dropped lines already. If it is still shorter, the hunk is at the
	// edge of the file.
	top, bottom := fuzz+lead-context, fuzz+trail-context
	atStart, atEnd := top < 0 && h.OldPosition <= 1, bottom < 0
	top, bottom = max(top, 0), max(bottom, 0)
	want := before[top : len(before)-bottom]
	if fuzz > 0 && !slices.ContainsFunc(want, hasWord) {
		return nil // braces and blank lines are everywhere
	}
	var places []int
	for _, at := range t.find(want) {
		if at >= floor && (!atStart || at == 0) && (!atEnd || at+len(want) == len(t.lines)) {
			places = append(places, at-top)
		}
	}
	return places
}

// bestPlaces keeps the places where most of the ignored context matches too. Distance is weaker evidence, because code moves.
func (t *text) bestPlaces(places []int, before []string) []int {
	var best []int
	most := 0
	for _, at := range places {
		matches := 0
		for i, line := range before {
			ignorable := i < MaxFuzz || i >= len(before)-MaxFuzz
			if ignorable && at+i >= 0 && at+i < len(t.lines) && t.lines[at+i] == line {
				matches++
			}
		}
		if matches > most {
			best, most = nil, matches
		}
		if matches == most {
			best = append(best, at)
		}
	}
	return best
}

func hasWord(line string) bool {
	return strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
