package branch

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// What changed between Kubernetes' minors.
const (
	providerless     = "providerless"
	lastProviderless = 30
	firstCgroupV2    = 19
	firstCRIv1       = 23
)

var (
	// upstreamTags are those that upstream's build script sets, in the releases that have them.
	upstreamTags  = []string{"selinux", "notest", "grpcnotrace"}
	tagsLine      = regexp.MustCompile(`(?m)^\s*gotags=.*`)
	moduleVersion = regexp.MustCompile(`\bv\d+\.\d+\.\d+\b`)
	refused       = regexp.MustCompile(`reading (https?://\S+: (403|404|410|451)\b.*|file://\S+/@v/\S+: no such file)`)
	unreachable   = regexp.MustCompile(`dial tcp|module lookup disabled|: (429|50\d) |i/o timeout|TLS handshake|connection reset`)
)

// newRelease gives a base its settings and its lock, after the model of the nearest branch.
func (o run) newRelease(ctx context.Context, name, version string) (*repo.Release, error) {
	branches, err := o.Repo.Select(series.All)
	if err != nil {
		return nil, err
	}
	base, err := o.Store.Release(ctx, version)
	if err != nil {
		return nil, err
	}
	omitted, err := o.unneeded(branches, version)
	if err != nil {
		return nil, err
	}
	if r, err := o.builtInRelease(name, base, branches, omitted); r != nil || err != nil {
		return r, err
	}
	minor, models := series.Minor(name), branches
	if len(models) == 0 {
		if models, err = o.BuiltInBranches(); err != nil {
			return nil, err
		}
	}
	model := operation.Nearest(models, minor, anyBranch)
	// The model's base only shows which modules its lock raises, and a built-in branch lists those as deviations.
	var previous *repo.Release
	if len(branches) > 0 || slices.ContainsFunc(model.Build.Deviations, moduleVersion.MatchString) {
		if previous, err = repo.Open(ctx, o.Store, model); err != nil {
			return nil, err
		}
	}
	r := &repo.Release{Source: base, Branch: &series.Branch{Name: name, Config: series.Config{
		Base: version, Hash: base.Hash, Released: base.Released, Revision: 1,
		Build: settingsFor(base, minor, model.Build), Needs: needsOf(minor), Omitted: omitted,
	}}}
	upstream, err := repo.DraftLock(base)
	if err != nil {
		return nil, err
	}
	if r.Lock, err = o.Builder.NewLock(ctx, r, previous); isRefusal(err) {
		r.Lock, o.State.NoTypecheck = upstream, true
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s cannot be built from the Go module, since the proxy refuses a dependency of %s (%s). "+
			"Its lock is a draft: check, apply, import and export work, and backport does with --no-typecheck", name, version, refused.FindString(err.Error())))
	} else if err != nil {
		return nil, err
	}
	// A deviation that names versions is about raised modules, and ends when the lock raises none to those.
	r.Build.Deviations = slices.DeleteFunc(r.Build.Deviations, func(deviation string) bool {
		versions := moduleVersion.FindAll([]byte(deviation), -1)
		return len(versions) > 0 && !slices.ContainsFunc(versions, func(v []byte) bool { return bytes.Count(r.Lock.Mod, v) > bytes.Count(upstream.Mod, v) })
	})
	return r, nil
}

func anyBranch(*series.Branch) bool { return true }

// isRefusal tells a proxy that answers no from one that cannot be reached, which may pass.
func isRefusal(err error) bool {
	return err != nil && refused.MatchString(err.Error()) && !unreachable.MatchString(err.Error())
}

func settingsFor(base fs.FS, minor int, model series.BuildSettings) series.BuildSettings {
	s := model
	s.Tags, s.Deviations = slices.Clone(model.Tags), slices.Clone(model.Deviations)
	if script, err := fs.ReadFile(base, "hack/lib/golang.sh"); err == nil {
		lines := string(bytes.Join(tagsLine.FindAll(script, -1), nil))
		s.Tags = append(
			slices.DeleteFunc(slices.Clone(upstreamTags), func(tag string) bool { return !strings.Contains(lines, tag) }),
			slices.DeleteFunc(s.Tags, func(tag string) bool { return slices.Contains(upstreamTags, tag) })...)
	}
	if minor > lastProviderless && slices.Contains(s.Tags, providerless) {
		s.Tags = slices.DeleteFunc(s.Tags, func(tag string) bool { return tag == providerless })
		s.Deviations = slices.DeleteFunc(s.Deviations, func(deviation string) bool { return strings.Contains(deviation, providerless) })
		s.TestTags = nil // they get round that tag
	}
	return s
}

func needsOf(minor int) (needs series.Needs) {
	if minor < firstCgroupV2 {
		needs.Cgroup = series.CgroupV1
	}
	if minor < firstCRIv1 {
		needs.CRI = series.CRIv1alpha2
	}
	return needs
}
