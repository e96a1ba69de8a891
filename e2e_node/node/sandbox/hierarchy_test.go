package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const hybridMounts = `32 2 254:0 / /my\040disk rw shared:1 - ext4 /dev/vda rw
37 36 0:33 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct
39 36 0:35 /docker/1 /sys/fs/cgroup/cpuset rw master:3 - cgroup cgroup rw,cpuset
45 36 0:41 / /sys/fs/cgroup/systemd rw - cgroup cgroup rw,xattr,name=systemd
46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw
`

func TestFindHierarchies(t *testing.T) {
	for _, test := range []struct {
		name, own, mounts string
		v2                bool
		want              []hierarchy
	}{
		{"hybrid", "4:rdma:/\n3:cpuset:/docker/1/a\n2:cpu,cpuacct:/user.slice\n1:name=systemd:/\n0::/x\n", hybridMounts, false, []hierarchy{
			{"cpuset", "/sys/fs/cgroup/cpuset", "/sys/fs/cgroup/cpuset/a"},
			{"cpu,cpuacct", "/sys/fs/cgroup/cpu,cpuacct", "/sys/fs/cgroup/cpu,cpuacct/user.slice"},
			{"name=systemd", "/sys/fs/cgroup/systemd", "/sys/fs/cgroup/systemd"},
		}},
		{"outside the mount", "3:cpuset:/docker/2\n", hybridMounts, false, nil},
		{"unified", "1:name=old:/\n0::/user.slice/a:b.scope\n", "46 36 0:42 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n", true, []hierarchy{
			{"", "/sys/fs/cgroup", "/sys/fs/cgroup/user.slice/a:b.scope"},
		}},
	} {
		if got := findHierarchies(test.own, parseMounts(test.mounts), test.v2); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
	if got := parseMounts(hybridMounts)[0].point; got != "/my disk" {
		t.Errorf("mount point is %q", got)
	}
}

func TestDelegatingAncestor(t *testing.T) {
	root := t.TempDir()
	h := hierarchy{mountPoint: root, parent: filepath.Join(root, "slice", "scope")}
	enable := func(dir, controllers string) {
		if err := writeFile(filepath.Join(root, dir, "cgroup.subtree_control"), controllers); err != nil {
			t.Fatal(err)
		}
	}
	enable("slice/scope", "")
	enable("slice", "memory pids\n")
	enable(".", "cpu memory pids\n")
	if _, err := delegatingAncestor(h); !errors.Is(err, ErrHostLacks) || !strings.Contains(err.Error(), "echo +cpuset |") {
		t.Errorf("without cpuset: got %v", err)
	}
	for _, dir := range []string{".", "slice"} {
		enable(dir, "cpuset cpu io memory pids\n")
		if got, err := delegatingAncestor(h); err != nil || got != filepath.Join(root, dir) {
			t.Errorf("got %q, %v; want %s", got, err, dir)
		}
	}
}

func TestSweepTakesOnlyItsOwn(t *testing.T) {
	root := t.TempDir()
	live, dead, foreign := cgroupPrefix+"AAAAAAAAAAAAAAAA", "a/"+cgroupPrefix+"BBBBBBBBBBBBBBBB", cgroupPrefix+"mine"
	for _, dir := range []string{live, dead, foreign} {
		if err := os.MkdirAll(filepath.Join(root, dir, "kubepods"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	lock, err := lockDir(filepath.Join(root, live), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = lock.Close() }()
	if err := sweep([]hierarchy{{mountPoint: root}}); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]bool{live + "/kubepods": true, dead: false, foreign + "/kubepods": true, "a": true} {
		if _, err := os.Stat(filepath.Join(root, dir)); (err == nil) != want {
			t.Errorf("%s: want it to exist: %v; got %v", dir, want, err)
		}
	}
}

func FuzzFindHierarchies(f *testing.F) {
	f.Add("3:cpuset:/docker/1/../2\n2:cpu,cpuacct:/a\n", hybridMounts)
	f.Fuzz(func(t *testing.T, own, mounts string) {
		for _, h := range findHierarchies(own, parseMounts(mounts), false) {
			if below, err := filepath.Rel(h.mountPoint, h.parent); err != nil || !filepath.IsLocal(below) {
				t.Errorf("%s is outside %s", h.parent, h.mountPoint)
			}
		}
	})
}
