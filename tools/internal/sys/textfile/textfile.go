// Package textfile undoes what editors and Windows do to a text file.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Decode drops a byte order mark, and turns UTF-16 into UTF-8. Any other bytes stay as they are.
func Decode(data []byte) string {
	if order, ok := utf16Order(data); ok {
		if text, err := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err == nil {
			data = text
		}
	}
	return strings.TrimPrefix(string(data), "\ufeff")
}

// utf16Order recognises UTF-16 by its byte order mark, or by the zero bytes of two ASCII characters at its start.
func utf16Order(data []byte) (order unicode.Endianness, ok bool) {
	startsASCII := func(low, high int) bool {
		return len(data) >= 4 && data[low] != 0 && data[high] == 0 && data[low+2] != 0 && data[high+2] == 0
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || startsASCII(0, 1) {
		return unicode.LittleEndian, true
	}
	return unicode.BigEndian, bytes.HasPrefix(data, []byte("\xfe\xff")) || startsASCII(1, 0)
}

var webPage = regexp.MustCompile(`(?i)^\s*(<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype html|html|head|body|pre)[\s>]`)

// IsWebPage reports whether text is HTML, as when a browser saved the page that shows a file.
func IsWebPage(text string) bool { return webPage.MatchString(text[:min(len(text), 1024)]) }

// Clean is Decode with every kind of line break turned into "\n".
func Clean(data []byte) string {
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(Decode(data))
}

// Read reads a file, or refuses it unread if it has more than limit bytes.
func Read(fsys fs.FS, name string, limit int64) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	if info, err := f.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(f, limit+1)) // a pipe has no size
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, err
}
