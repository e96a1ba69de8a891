package operation

import (
	"context"
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Input is patches that an operation holds itself: a file's, some commits', or a branch's before it moved.
type Input struct {
	// Patches each apply on top of those before.
	Patches []HeldPatch
	Origins []Origin
	// Foreign patches come from outside the repository.
	Foreign bool
	// Offers have a tree of their own each, and go before any of Patches. They are kubequilt's newer patches, or earlier commits.
	Offers map[string]Offer `json:",omitempty"`
	// History is set if the patches are commits.
	History *History `json:",omitempty"`
}

// History is the git repository that an input's commits come from.
type History struct {
	Dir     string
	Commits map[string]string // by fix
	// WithEarlier brings the earlier commits that one of them needs.
	WithEarlier bool
}

// Holds reports whether the input has a patch for a fix.
func (in *Input) Holds(fix string) bool {
	if in == nil {
		return false
	}
	_, offered := in.Offers[fix]
	return offered || in.Index(fix) >= 0
}

// HeldPatch is a patch as the state file keeps it.
type HeldPatch struct {
	Fix   string
	Raw   []byte
	Strip int
}

// Hold copies patches for the state file.
func Hold(entries ...*series.Entry) (held []HeldPatch) {
	for _, e := range entries {
		held = append(held, HeldPatch{e.Fix, e.Raw, e.Strip})
	}
	return held
}

// Entry parses the patch.
func (h HeldPatch) Entry() (*series.Entry, error) {
	p, err := patch.ParseStripped(h.Raw, h.Strip)
	return &series.Entry{Line: series.Line{Strip: h.Strip}, Fix: h.Fix, Raw: h.Raw, Patch: p}, err
}

// Origin is a tree that an input applies to.
type Origin struct {
	Name  string // for people
	Minor int
	// Version is a release. Where it is empty, Files has as much of the tree as a port reads.
	Version string
	Files   map[string]*patch.File
	Under   []HeldPatch
}

// Index is the place of a fix among the patches, or -1.
func (in *Input) Index(fix string) int {
	if in == nil {
		return -1
	}
	return slices.IndexFunc(in.Patches, func(h HeldPatch) bool { return h.Fix == fix })
}

// Variant is a fix as it is written for one tree.
type Variant struct {
	*series.Entry
	Source        *patch.Tree
	Name, Version string
}

// HeldVariant is one of the input's patches on an origin.
func (o *Operation) HeldVariant(ctx context.Context, from Origin, index int) (v *Variant, err error) {
	v = &Variant{Name: from.Name, Version: from.Version}
	if v.Source, err = o.OriginTree(ctx, from, o.Input.Patches[:index]); err != nil {
		return nil, err
	}
	v.Entry, err = o.Input.Patches[index].Entry()
	return v, err
}

// OriginTree is an origin with more patches on top.
func (o *Operation) OriginTree(ctx context.Context, from Origin, onTop []HeldPatch) (*patch.Tree, error) {
	tree := patch.NewTree(mapOf(from.Files))
	if from.Version != "" {
		base, err := o.Store.Release(ctx, from.Version)
		if err != nil {
			return nil, err
		}
		tree = patch.NewTree(base)
	}
	for _, h := range slices.Concat(from.Under, onTop) {
		e, err := h.Entry()
		if err == nil {
			err = tree.ApplyWith(e.Patch, patch.Nearest)
		}
		if err != nil {
			return nil, fault.BadInput("%s does not apply to %s: %w", h.Fix, from.Name, err)
		}
	}
	return tree, nil
}

func mapOf(files map[string]*patch.File) fs.FS {
	fsys := fstest.MapFS{}
	for name, f := range files {
		fsys[name] = &fstest.MapFile{Data: f.Data, Mode: fs.FileMode(f.Mode).Perm()}
		if f.Mode == patch.Symlink {
			fsys[name].Mode = fs.ModeSymlink
		}
	}
	return fsys
}

// Offer is a patch and the tree that it applies to.
type Offer struct {
	Patch HeldPatch
	From  Origin
}

// UpTo cuts the patches off after a fix. None is left if it is not among them.
func (from Origin) UpTo(fix string) Origin {
	from.Under = from.Under[:slices.IndexFunc(from.Under, func(h HeldPatch) bool { return h.Fix == fix })+1]
	return from
}

// Current opens a branch as it is on disk, and refuses one whose series does not apply.
func (o *Operation) Current(ctx context.Context, branch string) (*repo.Release, error) {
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

// Renew plans to port a series, from one patch on, to whatever will be under each.
func (o *Operation) Renew(old *repo.Release, first int) {
	o.Input = &Input{Patches: Hold(old.Entries...), Origins: []Origin{{Name: old.Base, Version: old.Base, Minor: series.Minor(old.Name)}}}
	for _, e := range old.Entries[first:] {
		o.Steps = append(o.Steps, &Step{Branch: old.Name, Fix: e.Fix, InPlace: true})
	}
}

// InputVariant is the step's patch as the operation holds it: the offered one, or else the branch's own before it moved.
func (o *Operation) InputVariant(ctx context.Context, s *Step) (*Variant, error) {
	if offered, ok := o.Input.Offers[s.Fix]; ok {
		return o.offeredVariant(ctx, offered)
	}
	held := o.Input.Index(s.Fix)
	if held < 0 {
		return nil, o.ChangedMeanwhile(series.Path(s.Branch, "series"))
	}
	return o.HeldVariant(ctx, o.Input.Origins[0], held)
}

func (o *Operation) offeredVariant(ctx context.Context, from Offer) (v *Variant, err error) {
	v = &Variant{Name: from.From.Name, Version: from.From.Version}
	if v.Source, err = o.OriginTree(ctx, from.From, nil); err != nil {
		return nil, err
	}
	v.Entry, err = from.Patch.Entry()
	return v, err
}

// CheckBase refuses a version that is not a release of the branch.
func CheckBase(branch, version string) error {
	if !source.IsVersion(version) {
		return fault.BadInput("%q is not a Kubernetes version such as v%s.0", version, branch)
	}
	if other := series.BranchOf(version); other != branch {
		return fault.BadInput("%s is no release of %s; a branch of its own starts with `kubequilt branch new %s --base %s`", version, branch, other, version)
	}
	return nil
}
