package status

import (
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

func TestMarkdownKeepsReasonsAndDeviationsAsText(t *testing.T) {
	b := &series.Branch{Name: "1.30", Config: series.Config{Base: "v1.30.0", Revision: 2}}
	b.Build.Deviations = []string{"1. No <cgo>.\n# Really", "- a `b_c` d_e", "odd ` <b>"}
	table := Table{Fixes: []Row{{Name: "gone", Branches: map[string]Cell{"1.30": {Status: series.Upstream, Reason: "![x](y) & |z|"}}}}}
	got := Markdown(table, []*series.Branch{b})
	for _, line := range []string{
		"This branch carries no fix.",
		`- **gone**: upstream already. !\[x\](y) &amp; \|z\|`,
		`- 1\. No &lt;cgo&gt;. \# Really`,
		"- \\- a `b_c` d\\_e",
		"- odd \\` &lt;b&gt;",
	} {
		if !strings.Contains(got, "\n"+line+"\n") {
			t.Errorf("no line %s in\n%s", line, got)
		}
	}
}
