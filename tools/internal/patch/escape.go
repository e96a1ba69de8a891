package patch

import (
	"slices"
	"strconv"
	"strings"
)

// escapedField lists the lines of a message, counted from 1, that were prefixed with " " or "> " on export.
const escapedField = "X-Kubequilt-Escaped"

// FormatEscaped is like Format, but writes a body in which some lines are prefixed with " " or "> " so that
// other tools ignore them. Parse restores the original body.
func (h Header) FormatEscaped(body string) string {
	own, numbers := strings.Split(h.Body, "\n"), ""
	for i, line := range strings.Split(body, "\n") {
		if i < len(own) && line != own[i] {
			numbers += " " + strconv.Itoa(i+1)
		}
	}
	if h.Body = body; numbers == "" {
		return h.Format()
	}
	return strings.Replace(h.Format(), "\nSubject:", "\n"+escapedField+":"+numbers+"\nSubject:", 1)
}

// unescaped is a copy of a body's lines as they were before FormatEscaped.
func unescaped(lines []string, numbers string) []string {
	lines = slices.Clone(lines)
	for number := range strings.FieldsSeq(numbers) {
		n, err := strconv.Atoi(number)
		if err != nil || n < 1 || n > len(lines) {
			continue
		}
		line, quoted := strings.CutPrefix(lines[n-1], "> ")
		if !quoted {
			line = strings.TrimPrefix(line, " ")
		}
		lines[n-1] = line
	}
	return lines
}
