package host

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

const guestCacheKind = "guests"

// BusyboxFile is a static BusyBox in a guest's image directory, to make container images from.
const BusyboxFile = "busybox"

// bootstrap makes the guest's root. Debian 12 is the last whose kernel and systemd serve cgroup v1 as they come.
var bootstrap = []string{
	"mmdebstrap", "--variant=minbase", "--architectures=amd64",
	"--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-exclude=/usr/share/man/*", "--dpkgopt=path-exclude=/usr/share/locale/*",
	"--include=systemd,systemd-sysv,dbus,tiny-initramfs,linux-image-cloud-amd64,kmod,openssh-server,sudo,procps," +
		"iproute2,iptables,containerd,runc,etcd-server,containernetworking-plugins,busybox-static",
	"bookworm", "root.tar",
}

//go:embed guest.sh
var guestScript string

func guestKey() string { return cache.Key(strings.Join(bootstrap, " "), guestScript) }

// guestProgram is one that a guest takes, and Debian's packages for it.
type guestProgram struct {
	name     string
	packages []string
}

// guestPrograms leaves out those that build the image, once there is one.
func (h Host) guestPrograms() []guestProgram {
	programs := []guestProgram{{vm.QEMU, []string{"qemu-system-x86"}}, {vm.QEMUImg, []string{"qemu-utils"}}, {vm.Mke2fs, []string{"e2fsprogs"}}}
	if _, built := h.Builder.Cache.Lookup(guestCacheKind, guestKey()); built {
		return programs
	}
	programs = append(programs, guestProgram{"mmdebstrap", []string{"mmdebstrap", "debian-archive-keyring"}}, guestProgram{"fakeroot", []string{"fakeroot"}})
	if os.Geteuid() != 0 { // mmdebstrap then works in a user namespace
		programs = append(programs, guestProgram{"newuidmap", []string{"uidmap"}})
	}
	return programs
}

func (h Host) missingGuestPackages() (packages []string) {
	for _, p := range h.guestPrograms() {
		if _, err := vm.FindProgram(p.name); err != nil {
			packages = append(packages, p.packages...)
		}
	}
	return packages
}

func (h Host) guestFindings() []Finding {
	findings := []Finding{{For: "node", Name: "amd64", OK: runtime.GOARCH == "amd64", Detail: runtime.GOARCH}}
	if !findings[0].OK {
		findings[0].Cure = "the guest is an amd64 machine, so use --node sandbox here"
	}
	for _, p := range h.guestPrograms() {
		path, err := vm.FindProgram(p.name)
		finding := Finding{For: "node", Name: p.name, OK: err == nil, Detail: path}
		if err != nil {
			finding.Detail, finding.Cure = "not on PATH", installCommand(p.packages...)
		}
		findings = append(findings, finding)
	}
	return findings
}

// Guest returns the guest for a branch, and builds its image if the cache has none.
func (h Host) Guest(ctx context.Context, needs series.Needs) (*contract.VM, error) {
	image, err := h.Builder.Cache.Get(ctx, guestCacheKind, guestKey(), func(dir string) error {
		if h.Debs != "" {
			return fault.HostLacks("a bundle does not hold the guest of --node vm; build it without --bundle: kubequilt doctor --node vm --install")
		}
		return h.Builder.Log.Stage("building the guest from Debian's packages", func() error { return buildGuest(ctx, dir) })
	})
	if err != nil {
		return nil, err
	}
	return &contract.VM{Image: image, KVM: h.useKVM(ctx, image), CgroupV1: needs.Cgroup == series.CgroupV1}, ctx.Err()
}

// envKVM, if it is "off", has the guest emulated even where KVM works.
const envKVM = "KUBEQUILT_KVM"

// kvmProbe runs once per command, since a broken KVM takes ten seconds to show.
var kvmProbe struct {
	sync.Once
	works bool
}

func (h Host) useKVM(ctx context.Context, image string) bool {
	if os.Getenv(envKVM) == "off" {
		return false
	}
	kvmProbe.Do(func() {
		if kvmProbe.works = vm.KVMWorks(ctx, image); !kvmProbe.works {
			h.Builder.Log.Printf("no kernel boots under KVM here, so the guest is emulated, and slow; %s=off skips this test", envKVM)
		}
	})
	return kvmProbe.works
}

func buildGuest(ctx context.Context, dir string) error {
	path := fmt.Sprintf("PATH=%s%c/usr/sbin%[2]c/sbin", os.Getenv("PATH"), filepath.ListSeparator)
	// In its user namespace, mmdebstrap may be shut out of the user's own temporary directory.
	if _, err := (proc.Cmd{Args: bootstrap, Dir: dir, Env: []string{path}, Unset: []string{"TMPDIR"}}).Run(ctx); err != nil {
		return fault.HostLacks("cannot build the guest; it needs Debian's archive and keyring, and root or user namespaces\n%w", err)
	}
	_, err := proc.Cmd{Args: []string{"fakeroot", "sh"}, Dir: dir, Env: []string{path}, Stdin: strings.NewReader(guestScript)}.Run(ctx)
	return err
}
