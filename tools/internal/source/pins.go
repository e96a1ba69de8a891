package source

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Where upstream's tree keeps other modules.
const (
	StagingDir = "staging/src/"
	VendorDir  = "vendor/"
)

// Pin is what a go.mod builds a module from. A directory has no version.
type Pin struct {
	module.Version
	// Staged is set for one of Kubernetes' own modules, which are published from staging/.
	Staged bool
}

// Pins are a go.mod's modules, by the path that imports use.
type Pins map[string]Pin

// PinsOf reads a go.mod of the given release.
func PinsOf(mod *modfile.File, release string) Pins {
	pins, required := Pins{}, map[string]string{}
	for _, r := range mod.Require {
		pins[r.Mod.Path], required[r.Mod.Path] = Pin{Version: r.Mod}, r.Mod.Version
	}
	for _, r := range mod.Replace {
		switch name := r.Old.Path; {
		case r.Old.Version != "" && r.Old.Version != required[name]:
		case r.New.Path == "./"+StagingDir+name:
			pins[name] = Pin{module.Version{Path: name, Version: StagingVersion(release)}, true}
		default:
			pins[name] = Pin{Version: r.New}
		}
	}
	return pins
}

// StagingVersion is the version under which a release's staging modules are published.
func StagingVersion(release string) string { return "v0" + strings.TrimPrefix(release, "v1") }

// ImportPath is the name that a path below staging/src/ or vendor/ has for Go.
func ImportPath(name string) (string, bool) {
	if rest, ok := strings.CutPrefix(name, StagingDir); ok {
		return rest, true
	}
	return strings.CutPrefix(name, VendorDir)
}

// Owner finds the module that has a path below staging/src/ or vendor/, and the path inside it.
func (p Pins) Owner(name string) (owner, inside string, ok bool) {
	full, ok := ImportPath(name)
	for owner = full; ok && owner != "." && owner != "/"; owner = path.Dir(owner) {
		if _, pinned := p[owner]; pinned {
			return owner, path.Join(".", full[len(owner):]), true
		}
	}
	return "", "", false
}

// Dir is a module's place in upstream's tree.
func (p Pins) Dir(name string) string {
	if p[name].Staged {
		return StagingDir + name
	}
	return VendorDir + name
}

// IsSample matches the staging modules that no kubelet needs, and not every proxy serves.
func IsSample(name string) bool { return strings.HasPrefix(name, "k8s.io/sample-") }
