package build

import (
	"strings"
	"testing"
)

func TestEachMinorGetsAContainerdThatSupportsIt(t *testing.T) {
	for minor, want := range map[int]string{18: "", 27: "", 28: "1.7.", 35: "1.7.", 36: "2.3.", 37: "2.3."} {
		release, pinned := containerdFor(minor)
		if pinned != (want != "") || !strings.HasPrefix(release.version, want) {
			t.Errorf("1.%d gets containerd %q, want %q", minor, release.version, want)
		}
	}
}

func TestContainerdLocksPinTheirRelease(t *testing.T) {
	for _, release := range containerdReleases {
		lock, err := release.lock()
		if err != nil {
			t.Fatal(err)
		}
		pin := release.module + " v" + release.version
		for name, want := range map[string]string{"go.mod": "require " + pin + "\n", "go.sum": pin + " h1:"} {
			if file, err := lock.Read(name); err != nil || !strings.Contains(string(file.Data), want) {
				t.Errorf("%s of containerd %s lacks %q (%v)", name, release.version, want, err)
			}
		}
	}
}
