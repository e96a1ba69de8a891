package importer

import (
	"cmp"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Position is where the patches go. At most one field is set. With none, new
// patches go last, and those that the series has keep their places.
type Position struct {
	First         bool
	Before, After string
}

// slot is a place in the new series: for a patch that is imported, or for one that the import does not affect.
type slot struct {
	item  *item
	entry *series.Entry
}

// arrange merges the items into the series. They keep their order among themselves.
func (p Position) arrange(b *series.Branch, items []*item) ([]slot, error) {
	replaced := map[*series.Entry]bool{}
	var pending, slots []slot
	for _, it := range items {
		replaced[it.old], pending = true, append(pending, slot{item: it})
	}
	for _, e := range b.Entries {
		switch {
		case !replaced[e]:
			slots = append(slots, slot{entry: e})
		case p == Position{}:
			n := 1 + slices.IndexFunc(pending, func(s slot) bool { return s.item.old != nil })
			slots, pending = append(slots, pending[:n]...), pending[n:]
		}
	}
	at := len(slots)
	if anchor := cmp.Or(p.Before, p.After); anchor != "" {
		at = slices.IndexFunc(slots, func(s slot) bool { return s.entry.Fix == anchor })
		switch {
		case b.Entry(anchor) == nil:
			return nil, fault.BadInput("branch %s does not carry %q; %s lists its fixes", b.Name, anchor, series.Path(b.Name, "series"))
		case at < 0:
			return nil, fault.BadInput("%s is one of the patches to import, so it cannot mark their place; name another fix", anchor)
		case p.After != "":
			at++
		}
	} else if p.First {
		at = 0
	}
	return slices.Insert(slots, at, pending...), nil
}
