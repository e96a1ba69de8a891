package operation

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/resolutions"
)

// staged is the files that an operation changes, by their paths in the repository.
type staged map[string]change

// change is a file before and after. Nil is a file that is absent.
type change struct{ Old, New []byte }

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// inOrder lists the paths so that, as they get their content, no series names a missing patch.
func (s staged) inOrder(content func(change) []byte) []string {
	var written, removed []string
	for _, name := range slices.Sorted(maps.Keys(s)) { // patches/ sorts before series/
		if content(s[name]) != nil {
			written = append(written, name)
		} else {
			removed = slices.Insert(removed, 0, name)
		}
	}
	return append(written, removed...)
}

func oldContent(c change) []byte { return c.Old }
func newContent(c change) []byte { return c.New }

// overlay is a repository as it will be. Its listings keep the files that are removed.
type overlay struct {
	disk  fs.FS
	files staged
}

func (v overlay) Open(name string) (fs.File, error) {
	switch c, ok := v.files[name]; {
	case !ok:
		return v.disk.Open(name)
	case c.New == nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	default:
		return fstest.MapFS{name: {Data: c.New}}.Open(name)
	}
}

func (v overlay) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(v.disk, name)
	below, prefix := fstest.MapFS{}, strings.TrimPrefix(name+"/", "./")
	for file := range v.files {
		if strings.HasPrefix(file, prefix) {
			below[file] = &fstest.MapFile{}
		}
	}
	added, _ := below.ReadDir(name) // fails only if nothing is staged there
	if err != nil && (len(added) == 0 || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	entries = append(entries, added...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}

// Future is the repository with the staged changes.
func (o *Operation) Future() *series.Repo {
	return &series.Repo{FS: overlay{o.Repo.FS, o.Files}, Dir: o.Repo.Dir}
}

func (o *Operation) onDisk(name string) ([]byte, error) {
	data, err := fs.ReadFile(o.Repo.FS, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, data...), err
}

// Stage sets what a file will hold. Nil removes it.
func (o *Operation) Stage(name string, data []byte) (err error) {
	c, ok := o.Files[name]
	if !ok {
		if c.Old, err = o.onDisk(name); err != nil {
			return err
		}
	}
	c.New = data
	if o.Files[name] = c; same(c.Old, c.New) {
		delete(o.Files, name)
	}
	return nil
}

// stageSeries changes what one branch has of a fix.
func (o *Operation) stageSeries(branch, fix string, edit func([]*series.Entry) []*series.Entry) error {
	draft, err := o.draft(fix) // a person may have changed the branches while a patch was being ported
	if err != nil {
		return err
	}
	b, err := draft.Branch(branch)
	if err != nil {
		return err
	}
	draft.SetSeries(b, edit(slices.Clone(b.Entries)))
	if e := b.Entry(fix); e != nil { // later steps must see what a reader of the file will
		e.Patch, err = patch.ParseStripped(e.Raw, e.Strip)
	}
	for _, c := range draft.Flush() {
		err = errors.Join(err, o.Stage(c.Path, c.Data()))
	}
	o.loaded.lists = o.lists(draft.Branches)
	return err
}

// stageUnchecked lists the fixes that were ported without the type check, and forgets those that are gone.
func (o *Operation) stageUnchecked() error {
	for _, name := range o.Branches {
		b, err := o.Future().Branch(name)
		if err != nil {
			return err
		}
		fixes, err := b.Unchecked()
		if err != nil {
			return err
		}
		for _, r := range o.Results {
			if r.Branch == name && r.Unchecked && (r.Status == Ported || r.Status == Kept) {
				fixes = append(fixes, r.Fix)
			}
		}
		if slices.ContainsFunc(o.Results, func(r *Result) bool { return r.Branch == name && (r.Unchecked || r.Status == Dropped) }) {
			if err := o.Stage(series.UncheckedFile(name), series.FormatUnchecked(fixes)); err != nil {
				return err
			}
		}
	}
	return nil
}

// EditConfig stages a change to a branch's settings.
func (o *Operation) EditConfig(b *series.Branch, edit func(*series.ConfigFile)) error {
	f, err := b.ConfigFile()
	if err != nil {
		return err
	}
	edit(f)
	return o.StageConfig(b.Name, f)
}

// StageConfig stages a branch.yaml.
func (o *Operation) StageConfig(branch string, f *series.ConfigFile) error {
	data, err := f.Format()
	if err != nil {
		return err
	}
	return o.Stage(series.Path(branch, "branch.yaml"), data)
}

// StageLock stages a branch's kubelet.mod and kubelet.sum.
func (o *Operation) StageLock(branch string, lock series.Lock) error {
	return errors.Join(o.Stage(series.Path(branch, "kubelet.mod"), lock.Mod), o.Stage(series.Path(branch, "kubelet.sum"), append([]byte{}, lock.Sum...)))
}

// Omit takes a fix out of a branch's series, if it is there, and records why.
func (o *Operation) Omit(b *series.Branch, fix string, why series.Omission) error {
	if err := o.EditConfig(b, func(f *series.ConfigFile) { f.Omit(fix, why) }); err != nil {
		return err
	}
	return o.stageSeries(b.Name, fix, func(entries []*series.Entry) []*series.Entry {
		return slices.DeleteFunc(entries, func(e *series.Entry) bool { return e.Fix == fix })
	})
}

func (o *Operation) checkUnchanged() error {
	for _, name := range o.Files.inOrder(newContent) {
		now, err := o.onDisk(name)
		if err != nil {
			return err
		}
		if c := o.Files[name]; !same(now, c.Old) && (!o.Writing || !same(now, c.New)) {
			return o.ChangedMeanwhile(name)
		}
	}
	return nil
}

// ChangedMeanwhile is the error for something that a person changed while the operation waited.
func (o *Operation) ChangedMeanwhile(what string) error {
	return fault.BadInput("%s has changed since `kubequilt %s` began, and going on would undo that\n"+
		"Put your change aside and run `kubequilt continue`, or keep it and run `kubequilt abort`", what, o.Command)
}

// finish writes the staged files, and the resolutions that people made on the way.
func (o *Operation) finish(ctx context.Context) error {
	if err := o.checkUnchanged(); err != nil {
		return err
	}
	if !o.Writing {
		if err := o.checkSeries(ctx); err != nil {
			return err
		}
	}
	changes := o.writes(o.Files, newContent)
	if len(o.Resolutions) > 0 {
		data, err := json.MarshalIndent(o.Resolutions, "", "  ")
		if err != nil {
			return err
		}
		changes = append(changes, txn.Change{Path: resolutions.File, Data: data})
	}
	return o.end(changes...)
}

// checkSeries refuses a result that does not apply, as after a change to a patch that it shares.
func (o *Operation) checkSeries(ctx context.Context) error {
	branches, err := o.Future().Select(series.All)
	if err != nil {
		return err
	}
	for _, b := range branches {
		if !slices.Contains(o.Branches, b.Name) || slices.ContainsFunc(o.Results, func(r *Result) bool { return r.Branch == b.Name && r.Status == Conflict }) {
			continue
		}
		release, err := repo.Open(ctx, o.Store, b)
		if err == nil {
			_, err = release.Patched()
		}
		if err != nil {
			return fmt.Errorf("nothing was written, since the result would not apply: %w", err)
		}
	}
	return nil
}

// restore undoes a write of an earlier release that was cut short. A file that a person has changed since stays.
func (o *Operation) restore() error {
	written := staged{}
	for name, c := range o.Files {
		now, err := o.onDisk(name)
		if err != nil {
			return err
		}
		if same(now, c.New) || now == nil && c.Old == nil {
			written[name] = c
		}
	}
	return o.end(o.writes(written, oldContent)...)
}

func (o *Operation) writes(files staged, content func(change) []byte) (changes []txn.Change) {
	for _, name := range files.inOrder(content) {
		changes = append(changes, txn.Change{Path: name, Data: content(files[name])})
	}
	if o.Writing {
		for name := range o.Files {
			strays, _ := fs.Glob(o.Repo.FS, path.Dir(name)+"/.kubequilt-*") // the pattern is sound
			for _, stray := range strays {
				changes = append(changes, txn.Change{Path: stray})
			}
		}
	}
	return changes
}
