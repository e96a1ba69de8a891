package typecheck

import (
	"cmp"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// typeError is a Problem with its place in a report.
type typeError struct {
	Problem
	pos token.Pos
	in  *report
}

var (
	missingSymbol = regexp.MustCompile(`^undefined: ([\pL\w.]+)|has no (?:field or )?method ([\pL\w]+)|^unknown field ([\pL\w]+)|\(missing method ([\pL\w]+)\)|^could not import (\S+) \(no such package`)
	notUsed       = regexp.MustCompile(`^declared and not used| imported (as \S+ )?and not used`)
	// incidental is what can differ between two reports of one error: a position, or a package's path before its name.
	incidental = regexp.MustCompile(`\.go:\d+(:\d+)?|("[\w./-]+"|\w+)\.\b`)
)

func (r *report) add(e types.Error) {
	if strings.HasPrefix(e.Msg, "\t") { // it continues the last error
		return
	}
	at := e.Fset.PositionFor(e.Pos, false)
	p := Problem{File: at.Filename, Line: at.Line, Message: strings.Join(strings.Fields(e.Msg), " ")}
	if match := missingSymbol.FindStringSubmatch(p.Message); match != nil {
		p.Symbol = cmp.Or(match[1:]...)
	}
	r.errors = append(r.errors, typeError{p, e.Pos, r})
}

// errorsOf gathers the errors of reports, in order, and once each though variants share files.
func errorsOf(reports []*report) []typeError {
	var all []typeError
	counted := map[Problem]*report{}
	for _, r := range reports {
		for _, e := range r.errors {
			if first := counted[e.Problem]; first == nil || first == r {
				counted[e.Problem], all = r, append(all, e)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b typeError) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return all
}

// subtract removes one error for each that the target had, wherever in the file its line has gone.
func subtract(errs, inherited []typeError) []typeError {
	identity := func(e typeError) string { return e.File + " " + incidental.ReplaceAllString(e.Message, "") }
	count := map[string]int{}
	for _, e := range inherited {
		count[identity(e)]++
	}
	return slices.DeleteFunc(errs, func(e typeError) bool {
		count[identity(e)]--
		return count[identity(e)] >= 0
	})
}
