package packaging

import (
	_ "embed" // for the unit
	"io/fs"
)

const (
	binaryPath = "usr/bin/kubelet"
	docDir     = "usr/share/doc/kubelet"
)

//go:embed files/kubelet.service
var unit []byte

// file is one entry of a package. Root owns it.
type file struct {
	path   string // with no leading slash
	mode   fs.FileMode
	data   []byte
	config bool // an upgrade keeps the user's changes
}

// contents are a format's files, at the paths of upstream's package.
func (k *Kubelet) contents(format Format) []file {
	unitDir, licenseDir, settings := "usr/lib/systemd/system", docDir, "etc/default/kubelet"
	switch format {
	case Deb:
		unitDir = "lib/systemd/system" // systemd reads it whether or not /usr is merged
	case RPM:
		licenseDir, settings = "usr/share/licenses/kubelet", "etc/sysconfig/kubelet"
	}
	list := []file{
		{path: binaryPath, mode: 0o755, data: k.binary},
		{path: unitDir + "/kubelet.service", mode: 0o644, data: unit},
		{path: docDir + "/README", mode: 0o644, data: []byte(k.description() + "\n")},
	}
	if k.license != nil {
		list = append(list, file{path: licenseDir + "/LICENSE", mode: 0o644, data: k.license})
	}
	if format != Deb && format != RPM {
		return list // unpacking an archive would overwrite the user's settings
	}
	list = append(list, file{path: settings, mode: 0o644, data: []byte("KUBELET_EXTRA_ARGS=\n"), config: true})
	for _, dir := range []string{"etc/kubernetes", "etc/kubernetes/manifests", "var/lib/kubelet", docDir} {
		list = append(list, file{path: dir, mode: fs.ModeDir | 0o755})
	}
	return list
}
