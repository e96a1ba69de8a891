package merge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// Skip is a change to a test or doc that was left out, because the target lacks what it changes.
type Skip struct {
	File string `json:"file"`
	// What is the part of the file that the target lacks.
	What string `json:"what"`
}

func (s Skip) String() string { return s.File + " (" + s.What + ")" }

var testOrDoc = regexp.MustCompile(`(_test\.go|\.bats|\.md|\.rst|\.adoc)$|(^|/)testdata/|^(tests?|e2e|integration|docs?|Documentation)/`)

func (p *porter) maySkip(name string) bool { return p.SkipMissing && testOrDoc.MatchString(name) }

func (p *porter) skip(name, what string) {
	if s := (Skip{name, what}); !slices.Contains(p.skipped, s) {
		p.skipped = append(p.skipped, s)
	}
}

// withoutMissing returns ours without its changes to what the target lacks.
func (p *porter) withoutMissing(name, base, ours, theirs string) string {
	if gofmt.Covers(name) {
		_, m := mergeGo(base, ours, theirs)
		for _, pair := range m.orphans {
			old, changed := pair[0].doc+pair[0].code+pair[0].remark, pair[1].doc+pair[1].code+pair[1].remark
			label := pair[0].key + pair[0].name
			// The name may live on in another place, and then a person should look.
			if strings.Count(ours, changed) == 1 && !strings.Contains(theirs, label) {
				ours = strings.Replace(ours, changed, old, 1)
				p.skip(name, label)
			}
		}
		return ours
	}
	all := chunks(base, ours, theirs)
	var kept strings.Builder
	for _, c := range all {
		if c.conflicts() && len(c.theirs) == 0 && changesWithin(c) && !strings.Contains(theirs, longestLine(c.base)) {
			p.skip(name, "the lines from "+quoteStart(c.base))
			c.ours = c.base
		}
		kept.WriteString(strings.Join(c.ours, ""))
	}
	return kept.String()
}

// changesWithin reports whether we only change a chunk's lines, and add nothing before or after them.
func changesWithin(c chunk) bool {
	return !slices.ContainsFunc(linediff.Diff(c.base, c.ours), func(e linediff.Edit) bool { return e.A1 == 0 || e.A0 == len(c.base) })
}

func longestLine(lines []string) string {
	longest := ""
	for _, line := range lines {
		if line = strings.TrimSpace(line); len(line) > len(longest) {
			longest = line
		}
	}
	return longest
}

func quoteStart(lines []string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(strings.Join(lines, "")), "\n")
	return fmt.Sprintf("%.60q", first)
}
