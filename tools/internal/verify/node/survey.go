package node

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Survey is how the specs ended on one kubelet.
type Survey struct {
	Branch  string         `json:"branch"`
	Kubelet string         `json:"kubelet"`
	Node    *contract.Node `json:"node,omitempty"`
	Specs   []SpecResult   `json:"specs"`
	Defects []Defect       `json:"defects"`
}

// SpecResult is a result with what its spec is for.
type SpecResult struct {
	contract.Result
	Kind contract.Kind `json:"kind"`
	Fix  string        `json:"fix,omitempty"`
}

// Defect says whether a kubelet has what a fix cures.
type Defect struct {
	Fix     string `json:"fix"`
	Finding string `json:"finding"` // present, absent or unknown
	Symptom string `json:"symptom,omitempty"`
	// Open says that the defect has no fix.
	Open bool `json:"open,omitempty"`
	// Reason says why the finding is unknown.
	Reason string `json:"reason,omitempty"`
}

// Survey runs the specs that suit one kubelet.
func (s *Suite) Survey(ctx context.Context, target Target, filter Filter) (Survey, error) {
	branch, origin, logDir := target.Branch, target.Origin(), filepath.Join(target.Out, "e2e-logs")
	kubelet, err := s.kubelet(ctx, target)
	if err != nil {
		return Survey{}, err
	}
	if err := os.RemoveAll(filepath.Join(logDir, string(origin))); err != nil {
		return Survey{}, err
	}
	survey := Survey{Branch: branch.Name, Kubelet: kubelet, Defects: []Defect{}}
	specs, err := s.Specs(ctx)
	if err != nil {
		return survey, err
	}
	roles := Roles(specs, branch, filter)
	batch := &Batch{Label: string(origin), Kubelet: kubelet}
	for i := range roles {
		role := &roles[i]
		switch {
		case origin != Patched && role.Kind == contract.Feature:
			role.Skip = "a feature spec runs on the patched kubelet only"
		case origin == Foreign && role.WithStock && role.From == 0:
			role.Skip = "it switches to and from the branch's stock kubelet, and the given kubelet may be built from another source"
		case origin == Foreign: // the series says nothing about what another vendor's kubelet has
			role.Skip = Unsuited(role.Spec, branch, filter)
		}
		if role.Skip == "" {
			batch.Specs = append(batch.Specs, role.Spec)
		}
	}
	if len(batch.Specs) == 0 {
		return survey, fault.BadInput("no node spec is left to run on %s; `kubequilt e2e %s --list` shows them", branch.Name, branch.Name)
	}
	if err := s.Run(ctx, branch, logDir, batch); err != nil {
		return survey, err
	}
	survey.Node = batch.Node
	for _, role := range roles {
		result, ran := batch.Results[role.Name]
		if !ran {
			result = contract.Result{Name: role.Name, Outcome: contract.Skipped, Message: role.Skip}
		}
		survey.Specs = append(survey.Specs, SpecResult{result, role.Kind, role.Fix})
		if ran && (role.Kind == contract.Proof || role.Kind == contract.Known) {
			survey.note(role.Fix, result)
		}
		if ran && role.Kind == contract.Known {
			survey.Defects[slices.IndexFunc(survey.Defects, func(d Defect) bool { return d.Fix == role.Fix })].Open = true
		}
	}
	if filter.Focus == nil || filter.Focus.String() == "" {
		survey.noteUntested(branch)
	}
	slices.SortFunc(survey.Defects, func(a, b Defect) int { return strings.Compare(a.Fix, b.Fix) })
	return survey, nil
}

func (s *Survey) note(fix string, result contract.Result) {
	i := slices.IndexFunc(s.Defects, func(d Defect) bool { return d.Fix == fix })
	if i < 0 {
		i, s.Defects = len(s.Defects), append(s.Defects, Defect{Fix: fix, Finding: "absent"})
	}
	switch d := &s.Defects[i]; {
	case d.Finding == "present", result.Outcome == contract.Green:
	case result.Outcome == contract.Red:
		d.Finding, d.Symptom, d.Reason = "present", result.Message, ""
	default:
		d.Finding, d.Reason = "unknown", "its spec did not run to the end"
	}
}

// noteUntested lists the branch's defects that no spec has looked for. If they were missing from the table, a
// reader would think that the kubelet does not have them.
func (s *Survey) noteUntested(branch *series.Branch) {
	for _, e := range branch.Entries {
		if !e.HasProof() || slices.ContainsFunc(s.Defects, func(d Defect) bool { return d.Fix == e.Fix }) {
			continue
		}
		reason := "its specs were skipped"
		if len(e.NodeProofs()) == 0 {
			reason = "it has only a unit proof, which needs the source"
		}
		s.Defects = append(s.Defects, Defect{Fix: e.Fix, Finding: "unknown", Reason: reason})
	}
}

// Failed is the number of specs that are red or in error. A known defect is expected to be red.
func (s Survey) Failed() int {
	n := s.Count(contract.Error)
	for _, spec := range s.Specs {
		if spec.Outcome == contract.Red && spec.Kind != contract.Known {
			n++
		}
	}
	return n
}

// Count is the number of specs with this outcome.
func (s Survey) Count(outcome contract.Outcome) int {
	n := 0
	for _, spec := range s.Specs {
		if spec.Outcome == outcome {
			n++
		}
	}
	return n
}
