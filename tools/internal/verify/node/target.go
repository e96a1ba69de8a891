package node

import (
	"context"
	"os"
	"regexp"
	"runtime"
	"syscall"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Origin says where a kubelet comes from.
type Origin string

// The origins.
const (
	Patched Origin = "patched"
	Stock   Origin = "stock"
	Foreign Origin = "given" // any vendor's binary
)

// Target is the one kubelet that a survey or a soak runs on. It is the branch's patched one by default.
type Target struct {
	Branch *series.Branch
	Stock  bool
	// Given is the absolute path of a binary to take in place of the branch's own.
	Given string
	// Out is the branch's output directory, for the kubelet and the logs.
	Out string
}

// Origin says where the target's kubelet comes from.
func (t Target) Origin() Origin {
	switch {
	case t.Given != "":
		return Foreign
	case t.Stock:
		return Stock
	}
	return Patched
}

// kubelet returns the target's binary. It checks the machine first, so that what that lacks shows before a long build.
func (s *Suite) kubelet(ctx context.Context, t Target) (string, error) {
	if err := s.Host.CanRunNode(t.Branch); err != nil {
		return "", err
	}
	if _, err := s.Host.PrepareNode(ctx, t.Branch); err != nil {
		return "", err
	}
	if t.Given != "" {
		return t.Given, CheckKubelet(ctx, t.Given, t.Branch.Name)
	}
	release, err := s.Release(ctx, t.Branch)
	if err != nil {
		return "", err
	}
	built, err := s.Builder.WriteKubelet(ctx, release, t.Stock, runtime.GOARCH, t.Out)
	return built.Path, err
}

var reportedVersion = regexp.MustCompile(`^Kubernetes (v\d+\.\d+\S*)`)

// CheckKubelet refuses a program that is not a kubelet of the branch, since
// the node's flags depend on the release.
func CheckKubelet(ctx context.Context, path, branch string) error {
	if _, err := os.Stat(path); err != nil {
		return fault.BadInput("--kubelet: %w", err)
	}
	cmd := proc.Cmd{Args: []string{path, "--version"}}
	if os.Geteuid() == 0 { // even for this, a kubelet gets no network
		cmd.Attributes = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS}
	}
	out, err := cmd.Run(ctx)
	if err != nil {
		return fault.BadInput("--kubelet: %w", err)
	}
	m := reportedVersion.FindSubmatch(out)
	switch {
	case m == nil:
		return fault.BadInput("%s is not a kubelet: --version prints %.80q", path, out)
	case m[1][1] != '0' && series.BranchOf(string(m[1])) != branch: // v0.0.0 is a build with no version stamp
		return fault.BadInput("%s is %s, not a %s kubelet; name its branch instead", path, m[1], branch)
	}
	return nil
}
