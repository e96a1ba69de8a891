package host

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

// Stand-ins for Debian's programs. A package is a file with its Depends line,
// and unpacks to an empty file of its name. Only libc6 and libinstalled are installed.
var debianPrograms = map[string]string{
	"apt-get": `for name; do :; done
case $name in
update) ;;
runc) echo 'libc6 (>= 2.34), libinstalled, libabsent (>= 2), adduser' >runc_1_all.deb ;;
*) echo libc6 >${name}_1_all.deb ;;
esac`,
	"dpkg-deb":   `if [ $1 = --field ]; then cat "$2"; else name=${2##*/}; : >"$3/${name%%_*}"; fi`,
	"dpkg-query": `case $3 in libc6 | libinstalled) echo ii ;; esac`,
}

func TestSavedPackagesUnpackWithoutApt(t *testing.T) {
	bin, saved, unpacked := t.TempDir(), t.TempDir(), t.TempDir()
	install := func(name, script string) {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for name, script := range debianPrograms {
		install(name, script)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))

	madeFor, err := Host{Builder: &build.Builder{Log: progress.New(io.Discard)}}.SavePackages(t.Context(), saved)
	if err != nil {
		t.Fatal(err)
	}
	wantFiles(t, filepath.Join(saved, madeFor), "containerd_1_all.deb", "etcd-server_1_all.deb", "libabsent_1_all.deb", "libinstalled_1_all.deb", "runc_1_all.deb")

	install("apt-get", "exit 100")
	offline := Host{Debs: saved}
	if !offline.canUnpack() {
		t.Error("the saved packages are not seen")
	}
	if err := (&debSource{saved: saved}).unpack(t.Context(), "runc", unpacked); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, unpacked, "libabsent", "runc")

	if err := os.Rename(filepath.Join(saved, madeFor), filepath.Join(saved, "other-1-mips")); err != nil {
		t.Fatal(err)
	}
	if offline.canUnpack() {
		t.Error("another platform's packages would be unpacked")
	}
	if cure := offline.cure(nodePackages[0]); !strings.Contains(cure, "`kubequilt fetch` on a "+madeFor) {
		t.Errorf("the cure is %q", cure)
	}
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Name())
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s has %q (%v), want %q", dir, got, err, want)
	}
}
