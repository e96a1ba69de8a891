package exporter

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

var (
	// startsDiff matches what GNU patch acts on in a message, however far it is indented.
	startsDiff = regexp.MustCompile(`(?m)^[ \tX]*(@@ -\d|diff --git |\*{8,}\n[ \tX]*\*\*\* |Prereq:|\d+(,\d+)?[acd]\d+(,\d+)?$)`)
	// endsHeader matches what dpkg-source takes for the top of a diff.
	endsHeader = regexp.MustCompile(`(?m)^--- `)
	// endsMessage matches the line at which `git am` cuts a message.
	endsMessage = regexp.MustCompile(`(?m)^---$`)
	// overridesHeader matches a first line that `git am` prefers to the mail's own header.
	overridesHeader = regexp.MustCompile(`(?i)^(From:|Date:|Subject:|\[PATCH\])`)
)

// patchFile writes the step for GNU patch.
func (st *step) patchFile() (string, error) {
	body := startsDiff.ReplaceAllStringFunc(st.Body, func(lines string) string {
		return "> " + strings.ReplaceAll(lines, "\n", "\n> ")
	})
	return st.format(body)
}

// mail writes the step for `git am`.
func (st *step) mail() (string, error) {
	body := endsMessage.ReplaceAllString(st.Body, " $0")
	text, err := st.format(overridesHeader.ReplaceAllString(body, " $0"))
	if strings.Contains(text, "\r\n") {
		text = inBase64(text)
	}
	return text, err
}

// inBase64 encodes a mail's body. Otherwise `git am` would strip the CRs from changes to a CRLF file.
func inBase64(mail string) string {
	const lineLength = 76
	header, body, _ := strings.Cut(mail, "\n\n")
	header, _, _ = strings.Cut(header, "\nMIME-Version:")
	b := bytes.NewBufferString(header + "\nMIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: base64\n\n")
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(body)), lineLength) {
		b.Write(line)
		b.WriteByte('\n')
	}
	return b.String()
}

func (st *step) format(body string) (string, error) {
	var b strings.Builder
	b.WriteString(st.FormatEscaped(endsHeader.ReplaceAllString(body, " $0")))
	for _, f := range st.Files {
		old, _, err := st.sides(f)
		if err != nil {
			return "", err
		}
		b.WriteString(formatFile(*f, old))
	}
	return b.String(), nil
}

// formatFile is a file's diff, with what GNU patch and dpkg-source need beyond git.
func formatFile(f gitdiff.File, old *patch.File) string {
	if link := fs.FileMode(patch.Symlink); old != nil && old.Mode == patch.Symlink && !f.IsDelete && f.NewMode == 0 {
		f.OldMode, f.NewMode = link, link // GNU patch changes no link unless told that it is one
	}
	text := (&patch.Patch{Files: []*gitdiff.File{&f}}).FormatDiff()
	header, hunks := text, ""
	if i := strings.Index(text, "\n@@ -"); i >= 0 {
		header, hunks = text[:i+1], text[i+1:]
	}
	var b strings.Builder
	for line := range strings.Lines(header) {
		from, to := "a/"+cmp.Or(f.OldName, f.NewName), "b/"+cmp.Or(f.NewName, f.OldName)
		switch {
		case strings.HasPrefix(line, "diff --git ") && strings.Contains(from+to, " ") && len(f.TextFragments) == 0:
			line = "diff --git " + quote(from) + " " + quote(to) + "\n" // GNU patch has no other line to take the names from
		case strings.HasPrefix(line, `--- "`) && !needsQuotes(from):
			line = "--- " + from + "\t\n" // dpkg-source refuses a quoted name
		case strings.HasPrefix(line, `+++ "`) && !needsQuotes(to):
			line = "+++ " + to + "\t\n"
		}
		b.WriteString(line)
	}
	if f.IsDelete && !f.IsBinary && len(f.TextFragments) == 0 && !strings.Contains(header, "\nindex ") {
		b.WriteString("index e69de29..0000000\n") // the empty blob, without which GNU patch suspects a reversed patch
	}
	return b.String() + hunks
}

func needsQuotes(name string) bool {
	return !utf8.ValidString(name) || strings.ContainsAny(name, `"\`) || strings.ContainsFunc(name, unicode.IsControl)
}

// quote writes a name as a C string.
func quote(name string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = append(quoted, `\`+strconv.FormatInt(0o1000+int64(c), 8)[1:]...)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}
