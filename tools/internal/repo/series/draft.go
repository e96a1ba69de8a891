package series

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Draft is a repository's branches, changed in memory and written in one step.
type Draft struct {
	Branches []*Branch

	repo  *Repo
	files map[string][]byte // as the branches were written at the start
	other map[string][]byte // files that are neither patches nor series files; nil for one to remove
}

// Draft loads every branch for changing.
func (r *Repo) Draft() (*Draft, error) {
	if err := r.Writable(); err != nil {
		return nil, err
	}
	branches, err := r.Select(All)
	if err != nil {
		return nil, err
	}
	d := &Draft{Branches: branches, repo: r, other: map[string][]byte{}}
	d.files = d.render()
	return d, nil
}

// Branch returns the draft's copy of a branch.
func (d *Draft) Branch(name string) (*Branch, error) {
	for _, b := range d.Branches {
		if b.Name == name {
			return b, nil
		}
	}
	return d.repo.Branch(name) // says what is wrong with the name
}

// Add starts a branch with the branch.yaml and the lock of b, which is another repository's.
func (d *Draft) Add(b *Branch) error {
	for _, name := range []string{"branch.yaml", "kubelet.mod", "kubelet.sum"} {
		data, err := b.repo.read(branchFile(b.Name, name), MaxListSize)
		if err != nil {
			return err
		}
		d.SetFile(branchFile(b.Name, name), data)
	}
	d.Branches = append(d.Branches, b)
	return nil
}

// SetFile changes a file that is no patch or series file, or removes it if data is nil.
func (d *Draft) SetFile(name string, data []byte) { d.other[name] = data }

// Place assigns the wanted path to an entry of b that has none, unless that path is needed for other content.
func (d *Draft) Place(b *Branch, e *Entry, wanted string) {
	held, taken := d.render()["patches/"+wanted]
	if _, wasListed := d.files["patches/"+wanted]; !taken && !wasListed {
		var err error
		held, err = d.repo.read("patches/"+wanted, patch.MaxSize)
		taken = !errors.Is(err, fs.ErrNotExist)
	}
	if !taken || bytes.Equal(held, e.Raw) {
		e.Path = wanted
		return
	}
	for _, other := range d.Branches {
		if twin := other.Entry(e.Fix); twin != nil && twin.Path != "" && bytes.Equal(twin.Raw, e.Raw) {
			e.Path = twin.Path
			return
		}
	}
	e.Path = d.freePath(e.Fix, b.Name)
}

// Sharers lists the branches other than b whose series has the file at path.
func (d *Draft) Sharers(b *Branch, path string) []*Branch {
	return slices.DeleteFunc(slices.Clone(d.Branches), func(other *Branch) bool {
		return other == b || !slices.ContainsFunc(other.Entries, func(e *Entry) bool { return e.Path == path })
	})
}

// Twin returns an entry for a file of the fix, on any branch, that has this
// message and this effect, or nil.
func (d *Draft) Twin(fix string, header patch.Header, before, after *patch.Tree) *Entry {
	for _, b := range d.Branches {
		if e := b.Entry(fix); e != nil && e.Patch.Message() == header.Message() && e.Patch.Turns(before, after) {
			return &Entry{Line: Line{Strip: e.Strip}, Fix: fix, Raw: e.Raw, Patch: e.Patch}
		}
	}
	return nil
}

// SetSeries makes entries the series of b. An entry with no path gets the file
// of another branch that has the same bytes, or else one of its own.
func (d *Draft) SetSeries(b *Branch, entries []*Entry) {
	byFix := make(map[string]*Entry, len(entries))
	for _, e := range entries {
		if byFix[e.Fix] = e; e.Path == "" {
			e.Path = d.pathFor(b, e, b.Entry(e.Fix))
		}
	}
	for _, old := range b.Entries {
		if byFix[old.Fix] == nil {
			if beside := strings.TrimSpace(old.Beside); beside != "" {
				old.Above += "# " + old.Fix + " (removed) " + beside + "\n" // alone, it would seem to be about the next patch
			}
			b.Remove(old.Fix)
		}
	}
	for _, old := range b.Entries {
		byFix[old.Fix].Above, byFix[old.Fix].Beside = old.Above, old.Beside
	}
	b.Entries = entries
}

func (d *Draft) pathFor(b *Branch, e, old *Entry) string {
	for _, other := range d.Branches {
		if twin := other.Entry(e.Fix); twin != nil && twin.Strip == e.Strip && bytes.Equal(twin.Raw, e.Raw) {
			return twin.Path
		}
	}
	if old != nil && len(d.Sharers(b, old.Path)) == 0 {
		return old.Path
	}
	own := e.Fix + "/" + b.Name + ".patch"
	// Other branches that share this file keep its old content, under a name of their own.
	if sharers := d.Sharers(b, own); len(sharers) > 0 {
		moved := d.freePath(e.Fix, sharers[0].Name)
		for _, other := range sharers {
			other.Entry(e.Fix).Path = moved
		}
		return own
	}
	return d.freePath(e.Fix, b.Name)
}

// freePath never names a file that exists, even one that no series lists.
func (d *Draft) freePath(fix, branch string) string {
	path := fix + "/" + branch + ".patch"
	for n := 2; ; n++ {
		if _, err := fs.Stat(d.repo.FS, "patches/"+path); err != nil && len(d.Sharers(nil, path)) == 0 {
			return path
		}
		path = fmt.Sprintf("%s/%s-%d.patch", fix, branch, n)
	}
}

func (d *Draft) render() map[string][]byte {
	files := make(map[string][]byte, len(d.files))
	for _, b := range d.Branches {
		list := []byte{}
		for _, e := range b.Entries {
			list, files[e.File()] = append(list, e.String()...), e.Raw
		}
		files[branchFile(b.Name, "series")] = append(list, b.footer...)
	}
	return files
}

// FileChange is a file that a draft writes or removes.
type FileChange struct {
	Path   string `json:"path"`
	Action string `json:"action"` // added, changed or removed
	data   []byte
}

// Data is the file's new content, or nil if it is removed.
func (c FileChange) Data() []byte { return c.data }

// Changes lists the files to write and remove, in an order that never leaves a series
// that names a missing patch.
func (d *Draft) Changes() []FileChange {
	before, files := maps.Clone(d.files), d.render()
	for name, data := range d.other {
		if old, err := fs.ReadFile(d.repo.FS, name); err == nil {
			before[name] = old
		}
		if data != nil {
			files[name] = data
		}
	}
	return changesBetween(before, files)
}

// Flush lists the changes to patches and series files, and goes on as if they were written.
func (d *Draft) Flush() []FileChange {
	before := d.files
	d.files = d.render()
	return changesBetween(before, d.files)
}

func changesBetween(before, after map[string][]byte) []FileChange {
	var written, removed []FileChange
	for name, data := range after {
		switch old, existed := before[name]; {
		case !existed:
			written = append(written, FileChange{name, "added", data})
		case !bytes.Equal(old, data):
			written = append(written, FileChange{name, "changed", data})
		}
	}
	for name := range before {
		if _, kept := after[name]; !kept {
			removed = append(removed, FileChange{name, "removed", nil})
		}
	}
	byPath := func(a, b FileChange) int { return strings.Compare(a.Path, b.Path) }
	slices.SortFunc(written, byPath) // patches/ sorts before series/
	slices.SortFunc(removed, byPath)
	return append(written, removed...)
}

// Writes is the changes as a transaction takes them.
func Writes(changes []FileChange) (writes []txn.Change) {
	for _, c := range changes {
		writes = append(writes, txn.Change{Path: c.Path, Data: c.data})
	}
	return writes
}

// UnusedPatches lists the patch files that no series names.
func (r *Repo) UnusedPatches() (unused []string, err error) {
	err = r.view(func() error {
		unused, err = r.findUnused()
		return err
	})
	return unused, err
}

func (r *Repo) findUnused() ([]string, error) {
	names, err := r.Names()
	if err != nil {
		return nil, err
	}
	used := map[string]bool{}
	for _, name := range names {
		data, err := r.read(branchFile(name, "series"), MaxListSize)
		if err != nil {
			return nil, err
		}
		lines, _, err := ParseList(data)
		if err != nil {
			return nil, fault.BadInput("%s: %w", branchFile(name, "series"), err)
		}
		for _, line := range lines {
			used["patches/"+line.Path] = true
		}
	}
	var unused []string
	err = fs.WalkDir(r.FS, "patches", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".patch") && !used[name] {
			unused = append(unused, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return unused, err
}
