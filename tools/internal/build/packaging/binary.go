// Package packaging turns a built component into packages, each with checksums,
// an SBOM and provenance. No output depends on the clock, a path or the user.
package packaging

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

const (
	homepage = "https://github.com/kubequilt/kubequilt"
	license  = "Apache-2.0"
)

// Architectures are those that can be packaged.
var Architectures = []string{"amd64", "arm64"}

// Options are the packager's choices.
type Options struct {
	Component  series.Component
	Arch       string
	Maintainer string
}

// Binary is a patched component, with all that its packages say about it.
type Binary struct {
	Options
	// Version is what the binary reports.
	Version string
	// Deviations are the branch's, and those of this build.
	Deviations []string

	release     *repo.Release
	data        []byte
	digest      string // of data
	info        *buildinfo.BuildInfo
	license     []byte // nil if the source has none
	date        time.Time
	upstreamGo  string
	linkerFlags string
	commit      string // what it reports as its git commit
}

// Check refuses what cannot be packaged. It compiles nothing.
func Check(r *repo.Release, o Options) error {
	if !slices.Contains(Architectures, o.Arch) {
		return fault.BadInput("there are no packages for the architecture %q; choose one of: %s", o.Arch, strings.Join(Architectures, ", "))
	}
	if build.UsesCgo(r, o.Component) && o.Arch != runtime.GOARCH {
		return fault.BadInput("branch %s builds with cgo, so it cannot be packaged for %s here; run this on an %[2]s machine", r.Name, o.Arch)
	}
	if o.Maintainer == "" || o.Maintainer != plain(o.Maintainer) {
		return fault.BadInput("--maintainer is %q; want one line of at most %d characters, such as \"Packager <packager@example.com>\"", o.Maintainer, maxText)
	}
	date, err := r.BuildDate()
	if err == nil && date.Unix() > math.MaxUint32 {
		return fault.BadInput("the build date is past 2106, which a package cannot hold; SOURCE_DATE_EPOCH counts seconds, not milliseconds")
	}
	return err
}

// Build compiles the patched component of a release that has passed Check.
func Build(ctx context.Context, b *build.Builder, r *repo.Release, o Options) (*Binary, error) {
	tree, err := r.Patched()
	if err != nil {
		return nil, err
	}
	path, err := b.Component(ctx, r, tree, o.Component, "patched", o.Arch)
	if err != nil {
		return nil, err
	}
	bin := &Binary{Options: o, Version: r.Version(tree), commit: r.Commit(tree), release: r}
	if bin.data, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	bin.digest = cache.Digest(bin.data)
	if bin.info, err = buildinfo.Read(bytes.NewReader(bin.data)); err != nil {
		return nil, fmt.Errorf("reading the modules of %s: %w", path, err)
	}
	if bin.license, err = fs.ReadFile(r.Source, "LICENSE"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if bin.date, err = r.BuildDate(); err != nil {
		return nil, err
	}
	if bin.linkerFlags, err = r.LinkerFlags(tree); err != nil {
		return nil, err
	}
	versions, err := b.GoVersions(ctx, r)
	if err != nil {
		return nil, err
	}
	bin.upstreamGo = versions.Upstream
	bin.Deviations = bin.deviations()
	return bin, nil
}

// PackageVersion is the version of the deb and the rpm, such as 1.37.3+kubequilt-1.
func (bin *Binary) PackageVersion() string { return bin.upstreamVersion() + "-" + bin.revision() }

// upstreamVersion is the part that dpkg and rpm compare first. Its suffix sorts it above any package revision of
// the base, and below the next release. It leaves out the branch's versionSuffix, because changing that would
// upset the order.
func (bin *Binary) upstreamVersion() string {
	return strings.ReplaceAll(strings.TrimPrefix(bin.release.Base, "v"), "-", "~") + "+kubequilt"
}

func (bin *Binary) revision() string { return strconv.Itoa(bin.release.Revision) }

// tag is the version for images and tarballs. An image's tag cannot hold + or ~.
func (bin *Binary) tag() string { return bin.release.Base + "-kubequilt." + bin.revision() }
