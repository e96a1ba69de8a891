package source

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// The limits on a tarball. They are several times what a release needs.
const (
	MaxArchiveSize  = 1 << 30
	MaxUnpackedSize = 2 << 30
	MaxEntries      = 200_000
	maxDepth        = 64
)

type limits struct {
	size    int64
	entries int
}

var archiveLimits = limits{MaxUnpackedSize, MaxEntries}

// decompress picks the format from the first bytes, because file names can be wrong.
func decompress(r *bufio.Reader) (io.ReadCloser, error) {
	magic, _ := r.Peek(6) // a shorter file fails as a tar
	starts := func(prefix string) bool { return bytes.HasPrefix(magic, []byte(prefix)) }
	switch {
	case starts("\x1f\x8b"):
		return gzip.NewReader(r)
	case starts("BZh"):
		return io.NopCloser(bzip2.NewReader(r)), nil
	case starts("\xfd7zXZ\x00"):
		plain, err := xz.NewReader(r)
		return io.NopCloser(plain), err
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"): // a frame, or the skippable one that pzstd puts first
		plain, err := zstd.NewReader(r)
		if err != nil {
			return nil, err
		}
		return plain.IOReadCloser(), nil
	case starts("PK\x03\x04"):
		return nil, errors.New("it is a zip; unpack it, and name the directory")
	}
	return io.NopCloser(r), nil
}

// unpacker writes the entries of one archive.
type unpacker struct {
	root  *os.Root
	limit limits
	used  limits
	dirs  map[string]bool
	// links are made last, so that nothing is ever written through one.
	links map[string]string
}

// unpack writes an archive's files into a new directory. It returns the targets of its symbolic links, by name.
func unpack(ctx context.Context, archive, dir string, limit limits) (map[string]string, error) {
	f, err := os.Open(archive)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	plain, err := decompress(bufio.NewReader(f))
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	u := &unpacker{root: root, limit: limit, dirs: map[string]bool{".": true}, links: map[string]string{}}
	stream := &io.LimitedReader{R: plain, N: limit.size + 1} // headers and padding count too
	err = u.readAll(ctx, stream)
	switch {
	case stream.N == 0:
		return nil, u.tooLarge()
	case err != nil && u.used.entries == 0:
		return nil, fmt.Errorf("it is not a tar archive, plain or packed with gzip, bzip2, xz or zstd (%w)", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("it is cut short; copy or download it again (%w)", err)
	}
	return u.links, err
}

func (u *unpacker) tooLarge() error {
	return fmt.Errorf("it unpacks to more than the limit of %d MiB", u.limit.size>>20)
}

func (u *unpacker) readAll(ctx context.Context, stream io.Reader) error {
	archive := tar.NewReader(stream)
	for ctx.Err() == nil {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err := io.Copy(io.Discard, stream) // the checksum is at the very end
			return err
		} else if err != nil {
			return err
		}
		if err := u.spend(h.Size); err != nil {
			return err
		}
		if err := u.write(h, archive); err != nil {
			return fmt.Errorf("entry %.200q: %w", h.Name, err)
		}
	}
	return ctx.Err()
}

// spend counts one more entry against the limits, before any of it is written.
func (u *unpacker) spend(size int64) error {
	if u.used.entries++; u.used.entries > u.limit.entries {
		return fmt.Errorf("it has more than the limit of %d entries", u.limit.entries)
	}
	if size > u.limit.size-u.used.size {
		return u.tooLarge()
	}
	u.used.size += max(size, 0)
	return nil
}

var errLeaves = errors.New("leads outside the tarball's directory")

func entryName(raw string) (string, error) {
	parts := strings.Split(raw, "/")
	if path.IsAbs(raw) || slices.Contains(parts, "..") {
		return "", fmt.Errorf("the path %.200q %w", raw, errLeaves)
	}
	if len(parts) > maxDepth {
		return "", fmt.Errorf("the path is deeper than the limit of %d directories", maxDepth)
	}
	return path.Clean(raw), nil
}

func (u *unpacker) write(h *tar.Header, content io.Reader) error {
	if h.Typeflag == tar.TypeXGlobalHeader { // git archive's note of the commit
		return nil
	}
	name, err := entryName(h.Name)
	if err != nil {
		return err
	}
	if h.Typeflag == tar.TypeDir {
		return u.mkdir(name)
	}
	if err := u.mkdir(path.Dir(name)); err != nil {
		return err
	}
	if u.dirs[name] {
		return errors.New("an earlier entry is a directory of that name")
	}
	delete(u.links, name) // as in tar, the last entry of a name counts
	switch h.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		return u.replacing(name, func() error { return u.writeFile(name, h.FileInfo().Mode(), content) })
	case tar.TypeLink:
		return u.hardLink(name, h.Linkname)
	case tar.TypeSymlink:
		u.links[name] = h.Linkname
		if err := u.root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	return errors.New("it is a device, a pipe or the like, which no source tree has")
}

func (u *unpacker) mkdir(name string) error {
	if u.dirs[name] {
		return nil
	}
	if _, isLink := u.links[name]; isLink {
		return fmt.Errorf("%q is a link, and a path through a link may be one that %w", name, errLeaves)
	}
	if err := u.mkdir(path.Dir(name)); err != nil {
		return err
	}
	if u.dirs[name] = true; len(u.dirs) > u.limit.entries { // a directory needs no entry of its own
		return fmt.Errorf("it has more than the limit of %d entries", u.limit.entries)
	}
	return u.root.Mkdir(name, 0o755)
}

// replacing runs create. If a file is in the way, it removes that file and runs create again.
func (u *unpacker) replacing(name string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := u.root.Remove(name); err != nil {
		return err
	}
	return create()
}

func (u *unpacker) writeFile(name string, mode fs.FileMode, content io.Reader) error {
	perm := fs.FileMode(0o644)
	if mode&0o100 != 0 {
		perm = 0o755
	}
	f, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

func (u *unpacker) hardLink(name, raw string) error {
	target, err := entryName(raw)
	if err != nil || target == name {
		return err
	}
	if linked, isLink := u.links[target]; isLink {
		u.links[name] = linked
		return nil
	}
	info, err := u.root.Lstat(target)
	if err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("it is a hard link to %.200q, which is not an earlier file in the tarball", raw)
	}
	if u.used.size += info.Size(); u.used.size > u.limit.size { // every build copies it
		return u.tooLarge()
	}
	return u.replacing(name, func() error { return u.root.Link(target, name) })
}

// makeLinks creates the archive's links that are below top. The directory dir holds the tree that was at top.
func makeLinks(dir, top string, links map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	leaves := func(entry string) error {
		return fmt.Errorf("entry %.200q: the link to %.200q %w", entry, links[entry], errLeaves)
	}
	made := map[string]string{}
	for _, entry := range slices.Sorted(maps.Keys(links)) {
		name, inside := strings.CutPrefix(entry, top+"/")
		if path.IsAbs(links[entry]) || !fs.ValidPath(path.Join(path.Dir(name), links[entry])) {
			return leaves(entry)
		}
		if inside || top == "." {
			if err := root.Symlink(links[entry], name); err != nil {
				return err
			}
			made[entry] = name
		}
	}
	// Links that each look harmless can lead out together. One that leads nowhere does no harm.
	for _, entry := range slices.Sorted(maps.Keys(made)) {
		_, err := root.Stat(made[entry])
		if _, isErrno := errors.AsType[syscall.Errno](err); err != nil && !isErrno {
			return leaves(entry)
		}
	}
	return nil
}
