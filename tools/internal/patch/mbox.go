package patch

import (
	"regexp"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// endsQuoting matches the lines after which a "From " line starts another mail, instead of being quoted in a
// message: a diff, a signature, or a header that only sent mail has.
var endsQuoting = regexp.MustCompile(`^(diff --git |@@ -\d|-- \r*\n|(?i:Message-ID:|Content-Transfer-Encoding: *base64|Subject: *(Re:|\[[^\]]*\b0+/\d+\])))`)

// SplitMails cuts an mbox into its mails, of which some may have no diff, as a
// cover letter has none. Any other file is returned whole.
func SplitMails(data []byte) [][]byte {
	texts := splitMails(decode(data))
	if len(texts) == 1 {
		return [][]byte{data}
	}
	mails := make([][]byte, len(texts))
	for i, text := range texts {
		mails[i] = []byte(text)
	}
	return mails
}

// decode converts the two forms that cannot be split into lines as they are: UTF-16, and CR line breaks.
func decode(data []byte) string {
	text := textfile.Decode(data)
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}

func splitMails(text string) []string {
	var mails []string
	start, at, complete := 0, 0, false
	for line := range strings.Lines(text) {
		if !complete {
			complete = endsQuoting.MatchString(line)
		} else if bare := strings.TrimPrefix(line, "\ufeff"); startsMail(bare, text[at+len(line):]) {
			mails = append(mails, text[start:at])
			start, complete = at+len(line)-len(bare), false
		}
		at += len(line)
	}
	return append(mails, text[start:])
}

func startsMail(line, rest string) bool {
	if !strings.HasPrefix(line, "From ") || !mboxLine.MatchString(line) {
		return false
	}
	next, _, _ := strings.Cut(rest, "\n")
	return fieldLine.MatchString(next)
}
