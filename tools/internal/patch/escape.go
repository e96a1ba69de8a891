package patch

import (
	"slices"
	"strconv"
	"strings"
)

// escapedField lists the lines of a message, from 1, that have gained " " or "> " on their way out.
const escapedField = "X-Kubequilt-Escaped"

// FormatEscaped is Format with another body: the header's own, in which some lines have gained
// " " or "> " so that other tools pass over them. Parse gives the header's own body back.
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
