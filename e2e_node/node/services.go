package node

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const unitDir = "/etc/systemd/system"

// serviceUnit takes the environment, the program and its arguments. KillMode spares containerd's shims.
const serviceUnit = `[Service]
Type=notify
Environment=%s
ExecStart=%s %s
Restart=always
TimeoutStartSec=infinity
TimeoutStopSec=5
Delegate=yes
KillMode=process

[Install]
WantedBy=multi-user.target
`

// InstallServices makes a guest into a Machine: etcd, the API server and containerd become services of systemd.
func InstallServices(order Order) error {
	if err := errors.Join(makeDirs(configDir, staticPodDir), writeRuntimeConfig(order.platform())); err != nil {
		return err
	}
	if err := errors.Join(writeCredentials(rand.Text()), writeImage(filepath.Join(binDir, "workload"), imageFile)); err != nil {
		return err
	}
	for name, args := range map[string][]string{
		"etcd": etcdFlags(order), "kube-apiserver": apiServerFlags, "containerd": {"--config=" + runtimeConfigFile},
	} {
		program, err := exec.LookPath(name)
		if err != nil {
			return err
		}
		unit := fmt.Sprintf(serviceUnit, strings.Join(os.Environ(), " "), program, strings.Join(args, " "))
		if name == "kube-apiserver" {
			unit += "\n[Unit]\nAfter=etcd.service\n"
		}
		if err := os.WriteFile(filepath.Join(unitDir, name+".service"), []byte(unit), 0o644); err != nil {
			return err
		}
	}
	if err := runCommand("systemctl", "enable", "--now", "etcd", "containerd", "kube-apiserver"); err != nil {
		return err
	}
	return runCommand("ctr", "--namespace=k8s.io", "images", "import", imageFile)
}
