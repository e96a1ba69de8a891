package repo

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// The versions are those that the first release gives for these inputs, with the settings
// that each branch had then. Fleets tell kubelets apart by them, so they must never change.
func TestVersionsStayAsReleased(t *testing.T) {
	for want, settings := range map[string]series.BuildSettings{
		"v1.18.1+kubequilt.6deccd7bb50b":  {Cgo: true, Tags: []string{"selinux", "providerless"}},
		"v1.20.2+kubequilt.e7b4b0e0c530":  {Cgo: true, Tags: []string{"selinux", "notest", "providerless"}},
		"v1.27.3+kubequilt.c08a37d5636b":  {Tags: []string{"selinux", "notest", "providerless"}, TestTags: map[string][]string{"pkg/kubelet": {"selinux", "notest"}}},
		"v1.32.13+kubequilt.7436cb5293fd": {Tags: []string{"selinux", "notest"}},
		"v1.34.4+kubequilt.a27b46bbaee4":  {Tags: []string{"selinux", "notest", "grpcnotrace"}},
		"v1.35.12+kubequilt.8353110f8d9d": {Tags: []string{"selinux", "notest", "grpcnotrace"}},
		"v1.36.8+kubequilt.2413ec21c636":  {Tags: []string{"selinux", "notest", "grpcnotrace"}},
		"v1.37.3+kubequilt.7d8cae88c9be":  {Tags: []string{"selinux", "notest", "grpcnotrace"}},
		"v1.37.3+acme.5c0354613f10":       {Go: "go1.26.8", Tags: []string{"selinux", "notest", "grpcnotrace"}, VersionSuffix: "acme"},
	} {
		base, _, _ := strings.Cut(want, "+")
		r := &Release{
			Branch: &series.Branch{Config: series.Config{Base: base, Build: settings}},
			Source: &source.Base{Hash: "h1:" + base},
			Lock:   series.Lock{Mod: []byte("mod"), Sum: []byte("sum")},
		}
		tree := patch.NewTree(fstest.MapFS{})
		if got := r.Version(tree); got != base {
			t.Errorf("the stock %s reports %s", base, got)
		}
		tree.Set("pkg/new.go", &patch.File{Data: []byte("package pkg\n"), Mode: patch.Regular})
		tree.Set("pkg/old.go", nil)
		if got := r.Version(tree); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSettingsStayAsReleased(t *testing.T) {
	c := series.Config{
		Build: series.BuildSettings{Go: "go1.26.8", Cgo: true, Tags: []string{"a", "b"}, TestTags: map[string][]string{"pkg": {"a"}}, VersionSuffix: "acme"},
		Needs: series.Needs{Cgroup: series.CgroupV1, CRI: series.CRIv1alpha2},
	}
	for use, want := range map[Use]string{
		ForBinary: "true [a b]go1.26.8",
		ForReport: "go1.26.8 true [a b] map[pkg:[a]]\n",
		ForUpdate: "true [a b] map[pkg:[a]]v1v1alpha2",
	} {
		if got := Settings(c, use); got != want {
			t.Errorf("use %d: got %q, want %q", use, got, want)
		}
	}
}
