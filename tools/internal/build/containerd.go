package build

import (
	"context"
	"embed"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

// containerdLocks has a go.mod and a go.sum per release. They move containerd's Kubernetes
// libraries to those of a built-in base, which a machine that builds kubelets can get.
//
//go:embed containerd
var containerdLocks embed.FS

// containerdRelease is a pinned containerd.
type containerdRelease struct {
	fromMinor       int
	module, version string
}

// containerdReleases, newest first, follow https://github.com/containerd/containerd/blob/main/RELEASES.md#kubernetes-support.
// Up to 1.27, Debian 12's containerd 1.6 is supported.
var containerdReleases = []containerdRelease{
	{36, "github.com/containerd/containerd/v2", "2.3.7"},
	{28, "github.com/containerd/containerd", "1.7.32"},
}

func containerdFor(minor int) (containerdRelease, bool) {
	for _, release := range containerdReleases {
		if minor >= release.fromMinor {
			return release, true
		}
	}
	return containerdRelease{}, false
}

func (c containerdRelease) lock() (*patch.Tree, error) {
	module := patch.NewTree(embed.FS{})
	for _, ext := range []string{".mod", ".sum"} {
		data, err := containerdLocks.ReadFile("containerd/" + c.version + ext)
		if err != nil {
			return nil, err
		}
		module.Set("go"+ext, &patch.File{Data: data, Mode: patch.Regular})
	}
	return module, nil
}

// Containerd builds a containerd that its makers support for a Kubernetes minor, and returns
// its programs by name. It returns none where the guest's own will do.
func (b *Builder) Containerd(ctx context.Context, minor int) (map[string]string, error) {
	programs := map[string]string{}
	release, pinned := containerdFor(minor)
	if !pinned {
		return programs, nil
	}
	module, err := release.lock()
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"containerd", "containerd-shim-runc-v2", "ctr"} {
		if programs[name], err = b.Program(ctx, module, release.module+"/cmd/"+name, "building "+name+" "+release.version); err != nil {
			return nil, err
		}
	}
	return programs, nil
}
