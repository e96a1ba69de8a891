package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

var osReleaseField = regexp.MustCompile(`(?m)^(ID|VERSION_ID)=["']?([\w.-]+)`)

// platform names the machines that can share packages, such as debian-12-amd64.
func platform() string {
	release, _ := os.ReadFile("/etc/os-release") // without it, only the architecture tells
	fields := map[string]string{"ID": "linux", "VERSION_ID": "rolling"}
	for _, match := range osReleaseField.FindAllStringSubmatch(string(release), -1) {
		fields[match[1]] = match[2]
	}
	return fields["ID"] + "-" + fields["VERSION_ID"] + "-" + runtime.GOARCH
}

// canUnpack reports whether this machine has a source of packages.
func (h Host) canUnpack() bool {
	if h.Debs == "" {
		return hasApt()
	}
	_, dirErr := os.Stat(filepath.Join(h.Debs, platform()))
	_, dpkgErr := exec.LookPath("dpkg-deb")
	return dirErr == nil && dpkgErr == nil
}

// SavePackages writes the packages of the node's programs under dir, and returns
// the platform that they are for. That is empty on a machine without apt.
func (h Host) SavePackages(ctx context.Context, dir string) (string, error) {
	if !h.canUnpack() {
		return "", nil
	}
	dir = filepath.Join(dir, platform())
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	source := debSource{saved: h.Debs}
	defer source.close()
	return platform(), h.Builder.Log.Stage("fetching the packages of the node's programs", func() error {
		for _, p := range nodePackages {
			// The other machine may lack libraries that this one has, but not the C library.
			if _, err := source.get(ctx, p.debian, dir, func(library string) bool { return library != "libc6" }); err != nil {
				return fault.HostLacks("cannot download the package %s: %w", p.debian, err)
			}
		}
		return nil
	})
}

// debSource gets packages from apt, or from a directory that SavePackages wrote.
type debSource struct {
	saved string // that directory
	lists string // apt's package lists, fetched at most once
}

func (s *debSource) close() { _ = os.RemoveAll(s.lists) }

// unpack extracts a package, and those of its libraries that are not installed.
func (s *debSource) unpack(ctx context.Context, name, dir string) error {
	debs, err := s.get(ctx, name, dir, func(library string) bool { return !isInstalled(ctx, library) })
	if err != nil {
		return err
	}
	for _, deb := range debs {
		if _, err := (proc.Cmd{Args: []string{"dpkg-deb", "--extract", deb, dir}}).Run(ctx); err != nil {
			return err
		}
		if err := os.Remove(deb); err != nil {
			return err
		}
	}
	return nil
}

// get puts a package and its wanted libraries in dir, and returns the files that it added.
func (s *debSource) get(ctx context.Context, name, dir string, wanted func(library string) bool) ([]string, error) {
	if _, err := findDeb(dir, name); err == nil {
		return nil, nil
	}
	if err := s.download(ctx, name, dir); err != nil {
		return nil, err
	}
	deb, err := findDeb(dir, name)
	if err != nil {
		return nil, err
	}
	depends, err := proc.Cmd{Args: []string{"dpkg-deb", "--field", deb, "Depends"}}.Run(ctx)
	if err != nil {
		return nil, err
	}
	debs := []string{deb}
	for dependency := range strings.SplitSeq(string(depends), ",") {
		library, _, _ := strings.Cut(strings.TrimSpace(dependency), " ")
		if strings.HasPrefix(library, "lib") && wanted(library) {
			more, err := s.get(ctx, library, dir, wanted)
			if err != nil {
				return nil, err
			}
			debs = append(debs, more...)
		}
	}
	return debs, nil
}

// download has apt work on lists of its own, so that it needs no root and changes nothing.
func (s *debSource) download(ctx context.Context, name, dir string) (err error) {
	if s.saved != "" {
		deb, err := findDeb(filepath.Join(s.saved, platform()), name)
		if err != nil {
			return err
		}
		return safefile.Copy(deb, filepath.Join(dir, filepath.Base(deb)))
	}
	aptGet := func(args ...string) error {
		_, err := proc.Cmd{Dir: dir, Env: []string{"LC_ALL=C"}, Args: append([]string{
			"apt-get", "-o", "Dir::State::Lists=" + s.lists, "-o", "Dir::Cache=" + s.lists, "-o", "Debug::NoLocking=true",
			"-o", "APT::Sandbox::User=root", "-o", "Acquire::Languages=none",
		}, args...)}.Run(ctx)
		return err
	}
	if s.lists == "" {
		if s.lists, err = os.MkdirTemp("", "kubequilt-apt-"); err != nil {
			return err
		}
		// One broken third-party source must not stop the download, which fails by itself if it must.
		_ = errors.Join(os.Mkdir(filepath.Join(s.lists, "partial"), 0o755), aptGet("update"))
	}
	return aptGet("download", name)
}

func findDeb(dir, name string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+"_") && strings.HasSuffix(entry.Name(), ".deb") {
			return filepath.Join(dir, entry.Name()), nil
		}
	}
	return "", fmt.Errorf("%s has no package %s", dir, name)
}

func isInstalled(ctx context.Context, name string) bool {
	state, err := proc.Cmd{Args: []string{"dpkg-query", "--show", "--showformat=${db:Status-Abbrev}", name}}.Run(ctx)
	return err == nil && strings.Contains(string(state), "ii")
}
