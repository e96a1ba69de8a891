package source

import (
	"archive/zip"
	"compress/flate"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// keptSize limits the content kept in memory: enough for all files that a series touches, but not for a whole tree.
const keptSize = 8 << 20

// An index has a sorted line for each file of a zip. Reading it is much quicker
// than reading the zip's own directory.
const indexLine = "%s\t%d %d %d %d\n" // name, offset, packed size, size, method

// indexZip lists a zip whose names all start with prefix and a slash.
func indexZip(path, prefix string) ([]byte, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	lines := make([]string, len(archive.File))
	for i, f := range archive.File {
		offset, err := f.DataOffset()
		if err != nil {
			return nil, err
		}
		lines[i] = fmt.Sprintf(indexLine, strings.TrimPrefix(f.Name, prefix+"/"), offset, f.CompressedSize64, f.UncompressedSize64, f.Method)
	}
	slices.Sort(lines)
	return []byte(strings.Join(lines, "")), nil
}

// moduleZip is the files of a module, found by an index.
type moduleZip struct {
	file  *os.File
	index []string
	// whole is the zip package's view, for the rare Open.
	whole func() (fs.FS, error)
	read  sync.Map // the content of the first files that were read
	kept  atomic.Int64
}

// openModuleZip opens a zip for the life of the process.
func openModuleZip(path, prefix string, index []byte) (*moduleZip, error) {
	file, err := os.Open(path)
	return &moduleZip{file: file, index: slices.Collect(strings.Lines(string(index))), whole: sync.OnceValues(func() (fs.FS, error) {
		archive, err := zip.OpenReader(path)
		if err != nil {
			return nil, err
		}
		return fs.Sub(archive, prefix)
	})}, err
}

// from returns the rest of the index, starting at the first line with this prefix, or nil if there is none.
func (z *moduleZip) from(prefix string) []string {
	if at, _ := slices.BinarySearch(z.index, prefix); at < len(z.index) && strings.HasPrefix(z.index[at], prefix) {
		return z.index[at:]
	}
	return nil
}

type zipEntry struct {
	zip.FileHeader
	offset int64
}

func (z *moduleZip) entry(name string) (e zipEntry, ok bool) {
	lines := z.from(name + "\t")
	if lines == nil {
		return e, false
	}
	e.Name = name
	_, err := fmt.Sscan(lines[0][len(name):], &e.offset, &e.CompressedSize64, &e.UncompressedSize64, &e.Method)
	return e, err == nil
}

// Open implements fs.FS.
func (z *moduleZip) Open(name string) (fs.File, error) {
	whole, err := z.whole()
	if err != nil {
		return nil, err
	}
	return whole.Open(name)
}

// Lstat implements fs.ReadLinkFS.
func (z *moduleZip) Lstat(name string) (fs.FileInfo, error) {
	if e, ok := z.entry(name); ok {
		return e.FileInfo(), nil
	}
	if name == "." || z.from(name+"/") != nil {
		return (&zip.FileHeader{Name: name + "/"}).FileInfo(), nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

// Stat implements fs.StatFS.
func (z *moduleZip) Stat(name string) (fs.FileInfo, error) { return z.Lstat(name) }

// ReadLink implements fs.ReadLinkFS. A module has no links.
func (z *moduleZip) ReadLink(name string) (string, error) {
	return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
}

// ReadDir implements fs.ReadDirFS.
func (z *moduleZip) ReadDir(dir string) ([]fs.DirEntry, error) {
	prefix := dir + "/"
	if dir == "." {
		prefix = ""
	}
	var entries []fs.DirEntry
	last := ""
	for _, line := range z.from(prefix) {
		rest, inside := strings.CutPrefix(line, prefix)
		if !inside {
			break
		}
		if name := rest[:strings.IndexAny(rest, "/\t")]; name != last {
			info, err := z.Lstat(prefix + name)
			if err != nil {
				return nil, err
			}
			entries, last = append(entries, fs.FileInfoToDirEntry(info)), name
		}
	}
	if entries == nil {
		return nil, &fs.PathError{Op: "readdir", Path: dir, Err: fs.ErrNotExist}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// ReadFile implements fs.ReadFileFS.
func (z *moduleZip) ReadFile(name string) ([]byte, error) {
	if data, ok := z.read.Load(name); ok {
		return []byte(data.(string)), nil
	}
	e, ok := z.entry(name)
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	var r io.Reader = io.NewSectionReader(z.file, e.offset, int64(e.CompressedSize64))
	if e.Method == zip.Deflate {
		r = flate.NewReader(r)
	}
	data := make([]byte, e.UncompressedSize64) // the zip's hash has been checked
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, fmt.Errorf("reading %s from %s: %w", name, z.file.Name(), err)
	}
	if z.kept.Add(int64(len(data))) <= keptSize {
		z.read.Store(name, string(data))
	}
	return data, nil
}
