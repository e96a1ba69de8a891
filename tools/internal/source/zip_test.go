package source

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestIndexedZipHoldsWhatWasWritten(t *testing.T) {
	// In the order of a walk, which is not that of the index.
	names := []string{"a/b", "a/c d/e", "a-b", "a.go", "empty", "z/y/x"}
	content := func(name string) string { return strings.Repeat(strings.TrimPrefix(name, "empty"), 100) }
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i, name := range names {
		f, err := w.CreateHeader(&zip.FileHeader{Name: "m@v1/" + name, Method: []uint16{zip.Store, zip.Deflate}[i%2]})
		if err == nil {
			_, err = f.Write([]byte(content(name)))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "m.zip")
	if err := errors.Join(w.Close(), os.WriteFile(path, packed.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	index, indexErr := indexZip(path, "m@v1")
	z, err := openModuleZip(path, "m@v1", index)
	if err := errors.Join(indexErr, err); err != nil {
		t.Fatal(err)
	}

	var walked []string
	err = fs.WalkDir(z, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(z, name)
		if walked = append(walked, name); string(data) != content(name) {
			t.Errorf("%s holds %q", name, data)
		}
		return err
	})
	if err != nil || !slices.Equal(walked, names) {
		t.Errorf("walked %q, %v; want %q", walked, err, names)
	}
	for _, name := range []string{"a/c", "b", "z/y/x/w"} {
		if _, err := fs.Stat(z, name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Stat(%q) = %v; want no such file", name, err)
		}
	}
}
