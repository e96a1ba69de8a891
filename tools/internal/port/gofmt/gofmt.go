// Package gofmt holds a change to gofmt's rules without blaming it for the
// lines around it: today's gofmt rewrites the comments of old releases.
package gofmt

import (
	"bytes"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch/linediff"
)

// Change formats what differs between two versions of a file, and leaves alone
// what gofmt would have rewritten in the old version too.
func Change(old, changed []byte) ([]byte, error) {
	formatted, err := source(changed)
	if err != nil || bytes.Equal(formatted, changed) {
		return formatted, err
	}
	inherited := map[string]bool{}
	if oldFormatted, err := source(old); err == nil {
		a, b := linediff.Split(string(old)), linediff.Split(string(oldFormatted))
		for _, e := range linediff.Diff(a, b) {
			inherited[rewrite(a, b, e)] = true
		}
	}
	a, b := linediff.Split(string(changed)), linediff.Split(string(formatted))
	var out strings.Builder
	done := 0
	for _, e := range linediff.Diff(a, b) {
		if !inherited[rewrite(a, b, e)] {
			out.WriteString(strings.Join(a[done:e.A0], "") + strings.Join(b[e.B0:e.B1], ""))
			done = e.A1
		}
	}
	return []byte(out.String() + strings.Join(a[done:], "")), nil
}

// rewrite identifies an edit by its text, and an insertion also by the line below it.
func rewrite(a, b []string, e linediff.Edit) string {
	return strings.Join(a[e.A0:min(max(e.A1, e.A0+1), len(a))], "") + "\x00" + strings.Join(b[e.B0:e.B1], "")
}

// source is format.Source for a whole file: that one takes a fragment too.
func source(src []byte) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = format.Node(&out, files, file)
	return out.Bytes(), err
}

// Check reports, as "LINE: problem", a change that does not parse or is not formatted.
func Check(old, changed []byte) error {
	if changesAreClean(old, changed) {
		return nil
	}
	formatted, err := Change(old, changed)
	if err != nil {
		return err
	}
	if edits := linediff.Diff(linediff.Split(string(changed)), linediff.Split(string(formatted))); len(edits) > 0 {
		return fmt.Errorf("%d: not gofmt-clean; run gofmt on the lines that the patch changes", edits[0].A0+1)
	}
	return nil
}

// Covers reports whether a path is Go source, and not test data that looks like it.
func Covers(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.Contains("/"+name, "/testdata/")
}
