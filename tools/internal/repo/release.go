// Package repo joins a branch to its source. A Release is what every command
// works on: it gives the stock tree, the patched tree, and the tree that Go builds.
package repo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Release is a branch with its source and its locked dependencies.
type Release struct {
	*series.Branch
	Source *source.Base
	Lock   series.Lock
}

// Open fetches a branch's base and checks it against its hash.
func Open(ctx context.Context, store *source.Store, branch *series.Branch) (*Release, error) {
	lock, err := branch.Lock()
	if err != nil {
		return nil, err
	}
	base, err := store.Pinned(ctx, branch.Base, branch.Hash)
	if err != nil {
		return nil, err
	}
	return &Release{Branch: branch, Source: base, Lock: lock}, nil
}

// Stock is the base with no patch.
func (r *Release) Stock() *patch.Tree { return patch.NewTree(r.Source) }

// Patched is the base with the whole series.
func (r *Release) Patched() (*patch.Tree, error) { return r.With(r.Entries) }

// With returns the base with only the given patches applied.
func (r *Release) With(entries []*series.Entry) (*patch.Tree, error) {
	tree := r.Stock()
	for _, e := range entries {
		if err := r.Push(tree, e); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

// Push applies one more patch to a tree of this release.
func (r *Release) Push(tree *patch.Tree, e *series.Entry) error {
	if r.Source.Vendored {
		return r.Branch.Push(tree, e)
	}
	var before *patch.Tree
	if slices.Contains(e.Patch.Paths(), "go.mod") { // checkBump reads it for no other patch
		before = tree.Clone()
	}
	if err := r.Branch.Push(tree, e); err != nil {
		return err
	}
	if err := errors.Join(r.checkBump(before, tree, e.Patch), r.checkStrayBumps(tree, e.Patch)); err != nil {
		return fault.BadInput("branch %s: %s: %w", r.Name, e.File(), err)
	}
	return nil
}

// GoCommand is the plain command that builds the kubelet in a Buildable tree.
func (r *Release) GoCommand() string {
	return fmt.Sprintf("%s go build -trimpath -tags=%s ./cmd/kubelet", CgoSetting(r.Build.Cgo), strings.Join(r.Build.Tags, ","))
}

// CgoSetting is the environment variable that turns cgo on or off.
func CgoSetting(on bool) string {
	if on {
		return "CGO_ENABLED=1"
	}
	return "CGO_ENABLED=0"
}

// LinkerFlags stamps the version as upstream's hack/lib/version.sh does.
func (r *Release) LinkerFlags(tree *patch.Tree) (string, error) {
	date, err := r.BuildDate()
	if err != nil {
		return "", err
	}
	flags := []string{"-s", "-w", "-buildid="}
	for _, variable := range []string{
		"gitVersion=" + r.Version(tree), "gitMajor=1", "gitMinor=" + strconv.Itoa(series.Minor(r.Name)),
		"gitCommit=" + r.Commit(tree), "gitTreeState=archive", "buildDate=" + date.Format(time.RFC3339),
	} {
		flags = append(flags, "-X k8s.io/client-go/pkg/version."+variable, "-X k8s.io/component-base/version."+variable)
	}
	return strings.Join(flags, " "), nil
}

// BuildDate is SOURCE_DATE_EPOCH or else the base's date. It is never the
// clock, so that the same inputs give the same binary.
func (r *Release) BuildDate() (time.Time, error) {
	return SourceDate(time.Unix(max(r.Released.Unix(), 0), 0).UTC())
}

// SourceDate is the time in SOURCE_DATE_EPOCH, or fallback if that is not set.
func SourceDate(fallback time.Time) (time.Time, error) {
	epoch := os.Getenv("SOURCE_DATE_EPOCH")
	if epoch == "" {
		return fallback, nil
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil || seconds < 0 {
		return time.Time{}, fault.BadInput("SOURCE_DATE_EPOCH is %q; want seconds since 1970", epoch)
	}
	return time.Unix(seconds, 0).UTC(), nil
}
