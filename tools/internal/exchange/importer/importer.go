// Package importer reads patches in the forms that packagers use, and adds them to a series.
package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/exchange/exporter"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Importer adds patches to one repository.
type Importer struct {
	Repo *series.Repo
	// Open gives a branch its base.
	Open     func(context.Context, *series.Branch) (*repo.Release, error)
	Position Position
	// KeepGoing skips a patch that does not apply, and imports the rest.
	KeepGoing bool
	DryRun    bool
}

// item is a patch on its way into the series.
type item struct {
	*incoming
	*Result
	name string // its own, which another branch's may override
	id   identity
	old  *series.Entry // what the branch has of it
	// found says where its changes are, if it is Present.
	found series.Omission
}

// run is one import.
type run struct {
	*Importer
	draft   *series.Draft
	release *repo.Release
	report  *Report
	tree    *patch.Tree
	entries []*series.Entry
	// comments are those of patches that were left out, which wait for the next patch.
	comments string
}

// Import puts the patches that fit into a branch's series. The report's Err describes those that do not.
func (im *Importer) Import(ctx context.Context, in *Input, branch string) (report *Report, err error) {
	err = im.Repo.Change(ctx, im.DryRun, func(tx *txn.Tx) error {
		report, err = im.importLocked(ctx, tx, in, branch)
		return err
	})
	return report, err
}

func (im *Importer) importLocked(ctx context.Context, tx *txn.Tx, in *Input, branch string) (*Report, error) {
	draft, err := im.Repo.Draft()
	if err != nil {
		return nil, err
	}
	b, err := draft.Branch(branch)
	if err != nil {
		return nil, err
	}
	items := itemsOf(in)
	assignFixes(items, b, draft.Branches)
	slots, err := im.Position.arrange(b, items)
	if err != nil {
		return nil, err
	}
	release, err := im.Open(ctx, b)
	if err != nil {
		return nil, err
	}
	r := &run{Importer: im, draft: draft, release: release, tree: release.Stock(), report: &Report{
		Branch: b.Name, Base: b.Base, Format: in.Kind, DryRun: im.DryRun, Warnings: append([]string{}, in.warnings...),
	}}
	for _, s := range slots {
		if err := cmp.Or(r.fill(s), ctx.Err()); err != nil {
			return nil, err
		}
	}
	if r.report.Err() == nil || im.KeepGoing {
		b.AddFooter(r.comments + in.comments + in.footer)
	}
	return r.report, r.write(tx, b, items)
}

func itemsOf(in *Input) []*item {
	allNumbered := !slices.ContainsFunc(in.patches, func(p *incoming) bool { return !sequence.MatchString(filepath.Base(p.file)) })
	var items []*item
	for _, p := range in.patches {
		it := &item{incoming: p, Result: &Result{Source: p.source}, name: p.ownName(allNumbered)}
		it.id = identify(it.name, p.Patch)
		it.id.subject = cmp.Or(it.id.subject, it.id.name) // as it will be stored
		if it.name == series.Slug("") {                   // a stand-in, for want of a name
			it.id.name = ""
		}
		items = append(items, it)
	}
	return items
}

// fill adds to the new series what belongs in a slot.
func (r *run) fill(s slot) error {
	it := s.item
	if it == nil {
		return r.keep(s.entry)
	}
	stopped := r.report.misfit != nil && !r.KeepGoing
	r.report.Patches = append(r.report.Patches, it.Result)
	if stopped {
		it.Status = NotTried
	} else if e, err := r.take(it); err != nil {
		return err
	} else if e != nil {
		// The draft carries the comments of a patch that is replaced over to the new one.
		commented := cmp.Or(it.old, e)
		commented.Above, commented.Beside = cmp.Or(r.comments+it.above, commented.Above), cmp.Or(it.beside, commented.Beside)
		r.entries, r.comments = append(r.entries, e), ""
		return nil
	}
	if it.old != nil {
		return r.keep(it.old)
	}
	if it.Status == Present {
		r.comments += it.above
	}
	return nil
}

// keep applies a patch that the series has already.
func (r *run) keep(e *series.Entry) error {
	err := r.release.Push(r.tree, e)
	if err == nil {
		r.entries = append(r.entries, e)
		return nil
	}
	if _, before := r.release.Patched(); before != nil || fault.ExitCode(err) != fault.ExitFailed {
		return cmp.Or(before, err) // not the import's doing
	}
	if r.report.misfit != nil {
		return fmt.Errorf("nothing was imported, since %s would no longer apply, and %w", e.File(), r.report.Err())
	}
	return fmt.Errorf("branch %[1]s: nothing was imported, since %[2]s would no longer apply: %[3]w\n"+
		"Import with --after %[4]s, or run `kubequilt drop %[4]s --from %[1]s --reason TEXT`, import, and bring it back with `kubequilt backport`",
		r.release.Name, e.File(), r.cause(e, err), e.Fix)
}

// take applies an item and returns its entry, or nil if it is left out.
func (r *run) take(it *item) (*series.Entry, error) {
	p := *it.Patch
	// A diff with no header does not replace the stored header, and neither do an export's placeholders.
	if it.old != nil && (p.Header == patch.Header{} || p.Header.Format() == exporter.Header(r.release.Branch, it.old).Format()) {
		p.Header = it.old.Patch.Header
	} else {
		p.Subject = cmp.Or(p.Subject, it.name)
	}
	before := r.tree.Clone()
	e, err := r.apply(it, &p)
	switch {
	case errors.Is(err, patch.ErrEscapes):
		return nil, fault.BadInput("%s: %w", it.source, err)
	case errors.Is(err, patch.ErrApplied):
		it.Status, it.Reason = Present, "an earlier patch makes its changes"
		inBase, err := port.Applied(&p, r.release.Stock())
		if it.found = r.release.Present(inBase == port.FullyApplied); inBase == port.FullyApplied {
			it.Reason = r.release.Base + " has its changes"
		}
		return nil, err
	case err != nil && it.old != nil && identify(it.Fix, it.old.Patch).lines == it.id.lines:
		it.Status, it.Reason = Unchanged, "the series has its lines, ported to this base"
		return nil, nil
	case err != nil:
		it.Status, it.Reason = Conflict, err.Error()
		r.report.noteMisfit(it, err, wrongLevel(r.tree, &p), r.KeepGoing)
		return nil, nil
	}
	for _, f := range before.Unseen(e.Patch) {
		it.Unseen = append(it.Unseen, cmp.Or(f.NewName, f.OldName))
	}
	identical := func(other *series.Entry) bool {
		return other != nil && other.Strip == e.Strip && bytes.Equal(other.Raw, e.Raw)
	}
	same := func(other *series.Entry) bool {
		return identical(other) || other != nil && other.Patch.Header.Format() == e.Patch.Header.Format() &&
			unseenDiff(before, other.Patch) == unseenDiff(before, e.Patch) && other.Patch.Turns(before, r.tree)
	}
	if same(it.old) {
		it.Status, it.Refreshed = Unchanged, nil
		return it.old, nil
	}
	if it.Status = Added; it.old != nil {
		it.Status = Replaced
	} else if namesake := r.release.Entry(it.name); namesake != nil {
		r.report.Warnings = append(r.report.Warnings, fmt.Sprintf("%s makes other changes than %s, so both stay; if it is to replace that, run `kubequilt drop %s --from %s --reason TEXT`",
			it.source, namesake.File(), it.name, r.release.Name))
	}
	if slices.ContainsFunc(r.draft.Branches, func(b *series.Branch) bool { return identical(b.Entry(it.Fix)) }) {
		return e, nil // the draft shares that file
	}
	if twin := r.draft.Twin(it.Fix, e.Patch.Header, before, r.tree); same(twin) {
		return twin, nil
	}
	return e, nil
}

func unseenDiff(t *patch.Tree, p *patch.Patch) string {
	return (&patch.Patch{Files: t.Unseen(p)}).FormatDiff()
}

// apply applies a patch to the tree, refreshed if need be.
func (r *run) apply(it *item, p *patch.Patch) (*series.Entry, error) {
	if err := r.tree.CheckLevel(p); err != nil { // the stored form no longer shows it
		return nil, err
	}
	if err := r.checkNoRepeat(it, p); err != nil {
		return nil, err
	}
	e, err := r.applyAsStored(it.Fix, p)
	if err == nil || fault.ExitCode(err) != fault.ExitFailed || errors.Is(err, patch.ErrEscapes) {
		return e, err
	}
	fuzz, applied := patch.MaxFuzz, errors.Is(err, patch.ErrApplied)
	if applied {
		fuzz = 0 // or it might go in twice
	}
	fresh, guesses, refreshErr := r.tree.Refresh(p, fuzz)
	switch {
	case refreshErr != nil && applied:
		return nil, err
	case refreshErr != nil:
		return nil, refreshErr
	}
	it.Refreshed = guesses
	return r.applyAsStored(it.Fix, fresh)
}

// checkNoRepeat refuses a patch whose context is so short that it would apply beside its own result.
func (r *run) checkNoRepeat(it *item, p *patch.Patch) error {
	if it.old != nil && identify(it.Fix, it.old.Patch).lines == it.id.lines { // the series has it already, and an import takes nothing out
		return nil
	}
	switch presence, err := port.Applied(p, r.tree); {
	case presence == port.PartlyApplied:
		return errors.New("some of the lines that it adds are there already, and it would add them again")
	case presence == port.FullyApplied && r.tree.Clone().ApplyWith(p, patch.Nearest) == nil:
		return patch.ErrApplied
	default:
		return err
	}
}

// applyAsStored applies what later commands will read from the patch's file.
func (r *run) applyAsStored(fix string, p *patch.Patch) (e *series.Entry, err error) {
	e = series.NewEntry(fix, p)
	if e.Patch, err = patch.Parse(e.Raw); err != nil {
		return nil, err
	}
	named, tree := *e, r.tree.Clone()
	named.Path = fix + "/" + r.release.Name + ".patch"
	if err := r.release.Push(tree, &named); err != nil {
		return nil, r.cause(e, err)
	}
	r.tree = tree
	return e, nil
}

// cause returns why Push refused a patch, if possible without Push's advice on repairing a series.
func (r *run) cause(e *series.Entry, refusal error) error {
	return cmp.Or(r.tree.Clone().Apply(e.Patch), refusal)
}

// write stores the series, a README for each new fix, and branch.yaml if the fixes that are left out change.
func (r *run) write(tx *txn.Tx, b *series.Branch, items []*item) error {
	r.draft.SetSeries(b, r.entries)
	config, err := b.ConfigFile()
	if err != nil {
		return err
	}
	omissionsChanged := false
	for _, it := range items {
		e := b.Entry(it.Fix)
		if e == nil {
			// What a checkout has is no evidence about the branch's base.
			if it.Status == Present && !r.release.Source.Vendored && b.Omitted[it.Fix].Status != it.found.Status {
				config.Omit(it.Fix, it.found)
				omissionsChanged = true
			}
			continue
		}
		it.File = e.File()
		for _, problem := range b.TrailerProblems(e) {
			r.report.Warnings = append(r.report.Warnings, fmt.Sprintf("`kubequilt check` will object to the message of %s: %s", e.File(), problem))
		}
		if it.Status != Added && it.Status != Replaced {
			continue
		}
		if readme := "patches/" + e.Fix + "/README.md"; !exists(filepath.Join(r.Repo.Dir, readme)) {
			r.draft.SetFile(readme, e.Readme())
		}
		if _, omitted := b.Omitted[e.Fix]; omitted {
			config.Carry(e.Fix)
			omissionsChanged = true
		}
	}
	if omissionsChanged {
		data, err := config.Format()
		if err != nil {
			return err
		}
		r.draft.SetFile(series.Path(b.Name, "branch.yaml"), data)
	}
	r.report.Files = append([]series.FileChange{}, r.draft.Changes()...)
	return tx.Commit(series.Writes(r.report.Files))
}
