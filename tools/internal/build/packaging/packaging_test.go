package packaging

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\n\nField: b":              "a Field: b",
		"nul\x00 \x1b[2J \u202eevil":   `nul\x00 \x1b[2J \u202eevil`,
		"naïve <b> $(id) %{x} 'q'":     "naïve <b> $(id) %{x} 'q'",
		strings.Repeat("é", maxText+1): strings.Repeat("é", maxText) + "...",
	} {
		if got := plain(text); got != want {
			t.Errorf("plain(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestPrereleaseVersion(t *testing.T) {
	bin := Binary{release: &repo.Release{Branch: &series.Branch{Config: series.Config{Base: "v1.38.0-rc.1", Revision: 2}}}}
	if got, want := bin.PackageVersion(), "1.38.0~rc.1+kubequilt-2"; got != want {
		t.Errorf("the version is %s, want %s", got, want)
	}
}

func TestLibraryIsWhatWasCompiled(t *testing.T) {
	for want, m := range map[string]debug.Module{
		"pkg:golang/example.com/a@v2.0.0%2Bincompatible": {Path: "example.com/a", Version: "v2.0.0+incompatible"},
		"pkg:golang/example.com/fork@v1.1.0":             {Path: "example.com/a", Version: "v0.0.0", Replace: &debug.Module{Path: "example.com/fork", Version: "v1.1.0"}},
		"pkg:golang/example.com/a@v1.0.0":                {Path: "example.com/a", Version: "v1.0.0", Replace: &debug.Module{Path: "/home/packager/a", Version: "(devel)"}},
	} {
		if got := library(&m).PackageURL; got != want {
			t.Errorf("the package URL is %s, want %s", got, want)
		}
	}
}
