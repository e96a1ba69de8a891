package build

import (
	"context"
	"go/version"
	"io/fs"
	"regexp"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
)

// GoVersions are two toolchains, such as go1.26.8.
type GoVersions struct {
	Used string
	// Upstream is the one that upstream released the base with, or "" if its source does not say.
	Upstream string
}

// upstreamGo lists the files in which a release names its Go version. Newer releases use the first.
var upstreamGo = []struct {
	file    string
	version *regexp.Regexp
}{
	{".go-version", regexp.MustCompile(`^(1\.\d+[\w.]*)`)},
	{"build/build-image/cross/VERSION", regexp.MustCompile(`-go(1\.\d+[\w.]*)`)},
	{"build/build-image/cross/VERSION", regexp.MustCompile(`^v?(1\.\d+[\w.]*)`)},
}

// GoVersions says which Go builds a release: the branch's pin, or else this machine's.
func (b *Builder) GoVersions(ctx context.Context, r *repo.Release) (GoVersions, error) {
	versions := GoVersions{Used: r.Build.Go}
	for _, place := range upstreamGo {
		data, _ := fs.ReadFile(r.Source, place.file) // a base has only some of them
		if m := place.version.FindSubmatch(data); m != nil {
			versions.Upstream = "go" + string(m[1])
			break
		}
	}
	if versions.Used != "" {
		return versions, nil
	}
	env, err := b.goEnv(ctx)
	versions.Used = env["GOVERSION"]
	return versions, err
}

// warnOfOlderGo warns, once for each base, of a build that lacks the security fixes of upstream's Go.
func (b *Builder) warnOfOlderGo(ctx context.Context, r *repo.Release) {
	v, err := b.GoVersions(ctx, r)
	if err != nil || !version.IsValid(v.Used) || version.Compare(v.Used, v.Upstream) >= 0 { // the build reports an error
		return
	}
	if _, warned := b.warned.LoadOrStore(r.Base, true); !warned {
		b.Log.Printf("warning: upstream built %s with %s, and this build uses the older %s, which may lack security fixes; "+
			"upgrade Go, or set build.go in series/%s/branch.yaml", r.Base, v.Upstream, v.Used, r.Name)
	}
}
