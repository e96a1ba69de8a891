package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// DraftLock is a base's go.mod and go.sum with the staging directories, which
// the module lacks, replaced by the published modules. The draft does not have their hashes yet.
func DraftLock(base *source.Base) (series.Lock, error) {
	mod, err := readModule(base)
	if err != nil {
		return series.Lock{}, err
	}
	for _, r := range slices.Clone(mod.Replace) {
		switch name := r.Old.Path; {
		case !strings.HasPrefix(r.New.Path, "./staging/"):
		case source.IsSample(name):
			err = errors.Join(err, mod.DropReplace(name, ""), mod.DropRequire(name))
		default:
			err = errors.Join(err, mod.AddReplace(name, "", name, source.StagingVersion(base.Version)))
		}
	}
	if err != nil {
		return series.Lock{}, err
	}
	mod.Cleanup()
	sum, err := fs.ReadFile(base, "go.sum")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return series.Lock{}, err
	}
	return series.Lock{Mod: modfile.Format(mod.Syntax), Sum: sum}, nil
}

func readModule(base *source.Base) (*modfile.File, error) {
	data, err := fs.ReadFile(base, "go.mod")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", base.Version, err)
	}
	return modfile.Parse("go.mod", data, nil)
}

// KeepRaised carries over to lock the module versions that previous has raised above upstream's.
func KeepRaised(lock []byte, previous *Release) ([]byte, error) {
	upstream, err := readModule(previous.Source)
	if err != nil {
		return nil, err
	}
	old, oldErr := modfile.Parse("kubelet.mod", previous.Lock.Mod, nil)
	mod, newErr := modfile.Parse("go.mod", lock, nil)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	upstreams, pinned := publishedVersions(upstream), publishedVersions(mod)
	raised := publishedVersions(old)
	for _, name := range slices.Sorted(maps.Keys(raised)) {
		version := raised[name]
		if upstreams[name] != "" && pinned[name] != "" && semver.Compare(version, upstreams[name]) > 0 && semver.Compare(version, pinned[name]) > 0 {
			err = errors.Join(err, mod.AddReplace(name, "", name, version))
		}
	}
	return modfile.Format(mod.Syntax), err
}

// publishedVersions gives the version of each module that no directory and no other module replaces.
func publishedVersions(mod *modfile.File) map[string]string {
	versions := map[string]string{}
	for name, pin := range source.PinsOf(mod, "") {
		if pin.Path == name && !pin.Staged {
			versions[name] = pin.Version.Version
		}
	}
	return versions
}
