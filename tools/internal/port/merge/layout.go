package merge

import (
	"slices"
	"strings"
)

// spaceAround sets the white space on both sides of new items that go before theirs[at].
// The space between two items belongs to the pair. Our items keep the space that we put
// before them, and their next item keeps the space that they put before it.
func (l *listMerge) spaceAround(r run, at int, added []merged) {
	// To change between one line and many is for the list's owner.
	set := func(space *string, to string) {
		if strings.Contains(*space, "\n") && strings.Contains(to, "\n") {
			*space = to
		}
	}
	last, weGoOn := &added[len(added)-1], r.to < len(l.base)
	if at > 0 && l.result[at-1] != nil && r.from == r.to && len(l.inserted[at]) == 0 {
		switch previous := &l.result[at-1].after; {
		case r.from == 0 && weGoOn && strings.Contains(*previous, "\n"):
			set(previous, last.after)
		case at == len(l.theirs) && r.lead != "":
			*previous = r.lead
		case r.from > 0:
			set(previous, r.lead)
		}
	}
	next := at
	for next < len(l.result) && l.result[next] == nil {
		next++
	}
	switch {
	case next == len(l.theirs) && !weGoOn, weGoOn && next == l.inTheirs[r.to]:
	case next > 0:
		set(&last.after, l.theirs[next-1].after)
	case l.kind == declarations && len(l.theirs) > 0:
		last.after = "\n\n"
	}
}

// spaceAfterOurEnd gives our last item their space after it, if their list goes on.
func (l *listMerge) spaceAfterOurEnd() {
	i := slices.Index(l.inOurs, len(l.ours)-1)
	if len(l.ours) == 0 || i == gone || l.inTheirs[i] == gone {
		return
	}
	t := l.inTheirs[i]
	if l.result[t] != nil && slices.ContainsFunc(l.result[t+1:], func(it *merged) bool { return it != nil }) {
		l.result[t].after = l.theirs[t].after
	}
}

func (l *listMerge) write(head string) string {
	var all []merged
	for j, inserted := range l.inserted {
		if all = append(all, inserted...); j < len(l.result) && l.result[j] != nil {
			all = append(all, *l.result[j])
		}
	}
	// If we removed their last items, the one before them takes the space of the list's end.
	if n := len(l.result); n > 0 && l.result[n-1] == nil && len(all) > 0 && strings.Count(all[len(all)-1].after, "\n") > 1 &&
		!slices.ContainsFunc(l.ours, func(it *item) bool { return it.code == all[len(all)-1].code }) {
		all[len(all)-1].after = l.theirs[n-1].after
	}
	out := []byte(head)
	for i, it := range all {
		last := i == len(all)-1
		breaks := strings.Contains(it.after, "\n")
		if endsInComment := it.remark != "" || it.code == ""; !breaks && (endsInComment && (!last || l.kind != arguments) || !last && !l.kind.commas()) {
			it.after, breaks = "\n"+it.after, true
		}
		if it.lines != "" {
			out = append([]byte(strings.TrimRight(string(out), " \t")), it.lines+it.after...)
			continue
		}
		out = append(out, it.doc+it.code...)
		if l.kind.commas() && it.code != "" && (!last || breaks) {
			out = append(out, ',')
		}
		out = append(out, it.remark+it.after...)
	}
	return string(out)
}
