package exporter

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1" // git names objects and packs by it
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// pack gathers new objects for one pack file. go-git's own encoder would hold
// the whole base uncompressed, compress it on one core, and read it all back for the index.
type pack struct {
	store *filesystem.Storage
	trees map[plumbing.Hash][]object.TreeEntry // those written here

	mu      sync.Mutex
	entries map[plumbing.Hash][]byte
}

func newPack(store *filesystem.Storage) *pack {
	return &pack{store: store, trees: map[plumbing.Hash][]object.TreeEntry{}, entries: map[plumbing.Hash][]byte{}}
}

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return w
}}

// add is safe for concurrent use.
func (p *pack) add(kind plumbing.ObjectType, data []byte) plumbing.Hash {
	// The type and four bits of the size, and then the rest of the size as a varint.
	header := []byte{byte(kind)<<4 | byte(len(data)&0xf)}
	if rest := uint64(len(data)) >> 4; rest > 0 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, rest)
	}
	entry := bytes.NewBuffer(header)
	w := compressors.Get().(*zlib.Writer)
	w.Reset(entry)
	_, _ = w.Write(data) // a buffer cannot fail
	_ = w.Close()
	compressors.Put(w)

	sum := sha1.New()
	sum.Write(fmt.Appendf(nil, "%s %d\x00", kind, len(data)))
	sum.Write(data)
	hash := plumbing.Hash(sum.Sum(nil))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.entries[hash] = entry.Bytes()
	return hash
}

func (p *pack) addObject(o object.Object) (plumbing.Hash, error) {
	var encoded plumbing.MemoryObject
	if err := o.Encode(&encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	r, err := encoded.Reader()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	data, err := io.ReadAll(r)
	return p.add(o.Type(), data), err
}

// addFile returns a nameless tree entry, which is zero for a file that is absent.
func (p *pack) addFile(f *patch.File) object.TreeEntry {
	if f == nil {
		return object.TreeEntry{}
	}
	return object.TreeEntry{Mode: filemode.FileMode(f.Mode), Hash: p.add(plumbing.BlobObject, f.Data)}
}

// editTree writes a tree with changes made, by path; a zero entry deletes. The zero hash stands for no tree.
func (p *pack) editTree(tree plumbing.Hash, changes map[string]object.TreeEntry) (plumbing.Hash, error) {
	old, known := p.trees[tree]
	if !known && !tree.IsZero() {
		stored, err := object.GetTree(p.store, tree)
		if err != nil {
			return tree, err
		}
		old = stored.Entries
	}
	// Keyed as git sorts them, with a slash after a directory.
	entries := map[string]object.TreeEntry{}
	for _, e := range old {
		if e.Mode == filemode.Dir {
			entries[e.Name+"/"] = e
		} else {
			entries[e.Name] = e
		}
	}
	below := map[string]map[string]object.TreeEntry{}
	for path, e := range changes {
		if dir, rest, nested := strings.Cut(path, "/"); nested {
			if below[dir] == nil {
				below[dir] = map[string]object.TreeEntry{}
			}
			below[dir][rest] = e
		} else {
			e.Name = path
			entries[path] = e
		}
	}
	for dir, changes := range below {
		hash, err := p.editTree(entries[dir+"/"].Hash, changes)
		if err != nil {
			return tree, fmt.Errorf("%s/%w", dir, err)
		}
		entries[dir+"/"] = object.TreeEntry{Name: dir, Mode: filemode.Dir, Hash: hash}
	}
	maps.DeleteFunc(entries, func(_ string, e object.TreeEntry) bool { return e.Hash.IsZero() })
	if len(entries) == 0 {
		return plumbing.ZeroHash, nil
	}
	edited := &object.Tree{}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if _, clash := entries[key+"/"]; clash {
			return tree, fmt.Errorf("%s would be a directory, and also a file, link or submodule", key)
		}
		edited.Entries = append(edited.Entries, entries[key])
	}
	hash, err := p.addObject(edited)
	p.trees[hash] = edited.Entries
	return hash, err
}

// addCommit makes the author the committer too, so that the hash depends on the series alone.
func (p *pack) addCommit(h patch.Header, tree plumbing.Hash, parents ...plumbing.Hash) (plumbing.Hash, error) {
	clean := strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "").Replace
	who := object.Signature{Name: clean(h.Author), Email: clean(h.Email), When: h.Date}
	if tree.IsZero() {
		tree = p.add(plumbing.TreeObject, nil)
	}
	message := strings.ReplaceAll(h.Message(), "\x00", "")
	return p.addObject(&object.Commit{Author: who, Committer: who, Message: message, TreeHash: tree, ParentHashes: parents})
}

// flush stores the objects that the repository lacks.
func (p *pack) flush() error {
	maps.DeleteFunc(p.entries, func(hash plumbing.Hash, _ []byte) bool { return p.store.HasEncodedObject(hash) == nil })
	if len(p.entries) == 0 {
		return nil
	}
	hashes := slices.Collect(maps.Keys(p.entries))
	plumbing.HashesSort(hashes)
	header := binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(hashes)))
	parts, sum, offset := []io.Reader{bytes.NewReader(header)}, sha1.New(), uint64(len(header))
	sum.Write(header)
	var indexer idxfile.Writer
	if err := indexer.OnHeader(uint32(len(hashes))); err != nil {
		return err
	}
	for _, hash := range hashes {
		entry := p.entries[hash]
		indexer.Add(hash, offset, crc32.ChecksumIEEE(entry))
		sum.Write(entry)
		parts, offset = append(parts, bytes.NewReader(entry)), offset+uint64(len(entry))
	}
	checksum := plumbing.Hash(sum.Sum(nil))
	if err := indexer.OnFooter(checksum); err != nil {
		return err
	}
	index, err := indexer.Index()
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if _, err := idxfile.NewEncoder(&encoded).Encode(index); err != nil {
		return err
	}
	objects, err := p.store.Filesystem().Chroot("objects") // a linked work tree shares them
	if err != nil {
		return err
	}
	name := filepath.Join(objects.Root(), "pack", "pack-"+checksum.String())
	if err := safefile.From(name+".pack", 0o444, io.MultiReader(append(parts, bytes.NewReader(checksum[:]))...)); err != nil {
		return err
	}
	return safefile.From(name+".idx", 0o444, &encoded) // last, since git sees a pack by its index
}
