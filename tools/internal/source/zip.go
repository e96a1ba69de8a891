package source

import (
	"archive/zip"
	"io"
	"io/fs"
	"strings"
	"sync"
)

// keptSize is the largest file that stays in memory once it was read twice.
const keptSize = 1 << 20

// moduleZip is the files of a module. The zip package's own fs.FS sorts every
// name before it opens one, so this one leaves it only the directories.
type moduleZip struct {
	fs.FS
	files map[string]*zip.File
	dirs  map[string]bool
	// read has nil for a file that was read once: keeping those would hold a whole tree that is being copied.
	read sync.Map
}

// openModuleZip opens a zip whose names all start with prefix and a slash. It
// stays open for the life of the process.
func openModuleZip(path, prefix string) (*moduleZip, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	z := &moduleZip{files: make(map[string]*zip.File, len(archive.File)), dirs: map[string]bool{".": true}}
	for _, f := range archive.File {
		name := strings.TrimPrefix(f.Name, prefix+"/")
		for end := strings.LastIndexByte(name, '/'); end > 0 && !z.dirs[name[:end]]; end = strings.LastIndexByte(name[:end], '/') {
			z.dirs[name[:end]] = true
		}
		z.files[name] = f
	}
	z.FS, err = fs.Sub(archive, prefix)
	return z, err
}

// Lstat implements fs.ReadLinkFS.
func (z *moduleZip) Lstat(name string) (fs.FileInfo, error) {
	if f := z.files[name]; f != nil {
		return f.FileInfo(), nil
	}
	if z.dirs[name] {
		return (&zip.FileHeader{Name: name + "/"}).FileInfo(), nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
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
	kept, again := z.read.LoadOrStore(name, nil)
	if data, ok := kept.(string); ok {
		return []byte(data), nil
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
	if again && len(data) <= keptSize {
		z.read.Store(name, string(data))
	}
	return data, nil
}
