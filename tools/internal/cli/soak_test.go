package cli

import (
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

func TestSoakErrorIsNoVerdict(t *testing.T) {
	report := node.SoakReport{SoakResult: contract.SoakResult{Outcome: contract.Error, Message: "etcd ended"}}
	var out text
	describeSoak(&out, report)
	if report.Failure() == nil || strings.Contains(out.String(), "invariant") || !strings.Contains(out.String(), "etcd ended") {
		t.Errorf("an error reads %v:\n%s", report.Failure(), out.String())
	}
}
