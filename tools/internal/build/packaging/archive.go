package packaging

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"path"
	"time"
)

// tarball holds the files below one directory.
func (bin *Binary) tarball(dir string) ([]byte, error) {
	archive, err := tarOf(dir, bin.contents(Tar), bin.date)
	if err != nil {
		return nil, err
	}
	return gzipped(archive)
}

// tarOf archives regular files below top, each after its directories.
func tarOf(top string, files []file, date time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	made := map[string]bool{".": true}
	var mkdir func(dir string) error
	mkdir = func(dir string) error {
		if made[dir] {
			return nil
		}
		made[dir] = true
		return errors.Join(mkdir(path.Dir(dir)), w.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: 0o755, ModTime: date}))
	}
	for _, f := range files {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: path.Join(top, f.path), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: date}
		if err := errors.Join(mkdir(path.Dir(header.Name)), w.WriteHeader(header)); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

func gzipped(data []byte) ([]byte, error) {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
