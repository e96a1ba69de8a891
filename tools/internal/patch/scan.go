package patch

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxTrimmed is how many blank context lines an editor may have taken off the end of a patch.
const maxTrimmed = 2

var (
	hunkHeader     = regexp.MustCompile(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	gitHeaderField = regexp.MustCompile(`^(--- |index |(old|new|new file|deleted file) mode |(copy|rename) (from|to) |(dis)?similarity index |GIT binary patch|Binary files )`)
	binaryHeader   = regexp.MustCompile(`^(literal|delta) \d`)
)

// section is the lines of one file's diff.
type section struct{ start, end int }

// scanner finds the diffs in a text, and repairs in place the damage that editors do when they save it.
type scanner struct {
	lines  []string
	offset int // of lines in their file
	at     int
	// lineEnd is the line end of the diff's own header lines. It distinguishes a diff that was saved with CRLF from
	// one that changes a CRLF file.
	lineEnd string
}

func (s *scanner) errorf(at int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", s.offset+at+1, fmt.Sprintf(format, args...))
}

// peek returns a line at or below the current one, or "" past the end.
func (s *scanner) peek(ahead int) string {
	if s.at+ahead >= len(s.lines) {
		return ""
	}
	return s.lines[s.at+ahead]
}

// take consumes a line of a diff, and returns it as it was before it was saved.
func (s *scanner) take() string {
	if s.lineEnd != "\n" {
		if text, found := strings.CutSuffix(s.lines[s.at], s.lineEnd); found {
			s.lines[s.at] = text + "\n"
		} else if s.at == len(s.lines)-1 { // its line end was cut short
			s.lines[s.at] = strings.TrimRight(text, "\r\n") + "\n"
		}
	}
	s.at++
	return s.lines[s.at-1]
}

func (s *scanner) sections() ([]section, error) {
	var sections []section
	for s.at < len(s.lines) {
		start, line := s.at, s.peek(0)
		isGit := strings.HasPrefix(line, "diff --git ") && gitHeaderField.MatchString(s.peek(1))
		if !isGit && !startsPlainDiff(s.lines[s.at:]) {
			if problem := strayDiff(line, s.peek(1)); problem != "" {
				return nil, s.errorf(s.at, "%s", problem)
			}
			s.at++
			continue
		}
		s.lineEnd = line[len(strings.TrimRight(line, "\r\n")):]
		if isGit {
			s.gitHeader()
		}
		if startsPlainDiff(s.lines[s.at:]) {
			s.take()
			s.take()
			for strings.HasPrefix(s.peek(0), "@@ -") {
				if err := s.hunk(); err != nil {
					return nil, err
				}
			}
		} else if strings.HasPrefix(s.peek(0), "--- ") {
			return nil, s.errorf(s.at, "no `+++` line and hunk follow; the patch is cut short, or has lost line breaks")
		}
		sections = append(sections, section{start, s.at})
	}
	return sections, nil
}

func startsPlainDiff(lines []string) bool {
	return len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") && strings.HasPrefix(lines[2], "@@ -")
}

// gitHeader consumes the lines from `diff --git` to `---`, or to the end of binary content.
func (s *scanner) gitHeader() {
	line := s.take()
	for gitHeaderField.MatchString(s.peek(0)) && !strings.HasPrefix(s.peek(0), "--- ") {
		if line = s.take(); line == "GIT binary patch\n" {
			break
		}
	}
	if line != "GIT binary patch\n" {
		return
	}
	for binaryHeader.MatchString(s.peek(0)) {
		for line = s.take(); line != "\n"; line = s.take() {
			if s.at == len(s.lines) { // an editor took the closing blank line
				s.lines = append(s.lines, "\n")
			}
		}
	}
}

// hunk consumes a hunk. It checks the line counts, because the library treats lines past the count as comments.
func (s *scanner) hunk() error {
	header := s.at
	m := hunkHeader.FindStringSubmatch(s.take())
	if m == nil {
		return s.errorf(header, "malformed hunk header %.200q", strings.TrimSpace(s.lines[header]))
	}
	if next := s.peek(0); next == "" || strings.HasPrefix(next, "@@ -") || strings.HasPrefix(next, "diff ") {
		return s.errorf(header, "the hunk has no lines: either the patch is cut short, or %s", lostLineBreaks)
	}
	before, after := hunkCount(m[1]), hunkCount(m[2])
	for (before > 0 || after > 0) && s.at < len(s.lines) {
		switch line := s.take(); line[0] {
		case '\t': // as GNU patch does, take it for context that lost its space
			s.lines[s.at-1] = " " + line
			fallthrough
		case ' ', '\n':
			before--
			after--
		case '-':
			before--
		case '+':
			after--
		case '\\':
		default:
			if strings.HasPrefix(line, noBreakSpace) {
				return s.errorf(s.at-1, "%s", hasNoBreakSpaces)
			}
			return s.errorf(s.at-1, "the hunk at line %d is shorter than its header says, or this line lacks its leading space, + or -", s.offset+header+1)
		}
		if s.at == len(s.lines) && before == after && 0 < before && before <= maxTrimmed && strings.IndexAny(s.lines[s.at-1], " \n") == 0 {
			s.lines = append(s.lines, "\n")
		}
	}
	if before != 0 || after != 0 {
		return s.errorf(header, "the hunk does not have the number of lines that its header says; is the patch cut short?")
	}
	if strings.HasPrefix(s.peek(0), `\`) {
		s.take()
	}
	for i := s.at; i < len(s.lines) && strings.IndexAny(s.lines[i], " +-") == 0; i++ {
		if text := strings.TrimSpace(s.lines[i]); text == "--" || text == "---" || startsPlainDiff(s.lines[i:]) {
			break
		}
		if s.lines[i][0] != ' ' {
			return s.errorf(i, "the hunk at line %d is longer than its header says", s.offset+header+1)
		}
	}
	return nil
}

func hunkCount(text string) int {
	if text == "" {
		return 1
	}
	n, _ := strconv.Atoi(text) // a number that overflows becomes the largest int, which is just as wrong
	return n
}
