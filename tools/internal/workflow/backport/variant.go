package backport

import (
	"context"
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// input is patches that an operation holds itself: a file's, some commits', or a branch's before it moved.
type input struct {
	// Patches each apply on top of those before.
	Patches []heldPatch
	Origins []origin
	// Foreign patches come from outside the repository.
	Foreign bool
	// Offers are kubequilt's newer patches, by fix, which go before any of Patches.
	Offers map[string]offer `json:",omitempty"`
}

type heldPatch struct {
	Fix   string
	Raw   []byte
	Strip int
}

func hold(entries ...*series.Entry) (held []heldPatch) {
	for _, e := range entries {
		held = append(held, heldPatch{e.Fix, e.Raw, e.Strip})
	}
	return held
}

func (h heldPatch) entry() (*series.Entry, error) {
	p, err := patch.ParseStripped(h.Raw, h.Strip)
	return &series.Entry{Line: series.Line{Strip: h.Strip}, Fix: h.Fix, Raw: h.Raw, Patch: p}, err
}

// origin is a tree that an input applies to.
type origin struct {
	Name  string // for people
	Minor int
	// Version is a release. Where it is empty, Files has as much of the tree as a port reads.
	Version string
	Files   map[string]*patch.File
	Under   []heldPatch
}

func (in *input) index(fix string) int {
	if in == nil {
		return -1
	}
	return slices.IndexFunc(in.Patches, func(h heldPatch) bool { return h.Fix == fix })
}

// variant is a fix as it is written for one tree.
type variant struct {
	*series.Entry
	source        *patch.Tree
	name, version string
}

// distance counts the minors between two.
func distance(a, b int) int { return max(a-b, b-a) }

// nearest returns the branch that is closest to a minor, the newer of two, or nil.
func nearest(branches []*series.Branch, minor int, suits func(*series.Branch) bool) (best *series.Branch) {
	for _, b := range branches { // oldest first
		if suits(b) && (best == nil || distance(series.Minor(b.Name), minor) <= distance(series.Minor(best.Name), minor)) {
			best = b
		}
	}
	return best
}

// outwards orders targets so that each is as near as can be to a source or to one before it.
func outwards(targets []string, sources []int) (ordered []string) {
	gap := func(name string) int {
		minor := series.Minor(name)
		return distance(minor, slices.MinFunc(sources, func(a, b int) int { return distance(a, minor) - distance(b, minor) }))
	}
	for left := slices.Clone(targets); len(left) > 0; {
		next := slices.MinFunc(left, func(a, b string) int { return gap(a) - gap(b) })
		ordered, sources = append(ordered, next), append(sources, series.Minor(next))
		left = slices.DeleteFunc(left, func(name string) bool { return name == next })
	}
	return ordered
}

// variantFor finds what a step ports from.
func (o *operation) variantFor(ctx context.Context, s *step, branches []*series.Branch) (*variant, error) {
	if o.Amending != nil {
		return o.laterVariant(ctx, s)
	}
	if o.Input != nil && o.Input.Offers[s.Fix].Patch.Raw != nil {
		return o.offeredVariant(ctx, o.Input.Offers[s.Fix])
	}
	minor, held := series.Minor(s.Branch), o.Input.index(s.Fix)
	carrier := nearest(branches, minor, func(b *series.Branch) bool {
		if b.Name == s.Branch || b.Entry(s.Fix) == nil || s.From != "" && b.Name != s.From {
			return false
		}
		return held < 0 || slices.ContainsFunc(o.Results, func(r *Result) bool { return r.Branch == b.Name && r.Fix == s.Fix && r.Status == Ported })
	})
	if held >= 0 {
		from := slices.MinFunc(o.Input.Origins, func(a, b origin) int { return distance(a.Minor, minor) - distance(b.Minor, minor) })
		if carrier == nil || distance(from.Minor, minor) < distance(series.Minor(carrier.Name), minor) {
			return o.heldVariant(ctx, from, held)
		}
	}
	if held < 0 && s.From == "" {
		var err error
		if carrier, err = o.orBuiltIn(s, carrier, branches); err != nil {
			return nil, err
		}
	}
	if carrier == nil {
		return nil, fault.BadInput("branch %s needs the fix %s, and no branch carries it; bring it with `kubequilt backport --patch FILE --as %s --to %s`", s.Branch, s.Fix, s.Fix, s.Branch)
	}
	base, err := o.Store.Pinned(ctx, carrier.Base, carrier.Hash)
	if err != nil {
		return nil, err
	}
	v := &variant{Entry: carrier.Entry(s.Fix), name: carrier.Name, version: carrier.Base}
	if !slices.Contains(branches, carrier) {
		v.name = "kubequilt's " + v.name
	}
	if v.source, err = carrier.Apply(base, carrier.Control(v.Entry)); err != nil || v.source.Clone().Apply(v.Patch) != nil {
		// A user's own patch may lean on any that come before it.
		v.source, err = carrier.Apply(base, carrier.Entries[:slices.Index(carrier.Entries, v.Entry)])
	}
	return v, err
}

func (o *operation) heldVariant(ctx context.Context, from origin, index int) (v *variant, err error) {
	v = &variant{name: from.Name, version: from.Version}
	if v.source, err = o.originTree(ctx, from, o.Input.Patches[:index]); err != nil {
		return nil, err
	}
	v.Entry, err = o.Input.Patches[index].entry()
	return v, err
}

func (o *operation) originTree(ctx context.Context, from origin, onTop []heldPatch) (*patch.Tree, error) {
	tree := patch.NewTree(mapOf(from.Files))
	if from.Version != "" {
		base, err := o.Store.Release(ctx, from.Version)
		if err != nil {
			return nil, err
		}
		tree = patch.NewTree(base)
	}
	for _, h := range slices.Concat(from.Under, onTop) {
		e, err := h.entry()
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
