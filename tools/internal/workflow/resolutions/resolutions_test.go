package resolutions

import (
	"strings"
	"testing"
)

func TestLearnAndRecall(t *testing.T) {
	const (
		above = "func f() {\n\tif a {\n\t\tg()\n\t}\n"
		hunk  = "<<<<<<< target\n\tx(1)\n||||||| old base\n\tx(0)\n=======\n\tx(2)\n>>>>>>> patch\n"
		below = "\th()\n\ti()\n\tj()\n\tk()\n}\n"
	)
	for _, c := range []struct {
		name, resolved, want string
		remembered           bool
	}{
		{"a line", above + "\tx(3)\n" + below, "\tx(3)\n", true},
		{"nothing", above + below, "", true},
		{"lines like those around it", above + "\tif b {\n\t\tg()\n\t}\n\th()\n\tx(3)\n" + below, "\tif b {\n\t\tg()\n\t}\n\th()\n\tx(3)\n", true},
		{"with an edit far away", above + "\tx(3)\n" + strings.Replace(below, "k()", "l()", 1), "\tx(3)\n", true},
		{"with an edit beside it", above + "\tx(3)\n" + strings.Replace(below, "i()", "l()", 1), "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := Known{}
			r.Learn(above+hunk+below, c.resolved)
			got, n := r.Recall(strings.ReplaceAll(hunk, "\t", "    "))
			if (n == 1) != c.remembered || c.remembered && got != c.want {
				t.Errorf("recalled %d as %q, want %v and %q", n, got, c.remembered, c.want)
			}
			if _, n := r.Recall(strings.Replace(hunk, "x(1)", "x(4)", 1)); n != 0 {
				t.Error("recalled another conflict")
			}
		})
	}
}
