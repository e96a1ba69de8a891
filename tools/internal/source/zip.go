package source

import (
	"archive/zip"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// keptSize is how much stays in memory: all that a series touches, and little of a tree that is copied.
const keptSize = 8 << 20

// moduleZip is the files of a module. The zip package's own fs.FS sorts every
// name before it opens one, so this one leaves it nothing but Open.
type moduleZip struct {
	fs.FS
	files map[string]*zip.File
	dirs  map[string][]string // the names in each, as full paths
	read  sync.Map            // the content of the first files that were read
	kept  atomic.Int64
}

// openModuleZip opens a zip whose names all start with prefix and a slash. It
// stays open for the life of the process.
func openModuleZip(path, prefix string) (*moduleZip, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	z := &moduleZip{files: make(map[string]*zip.File, len(archive.File)), dirs: map[string][]string{".": nil}}
	for _, f := range archive.File {
		name := strings.TrimPrefix(f.Name, prefix+"/")
		z.files[name] = f
		for known := false; !known; {
			dir := "."
			if end := strings.LastIndexByte(name, '/'); end > 0 {
				dir = name[:end]
			}
			siblings, listed := z.dirs[dir]
			z.dirs[dir], name, known = append(siblings, name), dir, listed
		}
	}
	z.FS, err = fs.Sub(archive, prefix)
	return z, err
}

// Lstat implements fs.ReadLinkFS.
func (z *moduleZip) Lstat(name string) (fs.FileInfo, error) {
	if f := z.files[name]; f != nil {
		return f.FileInfo(), nil
	}
	if _, isDir := z.dirs[name]; isDir {
		return (&zip.FileHeader{Name: name + "/"}).FileInfo(), nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

// Stat implements fs.StatFS.
func (z *moduleZip) Stat(name string) (fs.FileInfo, error) { return z.Lstat(name) }

// ReadDir implements fs.ReadDirFS.
func (z *moduleZip) ReadDir(dir string) ([]fs.DirEntry, error) {
	names, isDir := z.dirs[dir]
	if !isDir {
		return nil, &fs.PathError{Op: "readdir", Path: dir, Err: fs.ErrNotExist}
	}
	entries := make([]fs.DirEntry, len(names))
	for i, name := range slices.Sorted(slices.Values(names)) {
		info, err := z.Lstat(name)
		if err != nil {
			return nil, err
		}
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, nil
}

// ReadLink implements fs.ReadLinkFS. A module has no links.
func (z *moduleZip) ReadLink(name string) (string, error) {
	return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
}

// ReadFile implements fs.ReadFileFS.
func (z *moduleZip) ReadFile(name string) ([]byte, error) {
	f := z.files[name]
	if f == nil {
		return fs.ReadFile(z.FS, name)
	}
	if data, ok := z.read.Load(name); ok {
		return []byte(data.(string)), nil
	}
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, f.UncompressedSize64) // the zip's hash has been checked
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	if z.kept.Add(int64(len(data))) <= keptSize {
		z.read.Store(name, string(data))
	}
	return data, nil
}
