package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

// Writer adds a line of commits to a repository. They stay in memory until Flush.
type Writer struct {
	// Tip is the last commit.
	Tip plumbing.Hash

	repo    *gogit.Repository
	objects *memory.Storage
	tree    plumbing.Hash
	trees   map[plumbing.Hash][]object.TreeEntry // those written here
	blobs   map[string]*blob                     // by path, the last that was written here
}

// NewWriter starts on a commit, or with a root commit if onto is nil.
func NewWriter(repo *gogit.Repository, onto *object.Commit) *Writer {
	w := &Writer{repo: repo, objects: memory.NewStorage(), trees: map[plumbing.Hash][]object.TreeEntry{}, blobs: map[string]*blob{}}
	if onto != nil {
		w.Tip, w.tree = onto.Hash, onto.TreeHash
	}
	return w
}

// blob is a file as a git object. Unlike a MemoryObject, it makes no copy of the content.
type blob struct {
	plumbing.MemoryObject
	file *patch.File
	hash plumbing.Hash
}

func (b *blob) Type() plumbing.ObjectType { return plumbing.BlobObject }
func (b *blob) Hash() plumbing.Hash       { return b.hash }
func (b *blob) Size() int64               { return int64(len(b.file.Data)) }

func (b *blob) Reader() (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(b.file.Data)), nil
}

// Commit adds a commit. Its author is the committer too, so that its ID depends on the series alone.
func (w *Writer) Commit(c Commit) (err error) {
	changes := map[string]object.TreeEntry{}
	for name, f := range c.Files {
		if f == nil {
			changes[name] = object.TreeEntry{}
			delete(w.blobs, name)
			continue
		}
		b := &blob{file: f, hash: plumbing.ComputeHash(plumbing.BlobObject, f.Data)}
		w.blobs[name], changes[name] = b, object.TreeEntry{Mode: filemode.FileMode(f.Mode), Hash: b.hash}
		if _, err := w.objects.SetEncodedObject(b); err != nil {
			return err
		}
	}
	if w.tree, err = w.editTree(w.tree, changes); err != nil {
		return err
	}
	clean := strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "").Replace
	who := object.Signature{Name: clean(c.Author), Email: clean(c.Email), When: c.Date}
	commit := &object.Commit{Author: who, Committer: who, Message: strings.ReplaceAll(c.Message(), "\x00", ""), TreeHash: w.tree}
	if !w.Tip.IsZero() {
		commit.ParentHashes = []plumbing.Hash{w.Tip}
	}
	if w.tree.IsZero() {
		if commit.TreeHash, err = w.add(&object.Tree{}); err != nil {
			return err
		}
	}
	w.Tip, err = w.add(commit)
	return err
}

func (w *Writer) add(o object.Object) (plumbing.Hash, error) {
	encoded := w.objects.NewEncodedObject()
	if err := o.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return w.objects.SetEncodedObject(encoded)
}

// editTree writes a tree with changes made, by path; a zero entry deletes. The zero hash stands for no tree.
func (w *Writer) editTree(tree plumbing.Hash, changes map[string]object.TreeEntry) (plumbing.Hash, error) {
	old, known := w.trees[tree]
	if !known && !tree.IsZero() {
		stored, err := object.GetTree(w.repo.Storer, tree)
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
		hash, err := w.editTree(entries[dir+"/"].Hash, changes)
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
	hash, err := w.add(edited)
	w.trees[hash] = edited.Entries
	return hash, err
}

// Flush stores, as one pack, the objects that the repository lacks.
func (w *Writer) Flush() error {
	hashes := slices.DeleteFunc(slices.Collect(maps.Keys(w.objects.Objects)), func(hash plumbing.Hash) bool {
		return w.repo.Storer.HasEncodedObject(hash) == nil
	})
	if len(hashes) == 0 {
		return nil
	}
	pack, err := w.repo.Storer.(storer.PackfileWriter).PackfileWriter() // as for every repository on disk
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(pack, packBuffer)
	_, err = packfile.NewEncoder(buffered, w.objects, false).Encode(hashes, noDeltas)
	return errors.Join(err, buffered.Flush(), pack.Close())
}

const (
	packBuffer = 1 << 20
	// noDeltas is a window of no objects. Searching a whole base for deltas would take longer than all the rest.
	noDeltas = 0
)
