package host

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

const debCacheKind = "debian"

// nodePackage is a set of programs that are shipped together.
type nodePackage struct {
	debian   string
	programs []string // the first is the package's name elsewhere
}

var nodePackages = []nodePackage{
	{"containerd", []string{"containerd", "containerd-shim-runc-v2", "ctr"}},
	{"runc", []string{"runc"}},
	{"etcd-server", []string{"etcd"}},
}

func (h Host) cure(p nodePackage) string {
	if h.Debs != "" {
		return "install it, or bundle it with `kubequilt fetch` on a " + platform() + " machine that has apt"
	}
	return installCommand(p.programs[0])
}

func (p nodePackage) cacheKey() string {
	release, _ := os.ReadFile("/etc/os-release") // a cache may be shared between distributions
	return p.debian + "-" + cache.Key(runtime.GOARCH, string(release))[:12]
}

// Programs are a node's programs, by name, and the directories of libraries that they need.
type Programs struct {
	Paths       map[string]string
	LibraryPath []string
}

// NodePrograms finds the node's programs. What the machine lacks is unpacked
// into the cache from Debian's packages: installing would start services.
func (h Host) NodePrograms(ctx context.Context, needs series.Needs) (Programs, error) {
	all := Programs{Paths: map[string]string{}}
	source := debSource{saved: h.Debs}
	defer source.close()
	for _, p := range nodePackages {
		found, err := h.find(ctx, p, needs)
		if err != nil && h.canUnpack() {
			_, err = h.Builder.Cache.Get(ctx, debCacheKind, p.cacheKey(), func(dir string) error {
				return h.Builder.Log.Stage("unpacking Debian's "+p.debian, func() error { return source.unpack(ctx, p.debian, dir) })
			})
			if err == nil {
				found, err = h.find(ctx, p, needs)
			}
		}
		if err != nil {
			return all, fault.HostLacks("the node needs %s (%w); %s", p.programs[0], err, h.cure(p))
		}
		maps.Copy(all.Paths, found.Paths)
		all.LibraryPath = append(all.LibraryPath, found.LibraryPath...)
	}
	return all, nil
}

// find looks for a suitable copy of a package on the machine, then in the cache.
func (h Host) find(ctx context.Context, p nodePackage, needs series.Needs) (Programs, error) {
	found, err := p.findIn(ctx, filepath.SplitList(os.Getenv("PATH")+":/usr/local/sbin:/usr/sbin:/sbin"), needs)
	dir, unpacked := h.Builder.Cache.Lookup(debCacheKind, p.cacheKey())
	if err == nil || !unpacked {
		return found, err
	}
	found, err = p.findIn(ctx, []string{filepath.Join(dir, "usr/bin"), filepath.Join(dir, "usr/sbin")}, needs)
	for _, pattern := range []string{"usr/lib/*-linux-*", "lib/*-linux-*"} {
		libraries, _ := filepath.Glob(filepath.Join(dir, pattern)) // the pattern is well formed
		found.LibraryPath = append(found.LibraryPath, libraries...)
	}
	return found, err
}

var containerdOne = regexp.MustCompile(`\sv?1\.\d+`)

func (p nodePackage) findIn(ctx context.Context, dirs []string, needs series.Needs) (Programs, error) {
	found := Programs{Paths: map[string]string{}}
	for _, name := range p.programs {
		for _, dir := range dirs {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
				found.Paths[name] = path
				break
			}
		}
		if found.Paths[name] == "" {
			return found, fmt.Errorf("%s is not on PATH", name)
		}
	}
	if containerd := found.Paths["containerd"]; containerd != "" && needs.CRI == series.CRIv1alpha2 {
		version, err := proc.Cmd{Args: []string{containerd, "--version"}}.Run(ctx)
		if err != nil {
			return found, err
		}
		if !containerdOne.Match(version) {
			return found, fmt.Errorf("%s no longer serves CRI v1alpha2, so put a containerd 1.x first on PATH", containerd)
		}
	}
	return found, nil
}
