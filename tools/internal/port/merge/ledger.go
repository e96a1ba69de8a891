package merge

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// ledger checks the merge from outside: it counts the words and operators that
// the patch adds and removes, and those that the result does.
type ledger struct {
	wanted, made map[string]int
	// upstream has each file on the old and the new base: upstream may have done some of the patch already.
	upstream [][2]string
	file     map[string]string // where a symbol is wanted
}

// symbol leaves out brackets and separators, whose number depends on the layout.
var symbol = regexp.MustCompile(`[\pL\pN_]+|[-+*%&|^<>=!]+`)

func newLedger() *ledger {
	return &ledger{wanted: map[string]int{}, made: map[string]int{}, file: map[string]string{}}
}

// changedSymbols lists the symbols of the lines that differ.
func changedSymbols(old, changed string) (removed, added []string) {
	a, b := linediff.Split(old), linediff.Split(changed)
	for _, e := range linediff.Diff(a, b) {
		removed = append(removed, symbol.FindAllString(strings.Join(a[e.A0:e.A1], ""), -1)...)
		added = append(added, symbol.FindAllString(strings.Join(b[e.B0:e.B1], ""), -1)...)
	}
	return removed, added
}

func tally(into map[string]int, symbols []string, each int) {
	for _, s := range symbols {
		into[s] += each
	}
}

func (l *ledger) expect(name, base, ours, theirs string) {
	removed, added := changedSymbols(base, ours)
	tally(l.wanted, added, 1)
	tally(l.wanted, removed, -1)
	for _, s := range append(removed, added...) {
		l.file[s] = name
	}
	l.upstream = append(l.upstream, [2]string{base, theirs})
}

func (l *ledger) record(old, result string) {
	removed, added := changedSymbols(old, result)
	tally(l.made, added, 1)
	tally(l.made, removed, -1)
}

// losses is a conflict if the result falls short of the patch.
func (l *ledger) losses() []Conflict {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(l.wanted)), func(s string) bool { return l.wanted[s] != l.made[s] }) {
		return nil
	}
	theirsAdded, theirsRemoved := map[string]int{}, map[string]int{}
	for _, file := range l.upstream {
		removed, added := changedSymbols(file[0], file[1])
		tally(theirsAdded, added, 1)
		tally(theirsRemoved, removed, 1)
	}
	for _, s := range slices.Sorted(maps.Keys(l.wanted)) {
		wanted, made := l.wanted[s], l.made[s]
		if wanted > 0 && made+theirsAdded[s] < wanted || wanted < 0 && made-theirsRemoved[s] > wanted {
			return []Conflict{{File: l.file[s], Reason: fmt.Sprintf("the merge would lose a change of the patch that involves %q", s)}}
		}
	}
	return nil
}
