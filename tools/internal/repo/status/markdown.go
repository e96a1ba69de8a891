package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Markdown gives the release notes of the table's branches, newest first.
// They say what a branch carries, and nothing of test results.
func Markdown(table Table, branches []*series.Branch) string {
	var out strings.Builder
	out.WriteString("# Release notes\n")
	section := func(title string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&out, "\n### %s\n\n- %s\n", title, strings.Join(items, "\n- "))
		}
	}
	for _, b := range slices.Backward(branches) {
		fmt.Fprintf(&out, "\n## kubelet %s, revision %d\n", literal(b.Base), b.Revision)
		if len(b.Entries) == 0 {
			out.WriteString("\nThis branch carries no fix.\n")
		}
		summaries := map[string]string{}
		var fixes, omitted, build []string
		for _, row := range table.Fixes {
			summaries[row.Name] = row.Summary
			if cell := row.Branches[b.Name]; cell.Status != series.Carried {
				omitted = append(omitted, strings.TrimSpace(fmt.Sprintf("**%s**: %s. %s", literal(row.Name), Words(cell.Status), prose(cell.Reason))))
			}
		}
		for _, e := range b.Entries {
			fixes = append(fixes, fixNote(e, summaries[e.Fix]))
		}
		if b.Build.Go != "" {
			build = append(build, "Built with "+literal(b.Build.Go)+".")
		}
		for _, deviation := range b.Build.Deviations {
			build = append(build, startOfLine(prose(deviation)))
		}
		section("Fixes", fixes)
		section("Not carried", omitted)
		section("How the build differs from upstream's", build)
	}
	return out.String()
}

func fixNote(e *series.Entry, summary string) string {
	lines := []string{fmt.Sprintf("**%s**: %s", literal(e.Fix), literal(cmp.Or(e.Patch.Subject, e.File())))}
	if summary != "" {
		lines = append(lines, startOfLine(prose(summary)))
	}
	if upstream := slices.Concat(e.Patch.Values(series.TrailerStatus), e.Patch.Values(series.TrailerIssue)); len(upstream) > 0 {
		lines = append(lines, "Upstream: "+literal(strings.Join(upstream, ", ")))
	}
	return strings.Join(lines, "\n  - ")
}

// Entities, unlike backslashes, stop HTML in every dialect of Markdown.
var escaper = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
	"{", `\{`, "}", `\}`, "#", `\#`, "|", `\|`, "~", `\~`, "$", `\$`,
)

// literal escapes text and puts it on one line, so that it renders as it was typed.
func literal(text string) string { return escaper.Replace(strings.Join(strings.Fields(text), " ")) }

// prose is like literal, but keeps plain `code spans`.
func prose(text string) string {
	parts := strings.Split(strings.Join(strings.Fields(text), " "), "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") {
		return literal(text)
	}
	for i := 0; i < len(parts); i += 2 {
		parts[i] = escaper.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

// startOfLine keeps escaped text from opening a list or a rule.
func startOfLine(text string) string {
	rest := strings.TrimLeft(text, "0123456789")
	if rest != "" && strings.ContainsRune("-+.)", rune(rest[0])) {
		return text[:len(text)-len(rest)] + `\` + rest
	}
	return text
}
