package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// text collects human-readable output. Tabs align columns.
type text struct{ strings.Builder }

func (t *text) line(format string, args ...any) {
	t.WriteString(fmt.Sprintf(format, args...) + "\n")
}

// indented writes lines that are not part of a table.
func (t *text) indented(indent, lines string) {
	for line := range strings.SplitSeq(lines, "\n") {
		t.line("%s%s", indent, strings.ReplaceAll(line, "\t", "  "))
	}
}

// print writes what describe writes. Under --json it keeps value for finish instead.
func (a *app) print(value any, describe func(*text)) (err error) {
	if a.json {
		a.result, err = json.Marshal(value)
		return err
	}
	var t text
	describe(&t)
	w := tabwriter.NewWriter(a.stdout, 0, 4, 2, ' ', 0)
	if _, err := io.WriteString(w, t.String()); err != nil {
		return err
	}
	return w.Flush()
}

// oneOrAll shapes the JSON result: an object for one branch, an array for "all".
func oneOrAll[T any](args []string, results []T) any {
	if branchOrAll(args) != series.All && len(results) == 1 {
		return results[0]
	}
	return append([]T{}, results...)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// finish writes the JSON of a command that has ended with this error and exit code.
// A failure adds both to the command's object, or is the whole object if there is none.
// An array, which is the result for all branches, has no place for them.
func (a *app) finish(failure error, code int) error {
	out := a.result
	if failure != nil {
		var err error
		if out, err = withFailure(out, failure, code); err != nil {
			return err
		}
	}
	if out == nil {
		return nil
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(out)
}

func withFailure(result json.RawMessage, failure error, code int) (json.RawMessage, error) {
	if bytes.HasPrefix(result, []byte("[")) {
		return result, nil
	}
	fields, added := map[string]json.RawMessage{}, map[string]any{"error": failure.Error(), "exitCode": code}
	if result != nil {
		if err := json.Unmarshal(result, &fields); err != nil {
			return nil, err
		}
	}
	for name, value := range fields {
		added[name] = value
	}
	return json.Marshal(added)
}

// asksForJSON finds --json in a command line that could not be parsed.
func asksForJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}
