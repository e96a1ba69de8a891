package port

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/port/typecheck"
)

func (o *Outcome) addProblems(r Request, problems []typecheck.Problem) error {
	for _, p := range problems {
		reason := fmt.Sprintf("line %d does not type-check: %s", p.Line, p.Message)
		if p.Symbol != "" {
			side, err := o.whoLacks(r, p.Symbol, p.File)
			if err != nil {
				return err
			}
			reason += "; " + side
		}
		o.Conflicts = append(o.Conflicts, merge.Conflict{File: p.File, Reason: reason, Compile: true, Symbols: strings.Fields(p.Symbol)})
	}
	return nil
}

// addGaps makes a conflict of what the merged tree plainly lacks. It stands in for the type check.
func (o *Outcome) addGaps(r Request, merged *merge.Result) error {
	gaps, err := merged.Gaps(o.Tree)
	for _, g := range gaps {
		if g.Symbol != "" && err == nil {
			g.Reason, err = o.whoLacks(r, g.Symbol, g.File)
		}
		o.Conflicts = append(o.Conflicts, merge.Conflict{File: g.File, Reason: g.Reason, Compile: g.Symbol != "", Symbols: strings.Fields(g.Symbol)})
	}
	return err
}

// whoLacks says which side is without a symbol that a file needs, going by the lines that the port changes.
func (o *Outcome) whoLacks(r Request, symbol, file string) (string, error) {
	ported, err := patch.Between(patch.Header{}, r.Target, o.Tree)
	if err != nil {
		return "", err
	}
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(symbol[strings.LastIndexAny(symbol, "./")+1:]) + `\b`)
	mentions := map[byte]int{}
	for _, lines := range changedLines(ported) {
		for _, line := range lines {
			mentions[line[0]] += len(name.FindAllString(line, -1))
		}
	}
	switch {
	case mentions['-'] > mentions['+']:
		return "the patch removes " + symbol + ", which the target still uses", nil
	case mentions['+'] == 0:
		return "the target needs " + symbol + ", which the patch lacks", nil
	case r.Provider != nil:
		return strings.TrimSuffix("the target lacks "+symbol+", "+r.Provider(symbol, path.Dir(file)), ", "), nil
	}
	return "the target lacks " + symbol, nil
}

// oncePerFile joins the conflicts of each file into one, with a line for each reason.
// The reason for the markers comes last, where the number of places can follow it.
func oncePerFile(conflicts []merge.Conflict) []merge.Conflict {
	joined := []merge.Conflict{}
	for _, c := range conflicts {
		i := slices.IndexFunc(joined, func(other merge.Conflict) bool { return other.File == c.File })
		if i < 0 {
			joined = append(joined, c)
			continue
		}
		reasons := strings.Split(joined[i].Reason, "\n")
		if at := len(reasons) - min(joined[i].Hunks, 1); !slices.Contains(reasons, c.Reason) {
			reasons = slices.Insert(reasons, at, c.Reason)
		}
		joined[i].Reason, joined[i].Hunks = strings.Join(reasons, "\n"), joined[i].Hunks+c.Hunks
		joined[i].Compile, joined[i].Symbols = joined[i].Compile && c.Compile, slices.Concat(joined[i].Symbols, c.Symbols)
	}
	return joined
}
