package patch

import (
	"errors"
	"regexp"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

const (
	noBreakSpace     = "\u00a0"
	getRawFile       = "download the raw file instead"
	lostLineBreaks   = "the patch has lost its line breaks, as text pasted from a web page does; " + getRawFile
	hasNoBreakSpaces = "the patch has no-break spaces (U+00A0), as text pasted from a web page or a mail does; " + getRawFile
)

var (
	collapsedDiff = regexp.MustCompile(`\+\+\+ \S.*@@ -\d|diff --git .*(rename from |mode 1\d{5})`)
	contextHunk   = regexp.MustCompile(`^\*\*\* \d+(,\d+)? \*\*\*\*`)
)

// checkIsText rejects, by name, the kinds of file that people mistake for a patch.
func checkIsText(text string) error {
	if textfile.IsWebPage(text) {
		return errors.New("the file is a web page (HTML), not a patch; " + getRawFile)
	}
	for _, magic := range []string{"\x1f\x8b", "\xfd7zXZ", "BZh91AY", "\x28\xb5\x2f\xfd", "PK\x03\x04"} {
		if strings.HasPrefix(text, magic) {
			return errors.New("the file is compressed; unpack it first")
		}
	}
	return nil
}

// strayDiff describes a line that is outside every diff but looks like part of one, which means that a change
// would be skipped. For any other line it returns "".
func strayDiff(line, next string) string {
	switch {
	case strings.HasPrefix(line, "@@ -") && hunkHeader.MatchString(line):
		return "a hunk with no `---` and `+++` lines or other hunk right above it"
	case strings.HasPrefix(line, "@@"+noBreakSpace):
		return hasNoBreakSpaces
	case strings.HasPrefix(line, "***************") && contextHunk.MatchString(next):
		return "this is a context diff (`diff -c`); make it again with `diff -u`, or convert it with `filterdiff --format=unified`"
	case (strings.HasPrefix(line, "diff -") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")) && collapsedDiff.MatchString(line):
		return lostLineBreaks
	}
	return ""
}

func whyNoDiff(text string) error {
	for line := range strings.Lines(text) {
		switch {
		case (strings.Contains(line, "+++ ") || strings.Contains(line, "diff --git ")) && collapsedDiff.MatchString(line):
			return errors.New(lostLineBreaks)
		case strings.HasPrefix(line, "\x1b[") && strings.Contains(line, "@@ -"):
			return errors.New("the patch has a terminal's colour codes; make it again with --no-color")
		case strings.HasPrefix(strings.TrimLeft(line, " \t>"), "@@ -"):
			return errors.New("no unified diff found: its lines are indented or quoted, as in a web page or a reply; " + getRawFile)
		}
	}
	return errors.New("no unified diff found: expected a `diff --git` line, or `---` and `+++` lines and a hunk")
}

// whySpacingDiffers names the cause when a patch's line and the file's differ in white space alone.
func whySpacingDiffers(expected, found string) string {
	switch {
	case strings.Contains(expected, noBreakSpace) && !strings.Contains(found, noBreakSpace):
		return hasNoBreakSpaces
	case strings.Contains(found, "\t") && !strings.Contains(expected, "\t"):
		return "the patch has spaces where the file has tabs, as text pasted from a terminal or a web page does; " + getRawFile
	case strings.HasSuffix(expected, "\r\n") != strings.HasSuffix(found, "\r\n"):
		return "only one of the patch and the file has CRLF line ends"
	}
	return "only white space differs"
}
