package merge

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/linediff"
)

// ledger checks the merge from outside: it counts the words and operators that
// the patch adds and removes, and those that the result does.
type ledger struct {
	wanted, made map[string]int
	// theirsAdded and theirsRemoved are what upstream may have done of the patch already.
	theirsAdded, theirsRemoved map[string]int
	file                       map[string]string // where a symbol is wanted
}

// symbol leaves out brackets and separators, whose number depends on the layout.
var symbol = regexp.MustCompile(`[\pL\pN_]+|[-+*%&|^<>=!]+`)

func newLedger() *ledger {
	return &ledger{map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}, map[string]string{}}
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
	removed, added = changedSymbols(base, theirs)
	tally(l.theirsAdded, added, 1)
	tally(l.theirsRemoved, removed, 1)
}

func (l *ledger) record(old, result string) {
	removed, added := changedSymbols(old, result)
	tally(l.made, added, 1)
	tally(l.made, removed, -1)
}

// losses is a conflict if the result falls short of the patch.
func (l *ledger) losses() []Conflict {
	for _, s := range slices.Sorted(maps.Keys(l.wanted)) {
		wanted, made := l.wanted[s], l.made[s]
		if wanted > 0 && made+l.theirsAdded[s] < wanted || wanted < 0 && made-l.theirsRemoved[s] > wanted {
			return []Conflict{{File: l.file[s], Reason: fmt.Sprintf("the merge would lose a change of the patch that involves %q", s)}}
		}
	}
	return nil
}
