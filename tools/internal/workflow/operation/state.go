package operation

import (
	"encoding/json"
	"path/filepath"

	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/resolutions"
)

// format is the version of the state file.
const format = 1

// State is all that an operation needs to go on in another process.
type State struct {
	Format      int
	Command     string
	NoTypecheck bool
	SkipMissing bool `json:",omitempty"`
	Branches    []string
	// Steps are those still to do.
	Steps []*Step
	// Input is the patches, unless they come from the repository's other branches.
	Input    *Input
	Proofs   *Proofs    // of a rebase
	Amending *Amendment `json:",omitempty"`
	// Stop is set while the first step waits for a person.
	Stop    *stop
	Results []*Result
	// Shown counts the Results that were printed at the last conflict.
	Shown       int `json:",omitempty"`
	Warnings    []string
	Resolutions resolutions.Known
	Files       staged
	// Writing is set only by earlier releases, which had no journal: some of Files may be written already.
	Writing bool `json:",omitempty"`
}

// Proofs says how a rebase runs the proofs that find a fix upstream.
type Proofs struct {
	Skip, Sudo, VM bool
	Jobs           int
}

// Amendment is a change of one fix that is on its way to other branches.
type Amendment struct {
	Fix, From string
	// Old and New are the branch From, up to the fix, before and after the change.
	Old, New Origin
	// Targets are the other branches as they were when the command began.
	Targets map[string]Origin
}

// Amends reports whether a step is an amendment's own, and not one for a later patch.
func (o *Operation) Amends(s *Step) bool { return o.Amending != nil && s.Fix == o.Amending.Fix }

func (o *Operation) load() error {
	data, err := o.onDisk(txn.OperationFile)
	if err != nil || data == nil {
		return err
	}
	if json.Unmarshal(data, &o.State) != nil || o.Format != format || o.Files == nil || o.Resolutions == nil {
		return fault.BadInput("%s is damaged, or is from another version of kubequilt\nFinish with that version. Or copy your work out of %s, remove the file and run `kubequilt check`",
			filepath.Join(o.Repo.Dir, txn.OperationFile), txn.ConflictDir)
	}
	return nil
}

func (o *Operation) save() error {
	if o.DryRun {
		return nil
	}
	data, err := json.Marshal(o.State)
	if err != nil {
		return err
	}
	return o.tx.WriteState(txn.OperationFile, data)
}

// end makes the last changes and forgets the operation, in one step.
func (o *Operation) end(changes ...txn.Change) error {
	return o.tx.Commit(append(changes, txn.Change{Path: txn.OperationFile}))
}
