package source

import (
	"path"
	"strings"
)

// The two places at which a tree may have the modules that Kubernetes publishes.
const (
	inStaging = StagingDir + "k8s.io"
	inVendor  = VendorDir + "k8s.io"
)

// Twin converts a path in staging to the same path in vendor/k8s.io, and the reverse. It also returns the
// module's directory on each side. For any other path, ok is false.
func Twin(name string) (twin, ownModule, twinModule string, ok bool) {
	for _, dirs := range [][2]string{{inStaging, inVendor}, {inVendor, inStaging}} {
		if rest, inside := strings.CutPrefix(name, dirs[0]+"/"); inside {
			module, _, ok := strings.Cut(rest, "/")
			return path.Join(dirs[1], rest), path.Join(dirs[0], module), path.Join(dirs[1], module), ok
		}
	}
	return "", "", "", false
}

// Resolve is where the tree keeps the file that a patch names. Up to 1.29
// vendor/k8s.io/api is a link into staging, and later it is absent; a tree
// that was vendored from the module has no staging.
func (l *Local) Resolve(name string) string {
	if twin, ownModule, twinModule, ok := Twin(name); ok && !l.isDir(ownModule) && l.isDir(twinModule) {
		return twin
	}
	return name
}
