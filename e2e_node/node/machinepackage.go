package node

import (
	"errors"
	"strings"
)

// packageFile is the name of Run.Package in a guest.
const packageFile = "kubelet.deb"

// plainKubeletUnit is the least that a kubelet's package has.
const plainKubeletUnit = "[Service]\nExecStart=/usr/bin/kubelet\nRestart=always\n\n[Install]\nWantedBy=multi-user.target\n"

// stockPackageScript takes the binary and its unit. It packs them once, with the
// name, version, paths and dependency of upstream's package, and installs that.
const stockPackageScript = `cd /var/tmp
pack() {
	mkdir -p "$1/DEBIAN"
	printf 'Package: %s\nVersion: %s\nDepends: %s\nArchitecture: amd64\nMaintainer: none\nDescription: stand-in\n' "$@" >"$1/DEBIAN/control"
	dpkg-deb -Znone --build "$1"
}
if [ ! -e kubelet.deb ]; then
	install -D "$1" kubelet/usr/bin/kubelet
	mkdir -p kubelet/lib/systemd/system
	printf %s "$2" >kubelet/lib/systemd/system/kubelet.service
	pack kubelet "$("$1" --version | sed 's/.* v//')-1.1" kubernetes-cni
	pack kubernetes-cni 1.7.1-1.1 containernetworking-plugins
	dpkg --install kubernetes-cni.deb
fi
dpkg --install kubelet.deb
systemctl daemon-reload`

// InstallStockPackage has dpkg install a package of the branch's stock kubelet. A running kubelet goes on.
func (m *Machine) InstallStockPackage() {
	m.node.InstallStock() // it ends a spec that lacks the decorator
	m.Shell(stockPackageScript, binDir+"/"+m.node.installed.program, plainKubeletUnit)
}

// InstallPackage has dpkg install the branch's own deb. A running kubelet goes on.
func (m *Machine) InstallPackage() {
	if m.node.order.Package == "" {
		m.Must(errors.New("the machine has no package: mark the spec suite.WithPackage"))
	}
	m.Shell(`dpkg --install "$1"`, binDir+"/"+packageFile)
}

// KubeletVersion returns the version that the Node reports.
func (m *Machine) KubeletVersion() string { return m.node.Status().NodeInfo.KubeletVersion }

// KubeletPID returns the process ID of the kubelet's service.
func (m *Machine) KubeletPID() string {
	return strings.TrimSpace(m.Shell("systemctl show --value --property=MainPID kubelet"))
}
