package port

import (
	"testing"
)

func TestMergeMessage(t *testing.T) {
	const top = "Subject\n\nWhy.\n\n"
	for _, c := range []struct{ name, old, changed, target, want string }{
		{"a new trailer beside the target's own", top + "Requires: a\n", top + "Requires: a\nProof-E2E: x\n", top + "Requires: b\n", top + "Proof-E2E: x\nRequires: b\n"},
		{"a replaced trailer", top + "A: 1\nB: 1\n", top + "A: 1\nB: 2\n", top + "A: 1\nB: 1\nC: 1\n", top + "A: 1\nB: 2\nC: 1\n"},
		{"a trailer that the target left out stays out", top + "A: 1\nB: 1\n", "New\n\nWhy.\n\nA: 1\nB: 1\n", top + "A: 1\n", "New\n\nWhy.\n\nA: 1\n"},
		{"the first trailer", "Subject\n", "Subject\n\nA: 1\n", "Subject\n\nOurs.\n", "Subject\n\nOurs.\n\nA: 1\n"},
		{"both replaced a trailer", top + "A: 1\n", top + "A: 2\n", top + "A: 3\n", ""},
		{"both reworded a line", top + "A: 1\n", "Subject\n\nHence.\n\nA: 1\n", "Subject\n\nThus.\n\nA: 1\n", ""},
	} {
		got, conflicts := MergeMessage(c.old, c.changed, c.target)
		if (conflicts > 0) != (c.want == "") || conflicts == 0 && got != c.want {
			t.Errorf("%s: got %d conflicts and\n%s\nwant\n%s", c.name, conflicts, got, c.want)
		}
	}
}
