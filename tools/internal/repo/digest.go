package repo

import (
	"cmp"
	"fmt"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
)

// Use is a stored value that must change when a branch's settings do.
type Use int

// The uses.
const (
	ForBinary Use = iota // the kubelet's version, and the keys of compiled binaries
	ForReport            // the series that a report was made from
	ForUpdate            // the built-in branch that taken.yaml says was copied
)

// Settings is the text that stands for a branch's build settings in a digest.
//
// Users have stored digests of these texts, so none may change for the same settings.
// A new setting must add to a text only when it differs from its default.
func Settings(c series.Config, use Use) string {
	b := c.Build
	switch use {
	case ForBinary:
		return fmt.Sprint(b.Cgo, b.Tags) + b.Go
	case ForReport: // unit proofs are part of a report
		text := fmt.Sprintln(b.Go, b.Cgo, b.Tags, b.TestTags)
		if b.BareVersion {
			text += "bareVersion"
		}
		return text
	default: // ForUpdate
		return fmt.Sprint(b.Cgo, b.Tags, b.TestTags, c.Needs.Cgroup, c.Needs.CRI)
	}
}

// BuildDigest identifies the source and settings of a build of tree.
func (r *Release) BuildDigest(tree *patch.Tree) string {
	return cache.Key(r.Source.Hash, string(r.Lock.Mod), string(r.Lock.Sum), Settings(r.Config, ForBinary), tree.Digest())
}

// Version is what a kubelet built from tree reports.
func (r *Release) Version(tree *patch.Tree) string {
	if len(tree.Touched()) == 0 || r.Build.BareVersion {
		return r.Base
	}
	return r.Base + "+" + r.suffix(tree)
}

// Commit is the git commit that a binary built from tree reports. If its version cannot show that it is patched,
// this does.
func (r *Release) Commit(tree *patch.Tree) string {
	if len(tree.Touched()) == 0 || !r.Build.BareVersion {
		return ""
	}
	return r.suffix(tree)
}

func (r *Release) suffix(tree *patch.Tree) string {
	return cmp.Or(r.Build.VersionSuffix, defaultSuffix) + "." + r.BuildDigest(tree)[:digestLength]
}

const (
	defaultSuffix = "kubequilt"
	digestLength  = 12
)
