package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// ErrApplied means that the tree has the patch's changes already.
var ErrApplied = errors.New("it is applied already")

// ErrEscapes means that a patch would reach outside its tree through a link.
var ErrEscapes = errors.New("leaves the tree")

// Placement says where a hunk may go that does not match at its stated line.
type Placement int

const (
	// Exact allows an offset only if the hunk matches in one place.
	Exact Placement = iota
	// Nearest takes the closest match, as `git apply` does. It is for reading
	// what other people's patches mean on their own base, never for a series.
	Nearest
)

// Apply applies the whole patch with exact context, or changes nothing.
func (t *Tree) Apply(p *Patch) error { return t.ApplyWith(p, Exact) }

// ApplyWith is Apply with a choice of placement.
func (t *Tree) ApplyWith(p *Patch, placement Placement) error {
	if err := t.CheckLevel(p); err != nil {
		return err
	}
	result := t.Clone()
	err := result.applyFiles(p.Files, placement)
	if err == nil {
		t.changes = result.changes
		return nil
	}
	if t.Has(p) {
		return ErrApplied
	}
	return err
}

// Has reports whether the tree holds the patch's changes: whether they can be undone.
func (t *Tree) Has(p *Patch) bool {
	// A Partial base lets a patch create a file that it has, so undoing a deletion proves nothing.
	shows := func(f *gitdiff.File) bool {
		if t.unseen(f) || !f.IsDelete {
			return !t.unseen(f)
		}
		kept, err := t.Read(f.OldName)
		return err == nil && kept == nil
	}
	return slices.ContainsFunc(p.Files, shows) && t.Clone().applyFiles(reverse(p.Files), Nearest) == nil
}

// Turns reports whether applying the patch to one tree gives the other.
func (p *Patch) Turns(before, after *Tree) bool {
	result := before.Clone()
	if result.Apply(p) != nil {
		return false
	}
	differences, err := result.Differences(after)
	return err == nil && len(differences) == 0
}

func (t *Tree) applyFiles(files []*gitdiff.File, placement Placement) error {
	files, err := t.adapt(files)
	if err != nil {
		return err
	}
	start := t.Clone()
	for _, f := range files {
		if err := t.applyFile(f, start, placement); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(f.OldName, f.NewName), err)
		}
	}
	// Last, since git lists a file before the deletions that make room for it.
	parents := map[string]bool{}
	for name := range t.changes {
		for dir := path.Dir(name); dir != "." && !parents[dir]; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	for _, f := range files {
		if f.NewName == f.OldName || t.changes[f.NewName] == nil {
			continue
		}
		if info, err := fs.Lstat(t.base, f.NewName); !parents[f.NewName] && (err != nil || !info.IsDir()) {
			continue // avoids a listing, which reads every change
		}
		if below, err := t.List(f.NewName); err != nil {
			return err
		} else if len(below) > 0 {
			return fmt.Errorf("the patch creates %s, which is a directory", f.NewName)
		}
	}
	return nil
}

func (t *Tree) applyFile(f *gitdiff.File, start *Tree, placement Placement) error {
	for _, name := range []string{f.OldName, f.NewName} {
		// A file that this patch creates may have taken the place of a directory that it empties.
		if err := t.checkParents(name); err != nil && (!f.IsDelete || start.checkParents(name) != nil) {
			return err
		}
	}
	old := &File{Mode: Regular}
	if !f.IsNew {
		from := t
		if f.IsCopy {
			from = start // git copies the source as it was before the patch
		}
		var err error
		if old, err = from.Read(f.OldName); err != nil {
			return err
		}
		if old == nil {
			return errors.New("no such file in the tree")
		}
	}
	if f.NewName != "" && f.NewName != f.OldName {
		if err := t.checkVacant(f.NewName); err != nil {
			return err
		}
	}
	data, err := applyContent(old.Data, f, placement)
	if err != nil {
		return err
	}
	if f.IsDelete {
		if len(data) > 0 {
			return errors.New("the patch deletes the file, which holds more than the patch expects")
		}
		t.Set(f.OldName, nil)
		return nil
	}

	result := &File{Data: data, Mode: old.Mode}
	if f.NewMode != 0 {
		if result.Mode, err = gitMode(f.NewMode); err != nil {
			return err
		}
	}
	if result.Mode == Symlink && linkEscapes(f.NewName, string(data)) {
		return fmt.Errorf("the link to %q %w", data, ErrEscapes)
	}
	if f.OldName != "" && f.OldName != f.NewName && !f.IsCopy {
		t.Set(f.OldName, nil)
	}
	t.Set(f.NewName, result)
	return nil
}

// linkEscapes also refuses ".." after a name, which another link could turn into a way out.
func linkEscapes(name, target string) bool {
	rest := target
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	climbsLate := rest != ".." && slices.Contains(strings.Split(rest, "/"), "..")
	return path.IsAbs(target) || climbsLate || !fs.ValidPath(path.Join(path.Dir(name), target))
}

func (t *Tree) checkParents(name string) error {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		switch f, err := t.Read(dir); {
		case err != nil:
			return err
		case f != nil && f.Mode == Symlink:
			return fmt.Errorf("%s is a link, and a path through a link %w", dir, ErrEscapes)
		case f != nil:
			return fmt.Errorf("%s is a file, not a directory", dir)
		}
	}
	return nil
}

func (t *Tree) checkVacant(name string) error {
	existing, err := t.Read(name)
	if err != nil {
		return err
	}
	if existing != nil {
		return fmt.Errorf("the patch creates %s, which exists", name)
	}
	return nil
}

func gitMode(mode fs.FileMode) (Mode, error) {
	const typeBits = 0o170000
	switch {
	case Mode(mode) == Symlink:
		return Symlink, nil
	case Mode(mode)&typeBits != Regular&typeBits:
		return 0, fmt.Errorf("mode %o is neither a file nor a link", uint32(mode))
	case mode&0o100 != 0:
		return Executable, nil
	}
	return Regular, nil
}

func applyContent(old []byte, f *gitdiff.File, placement Placement) ([]byte, error) {
	if !f.IsBinary {
		return applyHunks(old, f.TextFragments, placement)
	}
	switch {
	case f.BinaryFragment == nil && f.IsDelete:
		return nil, nil
	case f.BinaryFragment == nil:
		return nil, errors.New("the patch lacks the binary content; make it again with `git format-patch --binary`")
	case f.BinaryFragment.Size > MaxSize:
		return nil, errBinaryTooLarge
	case !f.IsNew && !strings.HasPrefix(blobID(old), f.OldOIDPrefix):
		return nil, errors.New("the binary file is not the one that the patch was made for")
	}
	var out cappedBuffer
	err := gitdiff.Apply(&out, bytes.NewReader(old), f)
	return out.data, err
}

var errBinaryTooLarge = fmt.Errorf("the binary file is larger than the limit of %d MiB", MaxSize>>20)

type cappedBuffer struct{ data []byte }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > MaxSize {
		return 0, errBinaryTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

func reverse(files []*gitdiff.File) []*gitdiff.File {
	var reversed []*gitdiff.File
	for _, f := range slices.Backward(files) {
		r := &gitdiff.File{
			OldName: f.NewName, NewName: f.OldName, IsNew: f.IsDelete, IsDelete: f.IsNew,
			OldOIDPrefix: f.NewOIDPrefix, IsBinary: f.IsBinary, BinaryFragment: f.ReverseBinaryFragment,
		}
		if f.IsCopy {
			r.NewName = f.NewName // the source stays, so only the content is undone
		}
		for _, h := range f.TextFragments {
			undo := *h
			undo.OldPosition, undo.OldLines, undo.NewPosition, undo.NewLines = h.NewPosition, h.NewLines, h.OldPosition, h.OldLines
			undo.Lines = slices.Clone(h.Lines)
			for i, line := range undo.Lines {
				switch line.Op {
				case gitdiff.OpAdd:
					undo.Lines[i].Op = gitdiff.OpDelete
				case gitdiff.OpDelete:
					undo.Lines[i].Op = gitdiff.OpAdd
				}
			}
			r.TextFragments = append(r.TextFragments, &undo)
		}
		reversed = append(reversed, r)
	}
	return reversed
}
