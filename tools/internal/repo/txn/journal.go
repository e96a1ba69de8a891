package txn

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// phase is how far a commit has come. It is the name of the journal's file, so one rename changes it.
type phase string

const (
	staging   phase = StateDir + "/journal.staging"   // no file has changed yet
	swapping  phase = StateDir + "/journal.swapping"  // some have, and recovery puts them back
	committed phase = StateDir + "/journal.committed" // all have, for good
)

// journal lists what a commit changes.
type journal struct {
	tx      *Tx
	Entries []entry
	NewDirs []string // parents first
}

type entry struct {
	Name   string
	Sum    []byte // of the new content; nil for a removal
	Follow bool   `json:",omitempty"` // Name is a link, and the file that it names changes
}

// files are a file that changes, and its helpers. Those lie beside it, so that no rename crosses a mount.
type files struct {
	target, staged string
	// Either old has the former content, or absent marks that there was none. Recovery
	// touches no file without one of them, so a journal alone can do no harm.
	old, absent string
}

func (j *journal) files(i int) files {
	target := j.tx.path(j.Entries[i].Name)
	if j.Entries[i].Follow {
		if resolved, err := filepath.EvalSymlinks(target); err == nil {
			target = resolved
		}
	}
	helper := filepath.Join(filepath.Dir(target), fmt.Sprintf(".kubequilt-%d", i))
	return files{target: target, staged: helper + ".new", old: helper + ".old", absent: helper + ".absent"}
}

// phase is empty if there is no journal. It looks in the order of the phases, and so cannot miss a journal that advances.
func (tx *Tx) phase() phase {
	for _, p := range []phase{staging, swapping, committed} {
		if exists(tx.path(string(p))) {
			return p
		}
	}
	return ""
}

// advance first puts the work of one phase on the disk, so that the order holds after a power cut too.
func (j *journal) advance(from, to phase) error {
	dirs := map[string]bool{}
	for i := range j.Entries {
		dirs[filepath.Dir(j.files(i).target)] = true
	}
	for _, name := range j.NewDirs {
		dirs[filepath.Dir(j.tx.path(name))] = true
	}
	for dir := range dirs {
		syncDir(dir)
	}
	return renameDurably(j.tx.path(string(from)), j.tx.path(string(to)))
}

// recover undoes a commit that was cut short. It can itself be killed and run again.
func (tx *Tx) recover() error {
	p := tx.phase()
	if p == "" {
		return nil
	}
	data, err := os.ReadFile(tx.path(string(p)))
	if err != nil {
		return err
	}
	j := &journal{tx: tx}
	if json.Unmarshal(data, j) != nil || !j.staysInside() {
		return fault.BadInput("%s is damaged; remove it and any .kubequilt-* file, restore patches/ and series/ from version control, and run `kubequilt check`", tx.path(string(p)))
	}
	if p == swapping {
		for i, e := range slices.Backward(j.Entries) {
			if err := undo(j.files(i), e.Sum); err != nil {
				return err
			}
		}
		if err := j.advance(swapping, staging); err != nil {
			return err
		}
		p = staging
	}
	return j.clear(p)
}

func (j *journal) staysInside() bool {
	return !slices.ContainsFunc(j.Entries, func(e entry) bool { return !filepath.IsLocal(e.Name) }) &&
		!slices.ContainsFunc(j.NewDirs, func(name string) bool { return !filepath.IsLocal(name) })
}

// undo puts one file back. A file that a person has changed since stays as it is.
func undo(f files, newSum []byte) error {
	data, err := os.ReadFile(f.target)
	sum := sha256.Sum256(data)
	swapped := err == nil && bytes.Equal(sum[:], newSum) && !exists(f.staged)
	switch {
	case exists(f.old) && (swapped || !exists(f.target)):
		return os.Rename(f.old, f.target)
	case exists(f.absent) && swapped:
		return os.Remove(f.target)
	}
	return nil
}

// clear removes the helpers, the directories that are left empty, and last the journal.
func (j *journal) clear(p phase) error {
	var emptied []string
	for i, e := range j.Entries {
		f := j.files(i)
		for _, helper := range []string{f.staged, f.old, f.absent} {
			if exists(helper) {
				if err := os.Remove(helper); err != nil {
					return err
				}
			}
		}
		if e.Sum == nil && p == committed {
			emptied = append(emptied, filepath.Dir(f.target))
		}
	}
	if p == staging {
		for _, name := range j.NewDirs {
			emptied = append(emptied, j.tx.path(name))
		}
	}
	removeEmpty(emptied)
	return os.Remove(j.tx.path(string(p)))
}
