package series

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// Branch is a Kubernetes minor, its base and its series.
type Branch struct {
	Name string
	Config
	Entries []*Entry

	repo   *Repo
	footer string // of the series file
	// lock is read with the rest, so that it cannot be that of a later rebase.
	lock    Lock
	lockErr error
}

// Entry is one patch of a series.
type Entry struct {
	Line
	Fix   string
	Raw   []byte
	Patch *patch.Patch
}

// File is the patch's path in the repository.
func (e *Entry) File() string { return "patches/" + e.Path }

// Readme is the README that a new fix starts with.
func (e *Entry) Readme() []byte {
	return fmt.Appendf(nil, "# %s\n\n%s\n\nThe patch's message has the details.\n", e.Fix, e.Patch.Subject)
}

// NewEntry is a patch that has no file yet. A Draft gives it one.
func NewEntry(fix string, p *patch.Patch) *Entry {
	return &Entry{Line: Line{Strip: 1}, Fix: fix, Raw: p.Format(), Patch: p}
}

func branchFile(branch, name string) string { return "series/" + branch + "/" + name }

func (r *Repo) load(name string) (*Branch, error) {
	b := &Branch{Name: name, repo: r}
	data, err := r.read(branchFile(name, "branch.yaml"), MaxListSize)
	if err != nil {
		return nil, err
	}
	if b.Config, err = parseConfig(name, data); err != nil {
		return nil, fault.BadInput("%s: %w", branchFile(name, "branch.yaml"), err)
	}

	if b.lock.Mod, b.lockErr = r.read(branchFile(name, "kubelet.mod"), MaxListSize); b.lockErr == nil {
		b.lock.Sum, b.lockErr = r.read(branchFile(name, "kubelet.sum"), MaxListSize)
	}

	listFile := branchFile(name, "series")
	if data, err = r.read(listFile, MaxListSize); err != nil {
		return nil, err
	}
	var lines []Line
	if lines, b.footer, err = ParseList(data); err != nil {
		return nil, fault.BadInput("%s: %w", listFile, err)
	}
	for _, line := range lines {
		entry, err := r.loadEntry(line)
		if err == nil && b.Entry(entry.Fix) != nil {
			err = fmt.Errorf("%s is listed twice", entry.Fix)
		}
		if err != nil {
			return nil, fault.BadInput("%s:%d: %w", listFile, line.Number, err)
		}
		b.Entries = append(b.Entries, entry)
	}
	return b, nil
}

func (r *Repo) loadEntry(line Line) (*Entry, error) {
	fix, file, _ := strings.Cut(line.Path, "/")
	if !fixName.MatchString(fix) || !fixName.MatchString(file) {
		return nil, fmt.Errorf("%q is not a path of the form FIX/MINOR.patch inside patches/", line.Path)
	}
	e := &Entry{Line: line, Fix: fix}
	var err error
	if e.Raw, err = r.read(e.File(), patch.MaxSize); err != nil {
		return nil, err
	}
	if e.Patch, err = patch.ParseStripped(e.Raw, line.Strip); err != nil {
		return nil, fmt.Errorf("%s: %w", e.File(), err)
	}
	return e, nil
}

// Entry returns the branch's patch for a fix, or nil.
func (b *Branch) Entry(fix string) *Entry {
	if i := slices.IndexFunc(b.Entries, func(e *Entry) bool { return e.Fix == fix }); i >= 0 {
		return b.Entries[i]
	}
	return nil
}

// Carried is like Entry, but returns an error for the user if the branch lacks the fix.
func (b *Branch) Carried(fix string) (*Entry, error) {
	if e := b.Entry(fix); e != nil {
		return e, nil
	}
	return nil, fault.BadInput("branch %s does not carry %q; `kubequilt status %s` shows the fixes that it carries", b.Name, fix, b.Name)
}

// Clone copies the branch, so that its entries and omissions can change.
func (b *Branch) Clone() *Branch {
	clone := b.Emptied()
	for _, e := range b.Entries {
		entry := *e
		clone.Entries = append(clone.Entries, &entry)
	}
	return clone
}

// Emptied is a copy of the branch with no patches.
func (b *Branch) Emptied() *Branch {
	clone := *b
	clone.Entries, clone.Omitted = nil, map[string]Omission{}
	maps.Copy(clone.Omitted, b.Omitted)
	return &clone
}

// Remove takes a fix that the branch carries out of its series. The comments above it stay.
func (b *Branch) Remove(fix string) {
	i := slices.Index(b.Entries, b.Entry(fix))
	next := &b.footer
	if i+1 < len(b.Entries) {
		next = &b.Entries[i+1].Above
	}
	*next = b.Entries[i].Above + *next
	b.Entries = slices.Delete(slices.Clone(b.Entries), i, i+1)
}

// Status returns a fix's status on the branch, and the reason for it.
func (b *Branch) Status(fix string) Omission {
	if e := b.Entry(fix); e != nil {
		return Omission{Status: Carried, Reason: e.File()}
	}
	if omission, ok := b.Omitted[fix]; ok {
		return omission
	}
	return Omission{Status: Unexplained, Reason: "not in the series, and " + branchFile(b.Name, "branch.yaml") + " does not say why"}
}

// Control lists, in series order, the patches that e requires, directly or not.
func (b *Branch) Control(e *Entry) []*Entry {
	needed := e.Requires()
	var control []*Entry
	for _, earlier := range slices.Backward(b.Entries[:slices.Index(b.Entries, e)]) {
		if slices.Contains(needed, earlier.Fix) {
			needed, control = append(needed, earlier.Requires()...), append(control, earlier)
		}
	}
	slices.Reverse(control)
	return control
}

// Apply applies some of the branch's patches to its base.
func (b *Branch) Apply(base fs.FS, entries []*Entry) (*patch.Tree, error) {
	tree := patch.NewTree(base)
	for _, e := range entries {
		if err := b.Push(tree, e); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

// Push applies one more patch to a tree of the branch.
func (b *Branch) Push(tree *patch.Tree, e *Entry) error {
	switch err := tree.Apply(e.Patch); {
	case err == nil:
		return nil
	case fault.ExitCode(err) != fault.ExitFailed: // such as a module that cannot be downloaded
		return fmt.Errorf("branch %s: %s: %w", b.Name, e.File(), err)
	case errors.Is(err, patch.ErrEscapes):
		return fault.BadInput("branch %s: %s: %w", b.Name, e.File(), err)
	case errors.Is(err, patch.ErrApplied):
		return fmt.Errorf("branch %s: %s: %w, by %s or an earlier patch\nTake it out of %s",
			b.Name, e.File(), err, b.Base, branchFile(b.Name, "series"))
	default:
		return fmt.Errorf("branch %s: %s: %w\nTo mend it, take it out of %s, redo it after `kubequilt edit %s`, and save",
			b.Name, e.File(), err, branchFile(b.Name, "series"), b.Name)
	}
}

// Lock is the go.mod and go.sum of a branch's build.
type Lock struct{ Mod, Sum []byte }

// Lock is the branch's kubelet.mod and kubelet.sum.
func (b *Branch) Lock() (Lock, error) {
	return Lock{[]byte(textfile.Clean(b.lock.Mod)), []byte(textfile.Clean(b.lock.Sum))}, b.lockErr
}

// Digest changes whenever the base or a patch file of the series does.
func (b *Branch) Digest() string {
	parts := []string{b.Hash}
	for _, e := range b.Entries {
		parts = append(parts, e.Fix, string(e.Raw))
	}
	return cache.Key(parts...)
}

// Named returns the branch of this name, or nil.
func Named(branches []*Branch, name string) *Branch {
	if i := slices.IndexFunc(branches, func(b *Branch) bool { return b.Name == name }); i >= 0 {
		return branches[i]
	}
	return nil
}
