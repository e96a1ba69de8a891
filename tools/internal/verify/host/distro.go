package host

import (
	"os/exec"
	"strings"
)

// packageManager is how a family of distributions installs programs.
type packageManager struct {
	program, install string
	compiler         []string
}

var packageManagers = []packageManager{
	{"apt-get", "apt-get install", []string{"gcc", "libc6-dev"}},
	{"dnf", "dnf install", []string{"gcc", "glibc-devel"}},
	{"zypper", "zypper install", []string{"gcc", "glibc-devel"}},
	{"pacman", "pacman -S", []string{"gcc"}},
	{"apk", "apk add", []string{"gcc", "musl-dev"}},
}

func findPackageManager() packageManager {
	for _, m := range packageManagers {
		if _, err := exec.LookPath(m.program); err == nil {
			return m
		}
	}
	return packageManager{compiler: []string{"gcc"}}
}

func hasApt() bool { return findPackageManager().program == "apt-get" }

func compilerPackages() []string { return findPackageManager().compiler }

func installCommand(packages ...string) string {
	if m := findPackageManager(); m.install != "" {
		return "run: sudo " + m.install + " " + strings.Join(packages, " ")
	}
	return "install your distribution's " + strings.Join(packages, " and ") + " package"
}
