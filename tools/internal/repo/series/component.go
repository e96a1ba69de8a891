package series

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Component is a program that a branch can build, named as its directory in cmd/.
type Component string

// The components.
const (
	Kubelet           Component = "kubelet"
	Kubeadm           Component = "kubeadm"
	Kubectl           Component = "kubectl"
	Proxy             Component = "kube-proxy"
	APIServer         Component = "kube-apiserver"
	ControllerManager Component = "kube-controller-manager"
	Scheduler         Component = "kube-scheduler"
)

// Components lists every Component.
var Components = []Component{Kubelet, Kubeadm, Kubectl, Proxy, APIServer, ControllerManager, Scheduler}

// Package is the component's main package.
func (c Component) Package() string { return "./cmd/" + string(c) }

// ComponentNames lists the components as text.
func ComponentNames() (names []string) {
	for _, c := range Components {
		names = append(names, string(c))
	}
	return names
}

// Validate refuses a name that is not a component's.
func (c Component) Validate() error {
	if !slices.Contains(Components, c) {
		return fmt.Errorf("unknown component %q; the known ones are: %s", c, strings.Join(ComponentNames(), ", "))
	}
	return nil
}

// PackageSettings are a vendor's choices for one component's packages. An empty one is as in upstream's package.
type PackageSettings struct {
	Name   string `yaml:"name,omitempty"`
	BinDir string `yaml:"binDir,omitempty"`
	// UnitDir has the kubelet's unit, or kubeadm's drop-in for it.
	UnitDir string `yaml:"unitDir,omitempty"`
}

var (
	// packageName is what dpkg, rpm and an image's name all accept.
	packageName = regexp.MustCompile(`^[a-z0-9]{2,}([.-][a-z0-9]+)*$`)
	// installDir needs no quoting in a unit.
	installDir = regexp.MustCompile(`^(/\w[\w.+-]*)+/?$`)
)

func validatePackages(packages map[Component]PackageSettings) error {
	named := map[string]Component{}
	for _, c := range slices.Sorted(maps.Keys(packages)) {
		p := packages[c]
		if err := c.Validate(); err != nil {
			return fmt.Errorf("packages: %w", err)
		}
		switch {
		case p.Name != "" && !packageName.MatchString(p.Name):
			return fmt.Errorf("packages.%s.name is %q; want lower-case letters and digits, joined by hyphens or dots", c, p.Name)
		case p.Name != "" && named[p.Name] != "", p.Name != string(c) && slices.Contains(Components, Component(p.Name)):
			return fmt.Errorf("packages.%s.name is %q, which is another component's", c, p.Name)
		case p.BinDir != "" && !installDir.MatchString(p.BinDir):
			return fmt.Errorf("packages.%s.binDir is %q; want an absolute path such as /opt/bin, with no spaces", c, p.BinDir)
		case p.UnitDir != "" && c != Kubelet && c != Kubeadm:
			return fmt.Errorf("packages.%s.unitDir is set, but only the kubelet and kubeadm have files for systemd", c)
		case p.UnitDir != "" && !installDir.MatchString(p.UnitDir):
			return fmt.Errorf("packages.%s.unitDir is %q; want an absolute path such as /etc/systemd/system, with no spaces", c, p.UnitDir)
		}
		named[p.Name] = c
	}
	return nil
}
