package patch_test

import (
	"slices"
	"testing"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

func TestHeaderRoundTrip(t *testing.T) {
	for _, h := range []patch.Header{
		{Subject: "Bare"},
		{Author: "Zoë", Email: "z@example.com", Subject: "Größe: 大", Body: "Naïve.\n\nRequires: x"},
		{Author: `Team, "node" (CPU)`, Email: "t@example.com", Subject: "[1.27] $(id) <b>", Date: time.Unix(1e9, 0).In(time.FixedZone("", -3600))},
		{Subject: "Rule", Body: "Above\n---\nBelow\n\n    indented"},
	} {
		p, err := patch.Parse([]byte(h.Format() + change))
		must(t, err)
		if p.Author != h.Author || p.Email != h.Email || p.Message() != h.Message() || !p.Date.Equal(h.Date) {
			t.Errorf("%+v is read as %+v", h, p.Header)
		}
	}
}

func TestDiffInMessageStaysText(t *testing.T) {
	p, err := patch.Parse([]byte(patch.Header{Subject: "Quote", Body: create("b/quoted")}.Format() + change))
	must(t, err)
	if paths := p.Paths(); !slices.Equal(paths, []string{"f"}) {
		t.Errorf("the patch changes %q", paths)
	}
}

func TestTrailers(t *testing.T) {
	const body = "Why.\n\nRequires: a\n\nrequires: b"
	h := patch.Header{Body: body}
	h.AddTrailer("Fix", "x")
	if got := h.Values("REQUIRES"); !slices.Equal(got, []string{"a", "b"}) || h.Body != body+"\nFix: x" {
		t.Errorf("the values are %q in %q", got, h.Body)
	}
	if h.RemoveTrailers("fix"); h.Body != body {
		t.Errorf("the body is %q", h.Body)
	}
}
