package patch

import (
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"net/mail"
	"regexp"
	"slices"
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
	subjectPrefix = regexp.MustCompile(`(?i)^\[[^\]]*\bPATCH[^\]]*\]\s*`)
	emailAndName  = regexp.MustCompile(`^([^\s<>]+@[^\s<>]+) +\((.*)\)$`)
	nextAuthor    = regexp.MustCompile(`>\s*(?:,|and\b)\s*(.*@.*)`)
	// endsSubject matches a list item or a trailer, which free text may have right under its first line.
	endsSubject  = regexp.MustCompile(`^(\s*[-*] |([A-Z]\w*(-\w+)+|Fixes|Requires|Origin|Forwarded|Bug): )`)
	nameAndEmail = regexp.MustCompile(`^(.*?)\s*<([^<>]*)>`)
	diffstatLine = regexp.MustCompile(`^( .*\| +(\d+|Bin).*| \d+ files? changed.*| (create|delete) mode .*| (rename|copy|rewrite|mode change) .*|Index: .*|={20,}|diff .*|)$`)
	subjectField = regexp.MustCompile(`(?i)^Subject:`)
	shownCommit  = regexp.MustCompile(`^commit [0-9a-f]{4,}\b`)
	// readsAsDiff matches lines of a message that git or patch would take for the start of a diff, or for a header.
	readsAsDiff = regexp.MustCompile(`(?m)^(\A(?:From|Date|Subject):|\*{15}|diff -|Index: |--- \S|\+\+\+ |@@ -|From \S+ +\w{3} \w{3} )`)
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
	b.WriteString(strings.TrimSpace("Subject: [PATCH] "+encodeSubject(h.Subject)) + "\n")
	if !isASCII(h.Body) {
		b.WriteString("MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n")
	}
	b.WriteString("\n")
	if h.Body != "" {
		b.WriteString(readsAsDiff.ReplaceAllString(h.Body, " $1") + "\n")
	}
	return b.String() + "---\n"
}

// encodeSubject also encodes a subject that would be read as encoded already.
func encodeSubject(subject string) string {
	if isASCII(subject) && strings.Contains(subject, "=?") {
		return "=?UTF-8?b?" + base64.StdEncoding.EncodeToString([]byte(subject)) + "?="
	}
	return mime.QEncoding.Encode("UTF-8", subject)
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

// absorb appends the headers of the file's other commits to the body.
func (h *Header) absorb(others []Header) {
	paragraphs := []string{h.Body}
	for _, other := range others {
		top := strings.TrimSpace("Also in this patch: " + other.Subject)
		if other.Author != "" || other.Email != "" {
			top += fmt.Sprintf("\nAuthor: %s <%s>", other.Author, other.Email)
		}
		if !other.Date.IsZero() {
			top += "\nDate: " + other.Date.Format(mailDate)
		}
		paragraphs = append(paragraphs, top, other.Body)
	}
	h.Body = joinParagraphs(paragraphs...)
}

func joinParagraphs(paragraphs ...string) string {
	return strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }), "\n\n")
}

// parseHeader reads the lines above a diff: a mail, DEP-3 fields, the output of `git show`, or free text.
func parseHeader(raw []string, charset string) Header {
	lines := make([]string, len(raw))
	for i, line := range raw {
		lines[i] = toUTF8(strings.TrimRight(line, "\r\n"), charset)
	}
	lines = withoutBlankTop(withoutDiffstat(lines))
	var remark string
	if top := slices.IndexFunc(lines, mboxLine.MatchString); top >= 0 && !slices.ContainsFunc(lines[:top], subjectField.MatchString) {
		remark, lines = remarkAbove(lines[:top]), withoutBlankTop(lines[top+1:])
	}
	shown := len(lines) > 0 && shownCommit.MatchString(lines[0])
	if shown {
		lines = lines[1:]
	}

	var h Header
	message, rest, ok := h.readFields(lines)
	if !ok {
		h, message, rest = Header{}, "", lines
	}
	if shown {
		for i, line := range rest {
			rest[i] = strings.TrimPrefix(line, "    ")
		}
	} else if message == "" {
		rest = withSubjectApart(rest)
	}
	h.SetMessage(joinParagraphs(strings.TrimRight(message+strings.Join(rest, "\n"), "\n"), remark))
	return h
}

// withSubjectApart keeps the lists and trailers of a first paragraph out of the subject.
func withSubjectApart(lines []string) []string {
	for i := 1; i < len(lines) && strings.TrimSpace(lines[i]) != ""; i++ {
		if endsSubject.MatchString(lines[i]) {
			return slices.Insert(lines, i, "")
		}
	}
	return lines
}

// remarkAbove returns what a person wrote above a mail, without # comments and transport headers.
func remarkAbove(lines []string) string {
	var kept []string
	dropped := false
	for _, line := range lines {
		folded := dropped && strings.IndexAny(line, " \t") == 0
		if dropped = folded || strings.HasPrefix(line, "#") || transportField.MatchString(line); !dropped {
			kept = append(kept, line)
		}
	}
	return strings.TrimSpace(strings.Join(kept, "\n"))
}

func withoutBlankTop(lines []string) []string {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	return lines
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

// field is a "Name: value" line, with the indented lines that continue it.
type field struct {
	name, first string
	more        []string
}

func (f field) value() string { return strings.TrimSpace(f.first + strings.Join(f.more, "")) }

// cutField takes the field at the top of lines, if there is one.
func cutField(lines []string) (f field, rest []string, found bool) {
	if len(lines) == 0 {
		return f, lines, false
	}
	m := fieldLine.FindStringSubmatch(lines[0])
	if m == nil {
		return f, lines, false
	}
	end := 1
	for end < len(lines) && strings.IndexAny(lines[end], " \t") == 0 && strings.TrimSpace(lines[end]) != "" {
		end++
	}
	return field{m[1], m[2], lines[1:end]}, lines[end:], true
}

// readFields takes the leading "Name: value" lines into h. It returns the start
// of the message and the lines that follow, or false if there is no known field.
func (h *Header) readFields(lines []string) (message string, rest []string, ok bool) {
	var kept []string // DEP-3 fields such as Origin and Bug, which live on as trailers
	var description strings.Builder
	var escaped string
	isMail := false
	for f, below, found := cutField(lines); found; f, below, found = cutField(lines) {
		lines = below
		switch name := strings.ToLower(f.name); {
		case (name == "from" || name == "author") && h.Author+h.Email == "":
			h.Author, h.Email = parseAuthor(f.value())
			if m := nextAuthor.FindStringSubmatch(f.value()); m != nil {
				kept = append(kept, "Author: "+decodeWords(m[1]))
			}
			ok = true
		case f.name == escapedField:
			escaped = f.value()
		case (name == "date" || name == "authordate") && !parseDate(f.value()).IsZero():
			h.Date = parseDate(f.value())
		case name == "subject" && h.Subject == "":
			h.Subject = parseSubject(f.value())
			ok, isMail = true, true
		case name == "description":
			if f.first == "" && len(f.more) > 0 {
				f.first, f.more = strings.TrimSpace(f.more[0]), f.more[1:]
			}
			if ok = true; h.Subject == "" {
				h.Subject = f.first
			} else {
				description.WriteString(f.first + "\n")
			}
			for _, line := range f.more {
				if line = line[1:]; line == "." {
					line = ""
				}
				description.WriteString(line + "\n")
			}
		default:
			kept = append(kept, f.name+": "+f.value())
		}
	}
	if lines = withoutBlankTop(lines); isMail {
		lines = h.readInBody(lines)
	}
	if message = description.String(); h.Subject != "" {
		message = h.Subject + "\n\n" + message
	}
	rest = unescaped(lines, escaped)
	kept = slices.DeleteFunc(kept, func(line string) bool { return isMail && transportField.MatchString(line) })
	if len(kept) > 0 {
		for len(rest) > 0 && strings.TrimSpace(rest[len(rest)-1]) == "" {
			rest = rest[:len(rest)-1]
		}
		rest = append(append(rest, ""), kept...)
	}
	return message, rest, ok
}

// readInBody reads header fields from the start of the body, as `git am` does. People put them there when they
// send someone else's commit.
func (h *Header) readInBody(lines []string) []string {
	for f, below, found := cutField(lines); found; f, below, found = cutField(lines) {
		switch {
		case f.name == "From" && strings.Contains(f.value(), "@"):
			h.Author, h.Email = parseAuthor(f.value())
		case f.name == "Date" && !parseDate(f.value()).IsZero():
			h.Date = parseDate(f.value())
		case f.name == "Subject" && f.value() != "":
			h.Subject = parseSubject(f.value())
		default:
			return lines
		}
		lines = below
	}
	return withoutBlankTop(lines)
}

func parseSubject(value string) string { return subjectPrefix.ReplaceAllString(decodeWords(value), "") }

// transportField matches the headers that a mail gathers on its way, which say nothing of the change.
var transportField = regexp.MustCompile(`(?i)^(X-|Content-|MIME-|Message-|List-|ARC-|DKIM-|Re(ceived|ferences: *<|ply-To|turn-Path)|In-Reply-To|To:|Cc:|Sender|Delivered-To|Authentication-|User-Agent|Precedence|Errors-To|Status: *[RO]*\s*$)`)

func parseAuthor(value string) (name, email string) {
	if address, err := (&mail.AddressParser{WordDecoder: &wordDecoder}).Parse(value); err == nil && !strings.Contains(value, "(") {
		return oneLine(address.Name), address.Address
	}
	if m := nameAndEmail.FindStringSubmatch(value); m != nil {
		if name = m[1]; len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' {
			name = strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(name[1 : len(name)-1])
		}
		return decodeWords(name), m[2]
	}
	if m := emailAndName.FindStringSubmatch(value); m != nil {
		return decodeWords(m[2]), m[1]
	}
	return decodeWords(value), ""
}

// zoneOffsets has the zone names of RFC 5322 and central Europe's. Go knows only those of the machine's own zone.
var zoneOffsets = strings.NewReplacer(" UTC", " +0000", " GMT", " +0000", " CET", " +0100", " CEST", " +0200",
	" EST", " -0500", " EDT", " -0400", " CST", " -0600", " CDT", " -0500", " MST", " -0700", " MDT", " -0600", " PST", " -0800", " PDT", " -0700")

func parseDate(value string) time.Time {
	if !strings.ContainsAny(value, "+-") {
		value = zoneOffsets.Replace(value)
	}
	if date, err := mail.ParseDate(value); err == nil {
		return date
	}
	for _, layout := range []string{"Mon Jan 2 15:04:05 2006 -0700", "Mon Jan 2 15:04:05 -0700 2006", "2006-01-02 15:04:05 -0700", time.RFC3339, time.DateOnly} {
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
	return oneLine(value)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
