package packaging

import (
	"bytes"
	"debug/elf"
	"errors"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// dependencies are those of upstream's package, and the C library that the binary links.
func (bin *Binary) dependencies(format Format) (depends, recommends []string, err error) {
	named := func(inDeb, inRPM string) string {
		if format == Deb {
			return inDeb
		}
		return inRPM
	}
	atLeast := func(name, version string) string { return name + named(" (>= "+version+")", " >= "+version) }

	minor, cni := series.Minor(bin.release.Name), "kubernetes-cni"
	switch {
	case minor >= 28:
		cni = atLeast(cni, "1.2.0")
	case minor >= 26:
		cni = atLeast(cni, "1.1.1")
	case minor >= 24:
		cni = atLeast(cni, "0.8.7")
	}
	switch {
	case bin.Component == series.Kubeadm && minor < 30:
		tools := "cri-tools"
		if minor >= 28 {
			tools = atLeast(tools, "1.28.0")
		} else if minor >= 26 {
			tools = atLeast(tools, "1.25.0")
		}
		return []string{bin.nameOf(series.Kubelet), bin.nameOf(series.Kubectl), cni, tools}, nil, nil
	case bin.Component == series.Kubeadm && minor < 32: // later ones do not run crictl
		return []string{atLeast("cri-tools", "1.30.0")}, nil, nil
	case bin.Component != series.Kubelet:
		return nil, nil, nil
	}
	depends = []string{atLeast("iptables", "1.4.21"), cni, "util-linux"}
	if format == Deb {
		depends = append(depends, "mount")
	}
	// Upstream's older packages required these. Naming them keeps an upgrade from orphaning them.
	if minor < 33 {
		recommends = []string{"conntrack" + named("", "-tools"), "ebtables", "ethtool", named("iproute2", "iproute"), "socat"}
	}
	glibc, err := neededGlibc(bin.data)
	if glibc != "" {
		depends = append(depends, atLeast(named("libc6", "glibc"), glibc))
	}
	return depends, recommends, err
}

// neededGlibc is the oldest glibc that has all of a program's symbols, or "" if it is static.
func neededGlibc(binary []byte) (string, error) {
	program, err := elf.NewFile(bytes.NewReader(binary))
	if err != nil {
		return "", err
	}
	symbols, err := program.ImportedSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return "", err
	}
	needed := ""
	for _, symbol := range symbols {
		if version, ok := strings.CutPrefix(symbol.Version, "GLIBC_"); ok && semver.Compare("v"+version, "v"+needed) > 0 {
			needed = version
		}
	}
	return needed, nil
}
