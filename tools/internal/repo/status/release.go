package status

import (
	"regexp"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// Release says which defects one upstream release has.
type Release struct {
	Version string   `json:"version"`
	Fixes   []Defect `json:"fixes"`
}

// Defect is a fix's defect in one release.
type Defect struct {
	Name string `json:"name"`
	series.Finding
}

var reportedVersion = regexp.MustCompile(`^v?(1\.\d+\.\d+(?:-(?:alpha|beta|rc)\.\d+)?)(?:[-+][\w.+-]+)?$`)

// UpstreamVersion finds the release in a version as a node or a package reports it, such as v1.30.14-eks-1a2b3c.
func UpstreamVersion(reported string) (version string, ok bool) {
	m := reportedVersion.FindStringSubmatch(reported)
	if m == nil {
		return "", false
	}
	return "v" + m[1], source.IsVersion("v" + m[1])
}

// OfRelease looks a release up in the ranges of every fix.
func OfRelease(repo *series.Repo, version string) (Release, error) {
	release := Release{Version: version, Fixes: []Defect{}}
	fixes, err := repo.Fixes()
	if err != nil {
		return release, err
	}
	for _, fix := range fixes {
		ranges, err := repo.Ranges(fix)
		if err != nil {
			return release, err
		}
		release.Fixes = append(release.Fixes, Defect{fix, ranges.At(version)})
	}
	return release, nil
}
