// Package textfile undoes what editors and Windows do to a text file.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Decode drops a byte order mark, and turns UTF-16 that has one into UTF-8.
// Any other bytes stay as they are.
func Decode(data []byte) string {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		if text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err == nil {
			return string(text)
		}
	}
	return strings.TrimPrefix(string(data), "\ufeff")
}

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
