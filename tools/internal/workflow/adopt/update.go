package adopt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// sourcesKept is how many earlier states of the built-in series a record recognises.
const sourcesKept = 20

// Options are the choices of one update.
type Options struct {
	// Fixes are added even if they were left out or dropped earlier.
	Fixes []string
	// Take settles a fix with the built-in patch, and Keep with the local one. series.All settles every conflict.
	Take, Keep []string
	// AllowOlder pulls the built-in series even if an earlier update pulled newer ones.
	AllowOlder bool
	DryRun     bool
	// Store has the bases on which changed series are tried. If it is nil, they are not tried.
	Store *source.Store
}

type update struct {
	Options
	repo, from     *series.Repo
	builtin        []*series.Branch
	wantedBranches []string
	// porting, if set, is the only branch to update, whose patches need not apply as they are.
	porting string
	// known is the fixes that the repository had heard of at the start, if it had no full record.
	known  []string
	draft  *series.Draft
	record *Record
	report Report
}

// Update brings the series of from into repo. Conflicts and held branches are in the report, not errors.
func Update(ctx context.Context, repo, from *series.Repo, o Options) (report *Report, err error) {
	err = repo.Change(ctx, o.DryRun, func(tx *txn.Tx) error {
		if err := txn.CheckFinished(repo.FS); err != nil {
			return err
		}
		if report, err = planUpdate(ctx, repo, from, o); err != nil {
			return err
		}
		return tx.Commit(series.Writes(report.Files))
	})
	return report, err
}

func planUpdate(ctx context.Context, repo, from *series.Repo, o Options) (*Report, error) {
	u, err := newUpdate(repo, from, o)
	if err != nil {
		return nil, err
	}
	if err := u.plan(ctx); err != nil {
		return nil, err
	}
	for _, fix := range o.Fixes {
		offered := slices.ContainsFunc(u.report.Branches, func(b BranchReport) bool { return slices.Contains(b.With(Added), fix) })
		if !offered && !carries(u.draft.Branches, fix) {
			u.warn("%s is written for none of your branches; `kubequilt backport %s --to BRANCH` ports it", fix, fix)
		}
	}
	return u.finish()
}

func newUpdate(repo, from *series.Repo, o Options) (u *update, err error) {
	u = &update{Options: o, repo: repo, from: from, report: Report{Dir: repo.Dir, DryRun: o.DryRun, Branches: []BranchReport{}}}
	if u.builtin, err = from.Select(series.All); err != nil {
		return nil, fmt.Errorf("in %s: %w", from.Dir, err)
	}
	if len(u.builtin) == 0 {
		return nil, fault.BadInput("%s has no series/MINOR; name the top of a checkout of kubequilt", from.Dir)
	}
	if u.draft, err = repo.Draft(); err != nil {
		return nil, err
	}
	if u.record, err = ReadRecord(repo); err != nil {
		return nil, err
	}
	for _, fix := range o.Fixes {
		if !carries(u.builtin, fix) {
			return nil, fault.BadInput("--fix %s: kubequilt has no such fix; `kubequilt -C / status` lists the built-in ones", fix)
		}
	}
	for _, fix := range slices.Concat(o.Take, o.Keep) {
		if slices.Contains(o.Take, fix) && slices.Contains(o.Keep, fix) {
			return nil, fault.BadInput("--take and --keep both name %s; give one", fix)
		}
		if fix != series.All && !carries(u.draft.Branches, fix) {
			return nil, fault.BadInput("no branch carries %q, so there is nothing to take or keep; --fix brings a fix in", fix)
		}
	}
	return u, nil
}

func carries(branches []*series.Branch, fix string) bool {
	return slices.ContainsFunc(branches, func(b *series.Branch) bool { return b.Entry(fix) != nil })
}

func (u *update) builtinBranch(name string) *series.Branch {
	if i := slices.IndexFunc(u.builtin, func(b *series.Branch) bool { return b.Name == name }); i >= 0 {
		return u.builtin[i]
	}
	return nil
}

func (u *update) warn(format string, args ...any) {
	u.report.Warnings = append(u.report.Warnings, fmt.Sprintf(format, args...))
}

// guessScope distinguishes a copy of an earlier checkout, which has built-in fixes that no command put there,
// from a repository that a vendor laid out by hand.
func (u *update) guessScope() (err error) {
	u.record.NewFixes = Chosen
	for _, b := range u.draft.Branches {
		for _, e := range b.Entries {
			if taken := u.record.Branches[b.Name]; carries(u.builtin, e.Fix) && (taken == nil || taken.Patches[e.Fix] == "") {
				u.record.NewFixes = Every
			}
		}
	}
	if u.record.NewBranches == "" {
		u.record.NewBranches = Chosen
	}
	u.known, err = u.repo.Fixes()
	return err
}

// noteSource refuses the series of an older binary, which would undo changes and
// withdraw the newer fixes. A checkout is named on purpose, and may hold a revert.
func (u *update) noteSource() error {
	var parts []string
	for _, b := range u.builtin {
		parts = append(parts, b.Name, b.Hash)
		for _, e := range b.Entries {
			parts = append(parts, e.Fix, patchDigest(e))
		}
	}
	state, seen := digest(parts...), u.record.Sources
	if i := slices.Index(seen, state); i >= 0 {
		if i < len(seen)-1 {
			if u.from.Dir == "" && !u.AllowOlder {
				return fault.BadInput("the built-in series are older than the ones that this repository last pulled, and would undo that update\n" +
					"Use a newer kubequilt or --from DIR, or give --allow-older to go back")
			}
			u.warn("this goes back to series that an earlier update had left behind")
		}
		seen = seen[:i]
	}
	u.record.Sources = append(seen[max(0, len(seen)+1-sourcesKept):], state)
	return nil
}

// plan changes the draft and the record.
func (u *update) plan(ctx context.Context) error {
	if err := u.noteSource(); err != nil {
		return err
	}
	if u.record.NewFixes == "" {
		if err := u.guessScope(); err != nil {
			return err
		}
	}
	if u.record.NewFixes == Chosen {
		u.record.Chosen = slices.Compact(slices.Sorted(slices.Values(slices.Concat(u.record.Chosen, u.Fixes))))
	}
	var merges []*merge
	for _, b := range u.draft.Branches {
		if u.porting == "" || u.porting == b.Name {
			merges = append(merges, u.newMerge(b))
		}
	}
	for _, builtin := range u.builtin {
		has := slices.ContainsFunc(u.draft.Branches, func(b *series.Branch) bool { return b.Name == builtin.Name })
		deleted := u.record.Branches[builtin.Name] != nil
		if has || deleted || u.porting != "" || u.record.NewBranches != Every && !slices.Contains(u.wantedBranches, builtin.Name) {
			continue
		}
		if err := u.record.TookBranch(builtin); err != nil {
			return err
		}
		m := u.newMerge(builtin.Emptied())
		m.isNew, merges = true, append(merges, m)
	}
	slices.SortFunc(merges, func(a, b *merge) int { return series.Minor(a.local.Name) - series.Minor(b.local.Name) })
	for _, m := range merges {
		if err := m.run(ctx); err != nil {
			return err
		}
		u.report.Branches = append(u.report.Branches, m.outcome)
	}
	// Only now is it known which files the held branches and the kept patches still need.
	for _, m := range merges {
		for _, e := range m.local.Entries {
			if e.Path == "" {
				u.draft.Place(m.local, e, m.paths[e.Fix])
			}
		}
	}
	return errors.Join(u.mergeFixFiles(ReadmeFile, u.record.Readmes), u.mergeFixFiles(series.RangesFile, u.record.Ranges))
}

// ReadmeFile is the place of a fix's README in a repository.
func ReadmeFile(fix string) string { return "patches/" + fix + "/README.md" }

// readOptional gives nil for a file that is absent.
func readOptional(repo *series.Repo, name string) ([]byte, error) {
	data, err := textfile.Read(repo.FS, name, patch.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fault.BadInput("in %s: %w", repo.Dir, err)
	}
	return data, nil
}

// mergeFixFiles updates one kind of file that lies beside each fix's patches. digests is the record of those files.
func (u *update) mergeFixFiles(file func(fix string) string, digests map[string]string) error {
	fixes, followed := slices.Collect(maps.Keys(digests)), map[string]bool{}
	for _, b := range u.draft.Branches {
		for _, e := range b.Entries {
			if taken := u.record.Branches[b.Name]; taken != nil && taken.Patches[e.Fix] != "" {
				fixes, followed[e.Fix] = append(fixes, e.Fix), true
			}
		}
	}
	slices.Sort(fixes)
	for _, fix := range slices.Compact(fixes) {
		name, taken := file(fix), digests[fix]
		local, err := readOptional(u.repo, name)
		builtin, builtinErr := readOptional(u.from, name)
		if err := errors.Join(err, builtinErr); err != nil {
			return err
		}
		untouched := local != nil && textDigest(local) == taken
		switch {
		case builtin == nil && !carries(u.draft.Branches, fix):
			if delete(digests, fix); untouched {
				u.draft.SetFile(name, nil)
			}
			continue
		case builtin == nil || !followed[fix]:
			continue
		case local != nil && textDigest(local) == textDigest(builtin):
		case local == nil || untouched || slices.Contains(u.Take, fix):
			u.draft.SetFile(name, builtin)
		case textDigest(builtin) == taken, slices.Contains(u.Keep, fix), slices.Contains(u.Keep, series.All):
		case slices.Contains(u.Take, series.All):
			u.draft.SetFile(name, builtin)
		default:
			u.warn("%s differs from kubequilt's new one; --take %s or --keep %s settles that, and the fix's patches", name, fix, fix)
			continue
		}
		digests[fix] = textDigest(builtin)
	}
	return nil
}

func (u *update) finish() (*Report, error) {
	data, err := u.record.Bytes()
	if err != nil {
		return nil, err
	}
	if old, err := readOptional(u.repo, RecordFile); err != nil || textDigest(old) != textDigest(data) {
		u.draft.SetFile(RecordFile, data)
	}
	u.report.Files = append([]series.FileChange{}, u.draft.Changes()...)
	return &u.report, nil
}
