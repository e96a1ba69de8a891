// Package outdated finds the patch releases that upstream has made since a branch's base.
package outdated

import (
	"context"
	"encoding/json"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Branch is how far a branch is behind.
type Branch struct {
	Branch string `json:"branch"`
	Base   string `json:"base"`
	// Newest is the base itself if nothing is newer.
	Newest string `json:"newest"`
	// Newer is oldest first, and has no pre-release.
	Newer []string `json:"newer"`
}

// Find asks the module proxy once for all the branches.
func Find(ctx context.Context, branches []*series.Branch) ([]Branch, error) {
	if len(branches) == 0 {
		return nil, nil
	}
	versions, err := list(ctx, branches[len(branches)-1].Base)
	if err != nil {
		return nil, err
	}
	var found []Branch
	for _, b := range branches {
		behind := Branch{Branch: b.Name, Base: b.Base, Newest: b.Base, Newer: []string{}}
		for _, v := range versions {
			if series.BranchOf(v) == b.Name && semver.Compare(v, b.Base) > 0 {
				behind.Newest, behind.Newer = v, append(behind.Newer, v)
			}
		}
		found = append(found, behind)
	}
	return found, nil
}

// list asks the go command for the versions, because it knows GOPROXY's fallbacks and credentials.
// Naming a known version keeps it from resolving the latest.
func list(ctx context.Context, known string) ([]string, error) {
	out, err := proc.Cmd{
		Args: []string{"go", "list", "-m", "-e", "-versions", "-retracted", "-json", source.Module + "@" + known},
		Dir:  "/", // outside any module
		Env:  []string{"GOWORK=off", source.GoFlags("-mod=mod"), "GO111MODULE=on"},
	}.Run(ctx)
	if err != nil {
		return nil, fault.HostLacks("cannot list the versions of %s; check the network and `go env GOPROXY`:\n%w", source.Module, err)
	}
	var module struct {
		Versions []string
		Error    struct{ Err string }
	}
	if err := json.Unmarshal(out, &module); err != nil {
		return nil, err
	}
	if len(module.Versions) == 0 { // which must not pass for "up to date"
		return nil, fault.HostLacks("the module proxy lists no version of %s; check the network and `go env GOPROXY`\n%s", source.Module, module.Error.Err)
	}
	versions := slices.DeleteFunc(module.Versions, func(v string) bool { return !source.IsVersion(v) || semver.Prerelease(v) != "" })
	semver.Sort(versions)
	return slices.Compact(versions), nil
}
