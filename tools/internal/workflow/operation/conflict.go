package operation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/edit"
)

// targetTag is the commit of a work tree that the patch goes on top of.
const targetTag = "target"

// stop is a conflict that waits in a work tree.
type stop struct {
	Result  *Result
	Patch   HeldPatch
	Version string // that the patch is for
	// Target is the digest of the tree under the patch.
	Target string
	// Written is the files as the person first saw them.
	Written map[string]*patch.File
	// Unmarked are the conflicts that no marker in those files stands for.
	Unmarked []merge.Conflict `json:",omitempty"`
}

// WorkTree is where a person resolves a branch's conflict.
func (o *Operation) WorkTree(branch string) git.Repo {
	return git.Repo{Dir: filepath.Join(o.Repo.Dir, txn.ConflictDir, branch)}
}

// StopAt hands a conflict to a person. A dry run gives up the branch instead.
func (o *Operation) StopAt(ctx context.Context, t *Target, v *Variant, result *Result) error {
	for _, c := range result.Conflicts {
		if result.HunksByHand += c.Hunks; c.Hunks == 0 {
			result.OthersByHand++
		}
	}
	if o.DryRun {
		o.EndStep(result)
		o.Steps = slices.DeleteFunc(o.Steps, func(s *Step) bool { return s.Branch == t.Branch })
		return nil
	}
	files, unmerged, err := conflictFiles(t, v, result)
	if err != nil {
		return err
	}
	err = o.Builder.Log.Stage("opening a work tree of "+t.Branch, func() error {
		if err := o.tx.RemoveDir(txn.ConflictDir); err != nil { // the state says that nobody's work is in them
			return err
		}
		return o.tx.ReplaceDir(txn.ConflictDir+"/"+t.Branch, func(dir string) error {
			tree := git.Repo{Dir: dir}
			if err := edit.Checkout(ctx, tree, t.Release, slices.Collect(maps.Keys(files))...); err != nil {
				return err
			}
			if _, err := tree.Run(ctx, nil, "tag", targetTag); err != nil {
				return err
			}
			return edit.Stop(ctx, tree, inWorkTree(files), inWorkTree(unmerged))
		})
	})
	if err == nil {
		o.Stop = &stop{Result: result, Patch: Hold(v.Entry)[0], Version: v.Version, Target: t.Tree.Digest(), Written: files}
		o.Stop.Unmarked = slices.DeleteFunc(slices.Clone(result.Conflicts), func(c merge.Conflict) bool { return c.Hunks > 0 })
	}
	return err
}

// upstreamDir, in a work tree, has the patch's go.mod and the like, in whose place the tree has the lock.
const upstreamDir = "_upstream/"

// WorkTreePath is where a work tree has a file that a patch names.
func WorkTreePath(name string) string {
	if repo.FromLock(name) {
		name = upstreamDir + name
	}
	return repo.TreePath(name)
}

func inWorkTree[T any](files map[string]T) map[string]T {
	moved := map[string]T{}
	for name, f := range files {
		moved[WorkTreePath(name)] = f
	}
	return moved
}

func conflictFiles(t *Target, v *Variant, result *Result) (map[string]*patch.File, map[string]edit.Unmerged, error) {
	patched := v.Source.Clone()
	names, err := t.Tree.Differences(result.Tree)
	err = errors.Join(err, patched.ApplyWith(v.Patch, patch.Nearest))
	read := func(tree *patch.Tree, name string) *patch.File {
		f, readErr := tree.Read(name)
		err = errors.Join(err, readErr)
		return f
	}
	files, unmerged := map[string]*patch.File{}, map[string]edit.Unmerged{}
	for _, name := range names {
		files[name] = read(result.Tree, name)
	}
	for _, c := range result.Conflicts {
		if patch.CheckPath(c.File) != nil || read(result.Tree, c.File) == nil {
			continue
		}
		files[c.File] = read(result.Tree, c.File)
		incoming := read(patched, c.File)
		if incoming == nil && read(v.Source, c.File) == nil { // the file has moved
			incoming = files[c.File]
		}
		unmerged[c.File] = edit.Unmerged{read(v.Source, c.File), read(t.Tree, c.File), incoming}
	}
	return files, unmerged, err
}

// Resolve ends the step that waits, unless the work tree still fails the gate.
func (o *Operation) Resolve(ctx context.Context, t *Target, skip *series.Omission) error {
	result := o.Stop.Result
	if skip != nil {
		result.Outcome, result.HunksByHand, result.OthersByHand = port.Outcome{Status: Dropped}, 0, 0
		return o.LeaveOut(t, result, *skip)
	}
	v, err := o.Accept(ctx, t)
	switch {
	case err != nil || result.Status == Conflict:
		return err
	case result.Status == Present:
		return o.LeaveOut(t, result, series.Omission{Status: series.Upstream, Reason: "Its conflict with " + t.Release.Base + " was resolved by hand to no change."})
	}
	if err := o.Learn(); err != nil {
		return err
	}
	return o.Carry(ctx, t, v, result)
}

// Accept puts the work tree through the gate, and makes the outcome that of the stop's result.
func (o *Operation) Accept(ctx context.Context, t *Target) (v *Variant, err error) {
	if t.Tree.Digest() != o.Stop.Target {
		return nil, o.ChangedMeanwhile("a patch of " + t.Branch)
	}
	v = &Variant{Version: o.Stop.Version}
	if v.Entry, err = o.Stop.Patch.Entry(); err != nil {
		return nil, err
	}
	resolved, err := o.readWorkTree(ctx, t)
	if err != nil {
		return nil, err
	}
	outcome, err := port.Accept(ctx, o.Request(ctx, t, v), resolved)
	if err != nil {
		return nil, err
	}
	result := o.Stop.Result
	rewrites := slices.DeleteFunc(outcome.Notes, func(n merge.Note) bool { return slices.Contains(result.Notes, n) })
	outcome.Notes = slices.Concat(result.Notes, rewrites)
	if outcome.Skipped = result.Skipped; outcome.Patch != nil {
		port.ListSkipped(&outcome.Patch.Header, outcome.Skipped)
	}
	unedited, err := o.unedited(t, resolved)
	if err != nil {
		return nil, err
	}
	for _, c := range unedited {
		if !slices.ContainsFunc(outcome.Conflicts, func(other merge.Conflict) bool { return other.File == c.File }) {
			c.Reason += "\nnothing was edited for this; if it is right as it is, run `kubequilt continue --as-is`"
			outcome.Status, outcome.Patch, outcome.Unchecked, outcome.Conflicts = Conflict, nil, false, append(outcome.Conflicts, c)
		}
	}
	result.Outcome = *outcome
	return v, nil
}

// unedited lists the conflicts without markers that the person has done nothing about.
func (o *Operation) unedited(t *Target, resolved *patch.Tree) (left []merge.Conflict, err error) {
	if o.AsIs {
		return nil, nil
	}
	written := t.Tree.Clone()
	for name, f := range o.Stop.Written {
		written.Set(name, f)
	}
	edited, err := written.Differences(resolved)
	if err != nil {
		return nil, err
	}
	// An edit of a file with markers is for those markers.
	otherEdit := slices.ContainsFunc(edited, func(name string) bool { return !merge.HasMarkers(o.Stop.Written[name].Bytes()) })
	for _, c := range o.Stop.Unmarked {
		curableElsewhere := c.Compile || o.Stop.Written[c.File] == nil
		if !slices.Contains(edited, c.File) && (!curableElsewhere || !otherEdit) && (!c.Compile || t.checker == nil) {
			left = append(left, c)
		}
	}
	return left, nil
}

// Learn remembers how the person resolved the conflicts of the stop.
func (o *Operation) Learn() error {
	for name, marked := range o.Stop.Written {
		f, err := o.Stop.Result.Tree.Read(name)
		if err != nil {
			return err
		}
		if f != nil {
			o.Resolutions.Learn(string(marked.Bytes()), string(f.Data))
		}
	}
	return nil
}

// readWorkTree is the target with the files as they are on disk.
func (o *Operation) readWorkTree(ctx context.Context, t *Target) (*patch.Tree, error) {
	work := o.WorkTree(t.Branch)
	if _, err := os.Stat(work.Dir); err != nil {
		return nil, fault.BadInput("the work tree %s is gone; put it back, or run `kubequilt abort` and start again", work.Dir)
	}
	names, err := work.ChangedSince(ctx, "refs/tags/"+targetTag)
	if err != nil {
		return nil, err
	}
	disk, resolved := patch.NewTree(os.DirFS(work.Dir)), t.Tree.Clone()
	for _, onDisk := range slices.AppendSeq(names, maps.Keys(inWorkTree(o.Stop.Written))) { // git may be told to ignore a new file
		if onDisk == MessageFile && o.Amends(t.Step) {
			continue
		}
		name, err := edit.PatchPath(onDisk)
		if upstream, ok := strings.CutPrefix(onDisk, upstreamDir); ok && repo.FromLock(upstream) {
			name, err = upstream, nil
		}
		if info, statErr := os.Lstat(filepath.Join(work.Dir, onDisk)); statErr == nil && info.Size() > patch.MaxSize {
			err = fmt.Errorf("%s is larger than the limit of %d MiB", name, patch.MaxSize>>20)
		}
		if err != nil {
			return nil, fault.BadInput("%s: %w\nUndo that, then run `kubequilt continue`", work.Dir, err)
		}
		f, err := disk.Read(onDisk)
		old, oldErr := t.Tree.Read(name)
		if err := errors.Join(err, oldErr); err != nil {
			return nil, err
		}
		if f != nil && !patch.IsBinary(f.Data) && isClean(old.Bytes()) && isClean(o.Stop.Written[name].Bytes()) {
			f = &patch.File{Data: []byte(textfile.Clean(f.Data)), Mode: f.Mode} // an editor's CRLF is no part of the fix
		}
		resolved.Set(name, f)
	}
	return resolved, nil
}

func isClean(data []byte) bool { return bytes.Equal(data, []byte(textfile.Clean(data))) }

// MessageFile has the patch's message in the work tree of an amendment.
const MessageFile = "_message.txt"
