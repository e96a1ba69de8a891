package vm

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// standIn puts a script in QEMU's place, and no-ops in that of the programs that make disks.
func standIn(t *testing.T, script string) {
	dir := t.TempDir()
	for name, text := range map[string]string{QEMU: script, QEMUImg: "", Mke2fs: ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+text+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestAGuestThatDoesNotBootIsLostWithItsConsole(t *testing.T) {
	for script, want := range map[string]string{"exec sleep 600": "it hung", "exit 7": "exit status 7"} {
		standIn(t, "echo last words >&6; "+script)
		scratch := t.TempDir()
		t.Setenv("TMPDIR", scratch)
		guest, err := New(t.Context(), Config{Patience: 3 * time.Second})
		if err != nil {
			t.Fatal(err)
		}
		if err := guest.Boot(t.Context()); !errors.Is(err, ErrLost) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
		if console := string(guest.Console()); console != "last words\n" {
			t.Errorf("%s: the console has %q", script, console)
		}
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("a kill would leave %v behind", left)
		}
		guest.Close() // it returns only when the process has ended
	}
}

func TestKVMWorksOnlyIfTheKernelGetsToItsRoot(t *testing.T) {
	for script, want := range map[string]bool{"echo Probing EDD": false, "exit 1": false, "echo VFS: Unable to mount root fs": true} {
		if standIn(t, script); KVMWorks(t.Context(), "") != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}

func TestTheGuestHasNoNetworkCard(t *testing.T) {
	for _, kvm := range []bool{false, true} {
		line := strings.Join(slices.Concat(hardware("", kvm), devices), " ")
		if !strings.Contains(line, "-nodefaults") || !strings.Contains(line, "-nic none") || strings.Contains(line, "net") {
			t.Errorf("QEMU gets %s", line)
		}
	}
}

func TestVerifyRefusesTheHost(t *testing.T) {
	if flags, _ := os.ReadFile("/proc/cmdline"); bytes.Contains(flags, []byte(marker)) {
		t.Skip("this is a guest")
	}
	if Verify() == nil {
		t.Error("the host passes for a guest")
	}
}

func TestArgumentsStayText(t *testing.T) {
	args := []string{`it's`, `$(echo run)`, "two\nlines", "", `\`}
	out, err := exec.Command("sh", "-c", Command{Script: `printf '<%s>' "$@"`, Args: args}.line()).Output()
	if want := "<" + strings.Join(args, "><") + ">"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func TestLogsStayInTheirDirectory(t *testing.T) {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	for _, header := range []tar.Header{{Name: "./a/kept.log"}, {Name: "../out"}, {Name: "link", Typeflag: tar.TypeSymlink, Linkname: ".."}} {
		if err := archive.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
	}
	top := t.TempDir()
	if err := errors.Join(archive.Close(), unpack(tar.NewReader(&data), filepath.Join(top, "logs"))); err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string]string{"*": "logs", "*/*": "logs/a", "*/*/*": "logs/a/kept.log"} {
		if got, _ := filepath.Glob(filepath.Join(top, pattern)); !slices.Equal(got, []string{filepath.Join(top, want)}) {
			t.Errorf("%s: got %q", pattern, got)
		}
	}
}
