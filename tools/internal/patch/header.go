package patch

import (
	"fmt"
	"io"
	"mime"
	"net/mail"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"
)

// Header is what a patch says about itself. Any part may be missing.
type Header struct {
	Author  string
	Email   string
	Date    time.Time
	Subject string
	Body    string // with the trailers, and no final line break
}

// Trailer is a "Key: value" line of a message.
type Trailer struct{ Key, Value string }

const mailDate = "Mon, 2 Jan 2006 15:04:05 -0700"

var (
	mboxLine      = regexp.MustCompile(`^From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d:\d\d( [+-]\d{4})? \d{4}\s*$`)
	fieldLine     = regexp.MustCompile(`^([A-Za-z][\w-]*):[ \t]*(.*)$`)
	subjectPrefix = regexp.MustCompile(`(?i)^\[[^\]]*PATCH[^\]]*\]\s*`)
	nameAndEmail  = regexp.MustCompile(`^(.*?)\s*<([^<>]*)>`)
	diffstatLine  = regexp.MustCompile(`^( .*\| +(\d+|Bin).*| \d+ files? changed.*| (create|delete) mode .*| (rename|copy|rewrite|mode change) .*|Index: .*|={20,}|diff .*|)$`)
	// readsAsDiff matches lines of a message that git or patch would take for the start of a diff.
	readsAsDiff = regexp.MustCompile(`(?m)^(diff -|Index: |--- \S|\+\+\+ |@@ -|From \S+ +\w{3} \w{3} )`)
)

// Message is the commit message.
func (h Header) Message() string {
	return strings.TrimSpace(h.Subject+"\n\n"+h.Body) + "\n"
}

// SetMessage sets the subject and body from a commit message.
func (h *Header) SetMessage(message string) {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	subject, body, _ := strings.Cut(strings.TrimSpace(strings.Join(lines, "\n")), "\n\n")
	h.Subject, h.Body = strings.Join(strings.Fields(subject), " "), strings.Trim(body, "\n")
}

// Trailers lists the body's "Key: value" lines. It looks in every paragraph,
// since sign-offs and cherry-pick notes often come after a blank line.
func (h Header) Trailers() []Trailer {
	var trailers []Trailer
	for line := range strings.SplitSeq(h.Body, "\n") {
		if m := fieldLine.FindStringSubmatch(line); m != nil {
			trailers = append(trailers, Trailer{m[1], strings.TrimSpace(m[2])})
		}
	}
	return trailers
}

// Values lists the values of the trailers with this key, in any case.
func (h Header) Values(key string) []string {
	var values []string
	for _, t := range h.Trailers() {
		if strings.EqualFold(t.Key, key) {
			values = append(values, t.Value)
		}
	}
	return values
}

// AddTrailer appends a trailer to the body.
func (h *Header) AddTrailer(key, value string) {
	gap := "\n\n"
	if fieldLine.MatchString(h.Body[strings.LastIndexByte(h.Body, '\n')+1:]) {
		gap = "\n"
	}
	h.Body = strings.TrimLeft(h.Body+gap+key+": "+value, "\n")
}

// RemoveTrailers takes the trailers with this key out of the body.
func (h *Header) RemoveTrailers(key string) {
	lines := regexp.MustCompile(`(?im)^` + regexp.QuoteMeta(key) + `:.*\n?`)
	h.Body = strings.Trim(lines.ReplaceAllString(h.Body, ""), "\n")
}

// Format writes the header as the top of a `git format-patch` mail.
func (h Header) Format() string {
	var b strings.Builder
	b.WriteString("From " + strings.Repeat("0", 40) + " Mon Sep 17 00:00:00 2001\n")
	if h.Author != "" || h.Email != "" {
		fmt.Fprintf(&b, "From: %s <%s>\n", encodeName(h.Author), h.Email)
	}
	if !h.Date.IsZero() {
		b.WriteString("Date: " + h.Date.Format(mailDate) + "\n")
	}
	b.WriteString(strings.TrimSpace("Subject: [PATCH] "+mime.QEncoding.Encode("UTF-8", h.Subject)) + "\n")
	if !isASCII(h.Body) {
		b.WriteString("MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n")
	}
	b.WriteString("\n")
	if h.Body != "" {
		b.WriteString(readsAsDiff.ReplaceAllString(h.Body, " $1") + "\n")
	}
	return b.String() + "---\n"
}

func encodeName(name string) string {
	switch {
	case !isASCII(name):
		return mime.BEncoding.Encode("UTF-8", name)
	case strings.ContainsAny(name, `()<>[]:;@\,."`):
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) + `"`
	}
	return name
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > '~' })
}

// parseHeader reads the lines above the first diff: a mail, DEP-3 fields, the
// output of `git show`, or free text.
func parseHeader(lines []string) Header {
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, "\r\n")
	}
	lines = withoutDiffstat(lines)
	for i, line := range lines {
		if mboxLine.MatchString(line) { // whatever is above it is a remark on the file
			lines = lines[i+1:]
			break
		}
	}
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	shown := len(lines) > 0 && strings.HasPrefix(lines[0], "commit ")
	if shown {
		lines = lines[1:]
	}

	var h Header
	message, rest, ok := h.readFields(lines)
	if !ok {
		h, message, rest = Header{}, "", lines
	}
	for _, line := range rest {
		if shown {
			line = strings.TrimPrefix(line, "    ")
		}
		message += line + "\n"
	}
	h.SetMessage(message)
	return h
}

// withoutDiffstat drops the "---" that ends a message, and what git puts under it.
func withoutDiffstat(lines []string) []string {
	end := len(lines)
	for end > 0 && diffstatLine.MatchString(lines[end-1]) {
		end--
	}
	for i := end - 1; i >= 0; i-- {
		if strings.TrimSpace(lines[i]) == "---" {
			if i == end-1 || end < len(lines) && strings.Contains(strings.Join(lines[end:], "\n"), " changed") {
				return lines[:i]
			}
			break
		}
	}
	return lines[:end]
}

// readFields takes the leading "Name: value" lines into h. It returns the start
// of the message and the lines that follow, or false if there is no known field.
func (h *Header) readFields(lines []string) (message string, rest []string, ok bool) {
	var kept []string // DEP-3 fields such as Origin and Bug, which live on as trailers
	var description string
	isMail := false
	for len(lines) > 0 {
		m := fieldLine.FindStringSubmatch(lines[0])
		if m == nil {
			break
		}
		folded := 1
		for folded < len(lines) && strings.IndexAny(lines[folded], " \t") == 0 {
			folded++
		}
		value := strings.TrimSpace(m[2] + strings.Join(lines[1:folded], ""))
		switch strings.ToLower(m[1]) {
		case "from", "author":
			h.Author, h.Email = parseAuthor(value)
			ok = true
		case "date", "authordate":
			h.Date = parseDate(value)
		case "subject":
			h.Subject = subjectPrefix.ReplaceAllString(decodeWords(value), "")
			ok, isMail = true, true
		case "description":
			h.Subject, ok = m[2], true
			for _, line := range lines[1:folded] {
				if line = line[1:]; line == "." {
					line = ""
				}
				description += line + "\n"
			}
		default:
			kept = append(kept, m[1]+": "+value)
		}
		lines = lines[folded:]
	}
	if h.Subject != "" {
		message = h.Subject + "\n\n" + description
	}
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	rest = append(rest, lines...)
	gap := []string{""}
	for _, field := range kept {
		if !isMail || !transportField.MatchString(field) {
			rest, gap = append(append(rest, gap...), field), nil
		}
	}
	return message, rest, ok
}

// transportField matches the headers that a mail gathers on its way, which say nothing of the change.
var transportField = regexp.MustCompile(`(?i)^(X-|Content-|MIME-|Message-|List-|ARC-|DKIM-|Re(ceived|ferences|ply-To|turn-Path)|In-Reply-To|To:|Cc:|Sender|Delivered-To|Authentication-|User-Agent|Precedence|Errors-To|Status:)`)

func parseAuthor(value string) (name, email string) {
	if address, err := (&mail.AddressParser{WordDecoder: &wordDecoder}).Parse(value); err == nil && !strings.Contains(value, "(") {
		return address.Name, address.Address
	}
	if m := nameAndEmail.FindStringSubmatch(value); m != nil {
		if name = m[1]; len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' {
			name = strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(name[1 : len(name)-1])
		}
		return decodeWords(name), m[2]
	}
	return decodeWords(value), ""
}

func parseDate(value string) time.Time {
	if date, err := mail.ParseDate(value); err == nil {
		return date
	}
	for _, layout := range []string{"Mon Jan 2 15:04:05 2006 -0700", "2006-01-02 15:04:05 -0700", time.RFC3339, time.DateOnly} {
		if date, err := time.Parse(layout, value); err == nil {
			return date
		}
	}
	return time.Time{}
}

var wordDecoder = mime.WordDecoder{CharsetReader: func(charset string, input io.Reader) (io.Reader, error) {
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(input), nil
}}

// decodeWords decodes RFC 2047 words into one line.
func decodeWords(value string) string {
	if decoded, err := wordDecoder.DecodeHeader(value); err == nil {
		value = decoded
	}
	return strings.Join(strings.Fields(value), " ")
}
