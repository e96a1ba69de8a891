package backport

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/verify"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

// Proofs says how a rebase runs the proofs that find a fix upstream.
type Proofs struct {
	Skip, Sudo bool
	Jobs       int
}

func checkBase(branch, version string) error {
	if !source.IsVersion(version) {
		return fault.BadInput("%q is not a Kubernetes version such as v%s.0", version, branch)
	}
	if other := series.BranchOf(version); other != branch {
		return fault.BadInput("%s is no release of %s; a branch of its own starts with `kubequilt branch new %s --base %s`", version, branch, other, version)
	}
	return nil
}

// Rebase moves a branch to another release of its minor.
func (w *Workflow) Rebase(ctx context.Context, branch, onto string, proofs Proofs) (*Report, error) {
	return w.start(ctx, "rebase "+branch+" --onto "+onto, func(o *operation) error {
		old, err := o.current(ctx, branch)
		if err != nil {
			return err
		}
		if err := checkBase(branch, onto); err != nil {
			return err
		}
		if o.Branches = []string{branch}; onto == old.Base {
			o.Warnings = append(o.Warnings, branch+" is on "+onto+" already")
			return nil
		}
		base, err := w.Store.Release(ctx, onto)
		if err != nil {
			return err
		}
		lock, err := w.Builder.NewLock(ctx, &repo.Release{Branch: old.Branch, Source: base}, old)
		if err != nil {
			return err
		}
		if semver.Compare(onto, old.Base) < 0 && len(old.Omitted) > 0 {
			o.Warnings = append(o.Warnings, onto+" is older than "+old.Base+", so it may lack fixes that branch.yaml calls upstream")
		}
		o.Proofs = &proofs
		o.renew(old, 0)
		return errors.Join(o.stageLock(branch, lock), o.editConfig(old.Branch, func(f *series.ConfigFile) {
			f.Set("base", onto)
			f.Set("hash", base.Hash)
			f.Set("released", base.Released)
			f.Set("revision", 1)
		}))
	})
}

// current opens a branch as it is on disk, and refuses one whose series does not apply.
func (o *operation) current(ctx context.Context, branch string) (*repo.Release, error) {
	b, err := o.Repo.Branch(branch)
	if err != nil {
		return nil, err
	}
	release, err := repo.Open(ctx, o.Store, b)
	if err == nil {
		_, err = release.Patched()
	}
	return release, err
}

// renew plans to port a series, from one patch on, to whatever will be under each.
func (o *operation) renew(old *repo.Release, first int) {
	o.Input = &input{Patches: hold(old.Entries...), Origins: []origin{{Name: old.Base, Version: old.Base, Minor: series.Minor(old.Name)}}}
	for _, e := range old.Entries[first:] {
		o.Steps = append(o.Steps, &step{Branch: old.Name, Fix: e.Fix, InPlace: true})
	}
}

// dropIfProvenUpstream ends the step if the fix's proofs show that the new base has it in other words.
func (o *operation) dropIfProvenUpstream(ctx context.Context, t *target, v *variant, result *Result) (bool, error) {
	if !v.HasProof() {
		return false, nil
	}
	if byText, err := port.Port(ctx, port.Request{Patch: v.Patch, Source: v.source, Target: t.tree}); err != nil || byText.Status == Present {
		return false, err
	}
	upstream, err := o.prove(ctx, t, v)
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		result.Remarks = append(result.Remarks, "kept, though upstream may have it, since its proofs cannot tell: "+strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	if !upstream {
		return false, nil
	}
	reason := fmt.Sprintf("Every proof is red on the stock %s and green on the stock %s.", v.version, t.release.Base)
	return true, o.leaveOut(t, result, series.Omission{Status: series.Upstream, Reason: reason})
}

func (o *operation) prove(ctx context.Context, t *target, v *variant) (upstream bool, err error) {
	if o.Proofs.Skip {
		return false, errors.New("--no-proofs was given")
	}
	machine := host.Host{Cache: o.Builder.Cache, Log: o.Builder.Log, Sudo: o.Proofs.Sudo, Debs: o.Debs}
	move := verify.Move{
		Suite: &node.Suite{Repo: o.Repo, Store: o.Store, Builder: o.Builder, Host: machine, Jobs: o.Proofs.Jobs},
		New:   t.release, Fix: v.Entry, WithFix: v.source.Clone(), LogDir: filepath.Join(o.Repo.Dir, "_output", t.Branch, "rebase"),
	}
	if move.Old, err = o.current(ctx, t.Branch); err != nil {
		return false, err
	}
	if err := move.WithFix.Apply(v.Patch); err != nil {
		return false, err
	}
	if o.DryRun {
		if move.LogDir, err = os.MkdirTemp("", "kubequilt-rebase-"); err != nil {
			return false, err
		}
		defer os.RemoveAll(move.LogDir)
	}
	return move.Upstream(ctx)
}

// Drop takes a fix out of a branch and records why. Later patches that no longer apply are ported.
func (w *Workflow) Drop(ctx context.Context, fix, branch string, why series.Omission) (*Report, error) {
	if err := why.Validate(); err != nil {
		return nil, fault.BadInput("%w", err)
	}
	return w.start(ctx, "drop "+fix+" --from "+branch, func(o *operation) error {
		b, err := w.Repo.Branch(branch)
		if err != nil {
			return err
		}
		dropped, err := b.Carried(fix)
		if err != nil {
			return err
		}
		i := slices.Index(b.Entries, dropped)
		for _, e := range b.Entries {
			if why.Status != series.Upstream && slices.Contains(e.Requires(), fix) {
				return fault.BadInput("on %s, %s requires %s; drop that first, or give --status upstream if the base has the fix", branch, e.Fix, fix)
			}
		}
		release, err := repo.Open(ctx, w.Store, b)
		if err != nil {
			return err
		}
		if _, err := release.With(slices.Delete(slices.Clone(b.Entries), i, i+1)); err != nil {
			o.renew(release, i+1)
		}
		o.Branches = []string{branch}
		o.Results = []*Result{{Branch: branch, Fix: fix, Outcome: port.Outcome{Status: Dropped}, Remarks: []string{string(why.Status) + ": " + why.Reason}}}
		return o.omit(b, fix, why)
	})
}
