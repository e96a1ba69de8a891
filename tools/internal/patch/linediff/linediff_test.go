package linediff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func checkEdits(t *testing.T, a, b []string) []Edit {
	t.Helper()
	edits := Diff(a, b)
	var got []string
	done := 0
	for i, e := range edits {
		if i > 0 && e.A0 <= done || e.A0 == e.A1 && e.B0 == e.B1 {
			t.Fatalf("%q to %q: edit %d of %v is empty or touches the last", a, b, i, edits)
		}
		got, done = slices.Concat(got, a[done:e.A0], b[e.B0:e.B1]), e.A1
	}
	if got = append(got, a[done:]...); !slices.Equal(got, b) {
		t.Fatalf("%v turns %q into %q, want %q", edits, a, got, b)
	}
	return edits
}

func TestRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sequence := func(length, alphabet int) (words []string) {
		for range random.IntN(length) {
			words = append(words, fmt.Sprint(random.IntN(alphabet)))
		}
		return words
	}
	for i := range 1000 {
		checkEdits(t, sequence(5+i/4, 2+i%20), sequence(5+i/4, 2+i%20))
	}
}

func TestManyDifferencesStayApart(t *testing.T) {
	var a, b []string
	for i := range 500 {
		a, b = append(a, fmt.Sprint(i), "old"), append(b, fmt.Sprint(i), "new")
	}
	if edits := checkEdits(t, a, b); len(edits) != 500 {
		t.Errorf("%d edits, want 500", len(edits))
	}
}

func TestInsertionCoversWholeBlock(t *testing.T) {
	const added, kept = "// Doc.\nfunc a() {\n}\n\n", "// Doc.\nfunc b() {\n}\n"
	if edits := Diff(Split(kept), Split(added+kept)); !slices.Equal(edits, []Edit{{0, 0, 0, 4}}) {
		t.Errorf("the edits are %v", edits)
	}
}

func FuzzDiff(f *testing.F) {
	f.Add("abcabba", "cbabac")
	f.Add("", "a} \t")
	f.Fuzz(func(t *testing.T, a, b string) { checkEdits(t, strings.Split(a, ""), strings.Split(b, "")) })
}
