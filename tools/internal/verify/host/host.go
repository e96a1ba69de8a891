// Package host finds what a machine has for building kubelets and running
// nodes, and gets what it lacks.
package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Host is this machine.
type Host struct {
	// Builder has the cache and the log, and builds a guest's containerd.
	Builder *build.Builder
	// Sudo lets a user who is not root run the node through sudo.
	Sudo bool
	// VM runs the node in a guest, and not in the sandbox.
	VM bool
	// Debs, if set, is a directory that SavePackages wrote. Packages then come from there, and apt is never run.
	Debs string
}

const useVM = "run the node in a guest: give --node vm"

// Finding is one thing that a job needs.
type Finding struct {
	For    string `json:"for"` // build or node
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Cure   string `json:"cure,omitempty"`
}

// Examine lists what building and testing these branches needs. It changes nothing.
func (h Host) Examine(ctx context.Context, branches []*series.Branch) []Finding {
	findings := []Finding{
		programFinding("go", "install Go 1.26 or later: https://go.dev/doc/install"),
		programFinding("git", installCommand("git")),
	}
	var needs series.Needs
	for _, b := range branches {
		if b.Needs.CRI != "" {
			needs.CRI = b.Needs.CRI
		}
	}
	if needsCompiler(branches) {
		findings = append(findings, programFinding(compiler(), installCommand(compilerPackages()...)))
	}
	findings = append(findings, h.machineFindings(branches)...)
	if h.VM {
		return findings
	}
	for _, p := range nodePackages {
		f := Finding{For: "node", Name: p.programs[0], OK: true}
		if found, err := h.find(ctx, p, needs); err == nil {
			f.Detail = found.Paths[p.programs[0]]
		} else if h.canUnpack() {
			f.Detail = "not installed; the first node run unpacks Debian's " + p.debian + " into the cache"
		} else {
			f.OK, f.Detail, f.Cure = false, err.Error(), h.cure(p)
		}
		findings = append(findings, f)
	}
	return findings
}

func programFinding(name, cure string) Finding {
	path, err := exec.LookPath(name)
	if err != nil {
		return Finding{For: "build", Name: name, Detail: "not on PATH", Cure: cure}
	}
	return Finding{For: "build", Name: name, OK: true, Detail: path}
}

// machineFindings are the needs of a node that no download can meet.
func (h Host) machineFindings(branches []*series.Branch) []Finding {
	if h.VM {
		return h.guestFindings()
	}
	var findings []Finding
	add := func(name string, ok bool, detail, cure string) {
		if ok {
			cure = ""
		}
		findings = append(findings, Finding{"node", name, ok, detail, cure})
	}
	_, sudoErr := exec.LookPath("sudo")
	add("root", os.Geteuid() == 0 || h.Sudo && sudoErr == nil, fmt.Sprintf("uid %d", os.Geteuid()), rootCure(sudoErr == nil))
	add("CPUs", runtime.NumCPU() >= 2, fmt.Sprint(runtime.NumCPU()), "use a machine with two or more: one is reserved, and one is given out")
	check := func(name, detail string, err error) {
		if err != nil {
			detail = strings.TrimPrefix(err.Error(), sandbox.ErrHostLacks.Error()+": ")
		}
		add(name, err == nil, detail, useVM)
	}
	check("namespaces", "mount, PID, network, UTS, IPC and cgroup", sandbox.CheckNamespaces())
	cgroups, err := sandbox.CheckCgroups()
	check("cgroups", cgroups, err)
	for _, b := range branches {
		if b.Needs.Cgroup == series.CgroupV1 {
			add("cgroup v1", !sandbox.CgroupV2(), "the "+b.Name+" kubelet knows no other", useVM)
		}
	}
	return findings
}

func rootCure(hasSudo bool) string {
	words := make([]string, len(os.Args))
	for i, arg := range os.Args {
		words[i] = proc.Quote(arg)
	}
	if !hasSudo {
		return "run it as root: su -c " + proc.Quote(strings.Join(words, " "))
	}
	return "run the node through sudo: " + strings.Join(words, " ") + " --sudo"
}

// CanRunNode refuses a machine on which a branch's node cannot start.
func (h Host) CanRunNode(branch *series.Branch) error {
	return Lacks(h.machineFindings([]*series.Branch{branch}))
}

// Lacks returns an error that names each unmet need and how to meet it, or nil.
func Lacks(findings []Finding) error {
	var lacks []error
	for _, f := range findings {
		if !f.OK {
			lacks = append(lacks, fmt.Errorf("the %s needs %s (%s); %s", f.For, f.Name, f.Detail, f.Cure))
		}
	}
	if len(lacks) == 0 {
		return nil
	}
	return fault.HostLacks("%w", errors.Join(lacks...))
}

func needsCompiler(branches []*series.Branch) bool {
	return slices.ContainsFunc(branches, func(b *series.Branch) bool { return b.Build.Cgo })
}

func compiler() string { return strings.Fields(os.Getenv("CC") + " gcc")[0] }

// Install gets what Examine finds missing. It installs only a C compiler and
// what a guest takes, since those do not run from another directory.
func (h Host) Install(ctx context.Context, branches []*series.Branch) error {
	var packages []string
	if _, err := exec.LookPath(compiler()); err != nil && needsCompiler(branches) {
		packages = compilerPackages()
	}
	if h.VM {
		packages = append(packages, h.missingGuestPackages()...)
	}
	if len(packages) > 0 && hasApt() && h.Debs == "" {
		err := h.Builder.Log.Stage("installing "+strings.Join(packages, ", "), func() error {
			for _, args := range [][]string{{"update"}, append([]string{"install", "-y", "--no-install-recommends"}, packages...)} {
				if _, err := (proc.Cmd{Args: h.AsRoot(append([]string{"apt-get"}, args...)...)}).Run(ctx); err != nil {
					return fault.HostLacks("%w", err)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, b := range branches {
		if _, err := h.PrepareNode(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// PrepareNode gets the sandbox's programs or the guest's image and runtime, and returns the start of a request for the suite.
func (h Host) PrepareNode(ctx context.Context, branch *series.Branch) (run contract.Run, err error) {
	run.Minor = series.Minor(branch.Name)
	if h.VM {
		if err := h.CanRunNode(branch); err != nil {
			return run, err
		}
		if run.VM, err = h.Guest(ctx, branch.Needs); err != nil {
			return run, err
		}
		run.Programs, err = h.Builder.Containerd(ctx, run.Minor)
		return run, err
	}
	programs, err := h.NodePrograms(ctx, branch.Needs)
	run.Programs, run.LibraryPath = programs.Paths, programs.LibraryPath
	return run, err
}

// AsRoot puts sudo before a command if that is needed and allowed.
func (h Host) AsRoot(args ...string) []string {
	if h.Sudo && os.Geteuid() != 0 {
		return append([]string{"sudo", "--"}, args...)
	}
	return args
}
