package node

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/repo/status"
)

// Filter narrows the specs that run.
type Filter struct {
	Focus    *regexp.Regexp // matches a name or a label; nil for all
	SkipSlow bool
	VM       bool // the node is a guest
}

// Role is what a spec is for on one branch.
type Role struct {
	contract.Spec
	// As differs from the spec's own kind for the proof of a fix that upstream has.
	As contract.Kind
	// Proves lists the patches whose Proof-E2E names the spec.
	Proves []*series.Entry
	// Skip is the reason why it does not run, or empty.
	Skip string
}

// Roles says what each spec in focus is for on a branch.
func Roles(specs []contract.Spec, branch *series.Branch, filter Filter) []Role {
	var roles []Role
	for _, spec := range specs {
		if filter.Focus != nil && !slices.ContainsFunc(append([]string{spec.Name}, spec.Labels...), filter.Focus.MatchString) {
			continue
		}
		role := Role{Spec: spec, As: spec.Kind}
		for _, e := range branch.Entries {
			if spec.Kind == contract.Proof && slices.ContainsFunc(e.NodeProofs(), func(label string) bool { return slices.Contains(spec.Labels, label) }) {
				role.Proves = append(role.Proves, e)
			}
		}
		standing := branch.Status(spec.Fix)
		switch {
		case Unsuited(spec, branch, filter) != "":
			role.Skip = Unsuited(spec, branch, filter)
		case spec.Kind == contract.Guard, spec.Kind == contract.Known, len(role.Proves) > 0, spec.Kind == contract.Feature && standing.Status == series.Carried:
		case spec.Kind == contract.Proof && standing.Status == series.Upstream:
			role.As = contract.Guard
		case standing.Status == series.Carried:
			role.Skip = fmt.Sprintf("%s has no %s trailer that names it", standing.Reason, series.TrailerProofE2E)
		default:
			role.Skip = fmt.Sprintf("%s: %s: %s", spec.Fix, status.Words(standing.Status), standing.Reason)
		}
		roles = append(roles, role)
	}
	return roles
}

// Unsuited is the reason why a spec cannot run on any kubelet of a branch, or empty.
func Unsuited(spec contract.Spec, branch *series.Branch, filter Filter) string {
	numaNodes, cgroupV2 := sandbox.NUMANodes(), sandbox.CgroupV2()
	if filter.VM {
		numaNodes, cgroupV2 = vm.NUMANodes, branch.Needs.Cgroup != series.CgroupV1
	}
	switch reason := cmp.Or(spec.OutOfRange(series.Minor(branch.Name)), spec.Unmet(filter.VM, numaNodes)); {
	case reason != "":
		return reason
	case spec.From != 0 && spec.From < contract.CgroupV2Minor && cgroupV2:
		return fmt.Sprintf("it upgrades from 1.%d, which needs cgroup v1", spec.From)
	case spec.Bench && (filter.Focus == nil || filter.Focus.String() == ""):
		return "it only measures, for `make bench`"
	case spec.Slow && filter.SkipSlow:
		return "it is slow, and --skip-slow was given"
	}
	return ""
}
