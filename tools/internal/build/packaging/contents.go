package packaging

import (
	"cmp"
	_ "embed" // for the unit and the drop-in
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

var (
	//go:embed files/kubelet.service
	unit string
	//go:embed files/10-kubeadm.conf
	dropIn string
)

// systemdDirs are where systemd looks for units.
var systemdDirs = []string{"/etc/systemd/system", "/lib/systemd/system", "/usr/lib/systemd/system", "/usr/local/lib/systemd/system"}

// file is one entry of a package. Root owns it.
type file struct {
	path   string // with no leading slash
	mode   fs.FileMode
	data   []byte
	config bool // an upgrade keeps the user's changes
}

// isHostProgram reports whether upstream ships a component as a deb and an rpm. It ships the others as images.
func isHostProgram(c series.Component) bool {
	return c == series.Kubelet || c == series.Kubeadm || c == series.Kubectl
}

// nameOf is the name of a component's packages.
func (bin *Binary) nameOf(c series.Component) string {
	return cmp.Or(bin.release.Packages[c].Name, string(c))
}

func (bin *Binary) name() string { return bin.nameOf(bin.Component) }

func upstreamBinDir(c series.Component) string {
	if isHostProgram(c) {
		return "/usr/bin"
	}
	return "/usr/local/bin"
}

// pathOf is where a component's packages install its binary.
func (bin *Binary) pathOf(c series.Component) string {
	return path.Join(cmp.Or(bin.release.Packages[c].BinDir, upstreamBinDir(c)), string(c))
}

func (bin *Binary) unitDir(format Format) string {
	dir := "/usr/lib/systemd/system"
	if format == Deb {
		dir = "/lib/systemd/system" // systemd reads it whether or not /usr is merged
	}
	return path.Clean(cmp.Or(bin.release.Packages[bin.Component].UnitDir, dir))
}

// managesService reports whether the package installs the kubelet's unit where systemd finds it.
func (bin *Binary) managesService(format Format) bool {
	return bin.Component == series.Kubelet && slices.Contains(systemdDirs, bin.unitDir(format))
}

// displacesUpstream reports whether a package with another name has a file of upstream's package.
func (bin *Binary) displacesUpstream(format Format) bool {
	hasUnit := bin.Component != series.Kubectl && slices.Contains(systemdDirs, bin.unitDir(format))
	return bin.name() != string(bin.Component) && (hasUnit || path.Dir(bin.pathOf(bin.Component)) == upstreamBinDir(bin.Component))
}

// contents are a format's files. Unless the branch moves them, they are at the paths of upstream's package.
func (bin *Binary) contents(format Format) []file {
	var list []file
	add := func(name string, mode fs.FileMode, data []byte) {
		list = append(list, file{path: strings.TrimPrefix(name, "/"), mode: mode, data: data})
	}
	const directory = fs.ModeDir | 0o755
	docDir := "/usr/share/doc/" + bin.name()
	licenseDir, settings := docDir, "/etc/default/kubelet"
	if format == RPM {
		licenseDir, settings = "/usr/share/licenses/"+bin.name(), "/etc/sysconfig/kubelet"
	}
	fill := strings.NewReplacer("@KUBELET@", bin.pathOf(series.Kubelet), "@SETTINGS@", settings).Replace

	add(bin.pathOf(bin.Component), 0o755, bin.data)
	dropInDir := bin.unitDir(format) + "/kubelet.service.d"
	switch bin.Component {
	case series.Kubelet:
		add(bin.unitDir(format)+"/kubelet.service", 0o644, []byte(fill(unit)))
	case series.Kubeadm:
		add(dropInDir+"/10-kubeadm.conf", 0o644, []byte(fill(dropIn)))
	}
	add(docDir+"/README", 0o644, []byte(bin.description()+"\n"))
	if bin.license != nil {
		add(licenseDir+"/LICENSE", 0o644, bin.license)
	}
	if format != Deb && format != RPM {
		return list // unpacking an archive would overwrite the user's settings
	}
	add(docDir, directory, nil)
	switch bin.Component {
	case series.Kubelet:
		if format == RPM {
			list = append(list, file{path: settings[1:], mode: 0o644, data: []byte("KUBELET_EXTRA_ARGS=\n"), config: true})
		} else {
			add(path.Dir(settings), directory, nil) // postinst writes the file
		}
		for _, dir := range []string{"/etc/kubernetes", "/etc/kubernetes/manifests", "/var/lib/kubelet"} {
			add(dir, directory, nil)
		}
	case series.Kubeadm:
		add(dropInDir, directory, nil)
	}
	return list
}
