package series

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

// The trailers that kubequilt reads.
const (
	TrailerStatus    = "Upstream-Status"
	TrailerIssue     = "Upstream-Issue"
	TrailerRequires  = "Requires"
	TrailerProofUnit = "Proof-Unit"
	TrailerProofE2E  = "Proof-E2E"

	TrailerChangesSpec = "Changes-Upstream-Spec"
	TrailerDisableFlag = "Disable-Flag"
)

// ProofSuffix ends the name of a file that holds unit proofs.
const ProofSuffix = "_proof_test.go"

var (
	upstreamStatus = regexp.MustCompile(`^(Backport|Submitted|Pending|Inappropriate|Denied|Inactive-Upstream)\b`)
	link           = regexp.MustCompile(`^https?://\S+$`)
	kubeletFlag    = regexp.MustCompile(`^--[a-z][a-z0-9-]*(=\S*)?$`)
	unitProof      = regexp.MustCompile(`^\./([\w./-]+)\s+(Test\w*)$`)
)

// UnitProof is a Go test that a Proof-Unit trailer names.
type UnitProof struct {
	Dir  string // of its package, such as pkg/kubelet
	Test string
}

func (u UnitProof) String() string { return "./" + u.Dir + " " + u.Test }

// Requires lists the fixes that must come before this one.
func (e *Entry) Requires() []string { return e.words(TrailerRequires) }

// NodeProofs lists the labels of the node specs that prove the fix.
func (e *Entry) NodeProofs() []string { return e.words(TrailerProofE2E) }

// ChangesUpstreamSpec reports whether the patch declares that it changes the
// result of the upstream spec with this name.
func (e *Entry) ChangesUpstreamSpec(name string) bool {
	return slices.ContainsFunc(e.Patch.Values(TrailerChangesSpec), func(text string) bool {
		return text != "" && strings.Contains(name, text)
	})
}

// DisableFlags lists the kubelet flags that together turn the fix off.
func (e *Entry) DisableFlags() []string { return e.Patch.Values(TrailerDisableFlag) }

func (e *Entry) words(key string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(e.Patch.Values(key), " "), ",", " "))
}

// UnitProofs lists the well-formed Proof-Unit trailers.
func (e *Entry) UnitProofs() []UnitProof {
	var proofs []UnitProof
	for _, value := range e.Patch.Values(TrailerProofUnit) {
		if proof, ok := parseUnitProof(value); ok {
			proofs = append(proofs, proof)
		}
	}
	return proofs
}

func parseUnitProof(value string) (UnitProof, bool) {
	m := unitProof.FindStringSubmatch(value)
	if m == nil {
		return UnitProof{}, false
	}
	proof := UnitProof{Dir: strings.TrimSuffix(m[1], "/"), Test: m[2]}
	return proof, patch.CheckPath(proof.Dir) == nil
}

// HasProof reports whether the patch names any proof.
func (e *Entry) HasProof() bool { return len(e.UnitProofs())+len(e.NodeProofs()) > 0 }

// ProofFiles lists the proof files that the patch adds to a package.
func (e *Entry) ProofFiles(dir string) []string {
	var names []string
	for _, f := range e.Patch.Files {
		if f.IsNew && strings.HasSuffix(f.NewName, ProofSuffix) && path.Dir(f.NewName) == dir {
			names = append(names, f.NewName)
		}
	}
	return names
}

// TrailerProblems lists what is wrong with the trailers of one of the branch's patches.
func (b *Branch) TrailerProblems(e *Entry) []string {
	var problems []string
	for _, t := range e.Patch.Trailers() {
		if want := wantedValue(t); want != "" {
			problems = append(problems, fmt.Sprintf("%s: %s: want %s", t.Key, t.Value, want))
		}
	}
	for _, fix := range e.Requires() {
		switch required := b.Entry(fix); {
		case required == nil && b.Omitted[fix].Status != Upstream:
			problems = append(problems, fmt.Sprintf("requires %s, which is neither in the series nor upstream in branch.yaml", fix))
		case slices.Index(b.Entries, required) >= slices.Index(b.Entries, e):
			problems = append(problems, fmt.Sprintf("requires %s, which must come before it in the series", fix))
		}
	}
	return problems
}

// wantedValue describes what a malformed trailer should be, and is empty for a valid one.
func wantedValue(t patch.Trailer) string {
	is := func(key string) bool { return strings.EqualFold(t.Key, key) }
	_, isUnitProof := parseUnitProof(t.Value)
	switch {
	case is(TrailerStatus) && !upstreamStatus.MatchString(t.Value):
		return "Backport, Submitted, Pending or Inappropriate, then a link"
	case is(TrailerIssue) && !link.MatchString(t.Value):
		return "one link"
	case is(TrailerProofUnit) && !isUnitProof:
		return "./PACKAGE TestName"
	case (is(TrailerRequires) || is(TrailerProofE2E)) && t.Value == "":
		return "a name"
	case is(TrailerChangesSpec) && t.Value == "":
		return "part of the name of an upstream spec"
	case is(TrailerDisableFlag) && !kubeletFlag.MatchString(t.Value):
		return "one kubelet flag, such as --name=0"
	case strings.HasPrefix(strings.ToLower(t.Key), "proof-") && !is(TrailerProofUnit) && !is(TrailerProofE2E):
		return TrailerProofUnit + " or " + TrailerProofE2E + " as the key"
	}
	return ""
}
