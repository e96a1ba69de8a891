package patch

import (
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// maxMIMEDepth allows a signed mail with alternatives and attachments.
const maxMIMEDepth = 4

// notQuotedPrintable matches what no encoder writes: a bare "=", or a space at a line's end.
// People save decoded mail under its old headers.
var notQuotedPrintable = regexp.MustCompile(`=([^0-9A-F\r\n]|[0-9A-F][^0-9A-F])|[ \t]\r?\n`)

// unwrapMIME undoes a mail's transfer encoding and joins its parts. It returns any other text as it is.
// The charset is the message's: as in git, the diff keeps its bytes.
func unwrapMIME(text string) (plain, charset string) {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r\r") { // converted to CRLF twice
		text = strings.ReplaceAll(text, "\r\r\n", "\r\n")
	}
	top, at := 0, 0
	for line := range strings.Lines(text) {
		if at += len(line); strings.HasPrefix(line, "From ") && mboxLine.MatchString(line) {
			top = at
			break
		}
		if fieldLine.MatchString(strings.TrimRight(line, "\r\n")) || endsQuoting.MatchString(line) {
			break
		}
	}
	end := top
	for line := range strings.Lines(text[top:]) {
		if end += len(line); strings.TrimRight(line, "\r\n") == "" {
			break
		}
	}
	message, err := mail.ReadMessage(strings.NewReader(text[top:end]))
	if err != nil {
		return text, ""
	}
	body, charset := decodePart(textproto.MIMEHeader(message.Header), text[end:], 0)
	if body == text[end:] {
		return text, charset
	}
	return text[:end] + body, charset
}

// decodePart returns body unchanged if it is not encoded as its header says.
func decodePart(header textproto.MIMEHeader, body string, depth int) (plain, charset string) {
	kind, params, _ := mime.ParseMediaType(header.Get("Content-Type")) // a malformed type says nothing
	if strings.HasPrefix(kind, "multipart/") && depth < maxMIMEDepth {
		return joinParts(body, params["boundary"], depth)
	}
	var decoder io.Reader
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "base64":
		decoder = base64.NewDecoder(base64.StdEncoding, strings.NewReader(body))
	case "quoted-printable":
		if strings.Contains(body, "=") && !notQuotedPrintable.MatchString(body) {
			decoder = quotedprintable.NewReader(strings.NewReader(strings.ReplaceAll(body, "\r\n", "\n")))
		}
	}
	if decoder != nil {
		if decoded, err := io.ReadAll(decoder); err == nil {
			body = string(decoded)
		}
	}
	return body, params["charset"]
}

func joinParts(body, boundary string, depth int) (plain, charset string) {
	var joined strings.Builder
	parts := multipart.NewReader(strings.NewReader(body), boundary)
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF && joined.Len() > 0 { //nolint:errorlint // only the unwrapped error means the closing boundary
			return joined.String(), charset
		} else if err != nil {
			return body, ""
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return body, ""
		}
		if kind := strings.ToLower(part.Header.Get("Content-Type")); strings.HasPrefix(kind, "text/html") || strings.Contains(kind, "-signature") {
			continue
		}
		text, partCharset := decodePart(part.Header, string(data), depth+1)
		if joined.Len() == 0 {
			charset = partCharset
		}
		joined.WriteString(strings.TrimSuffix(text, "\n") + "\n")
	}
}

// toUTF8 converts a line of a message. One that is UTF-8 already stays, whatever its
// label, and one with no usable label is read as Latin-1, as git does.
func toUTF8(line, charset string) string {
	if utf8.ValidString(line) {
		return line
	}
	encoding, err := htmlindex.Get(charset)
	if err != nil || strings.EqualFold(charset, "utf-8") {
		encoding = charmap.Windows1252
	}
	if converted, err := encoding.NewDecoder().String(line); err == nil {
		return converted
	}
	return line
}
