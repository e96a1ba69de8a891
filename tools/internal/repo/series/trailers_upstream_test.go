package series

import (
	"slices"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

func TestUpstreamSpecTrailers(t *testing.T) {
	entry := func(body string) *Entry { return NewEntry("wait", &patch.Patch{Header: patch.Header{Body: body}}) }
	e := entry("Changes-Upstream-Spec: across node reboots (no pod\nchanges-upstream-spec: fails, then waits\nDisable-Flag: --wait=0")
	for name, want := range map[string]bool{
		"Keeps devices across node reboots (no pod restart)": true,
		"a pod fails, then waits":                            true,
		"a pod fails":                                        false,
	} {
		if e.ChangesUpstreamSpec(name) != want {
			t.Errorf("ChangesUpstreamSpec(%q) is not %v", name, want)
		}
	}
	if !slices.Equal(e.DisableFlags(), []string{"--wait=0"}) {
		t.Errorf("DisableFlags = %q", e.DisableFlags())
	}
	if problems := new(Branch).TrailerProblems(e); len(problems) > 0 {
		t.Errorf("sound trailers have problems: %q", problems)
	}
	if bad := entry("Disable-Flag: --wait 0"); len(new(Branch).TrailerProblems(bad)) != 1 {
		t.Error("a flag with a space in it was accepted")
	}
}
