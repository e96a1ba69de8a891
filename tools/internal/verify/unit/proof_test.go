package unit

import (
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
)

func TestJudge(t *testing.T) {
	one := func(action, output string, failed bool) testRun {
		return testRun{output, failed, []*testResult{{name: "TestX", action: action, output: output}}}
	}
	for _, c := range []struct {
		name    string
		run     testRun
		want    contract.Outcome
		message string
	}{
		{"passes", one("pass", "SYMPTOM: only logged", false), contract.Green, ""},
		{"names its symptom", one("fail", "x_test.go:1: SYMPTOM: lost\nmore", true), contract.Red, "lost"},
		{"quotes a recovered panic", one("fail", "SYMPTOM: panic: nil map", true), contract.Red, "panic: nil map"},
		{"fails otherwise", one("fail", "no socket", true), contract.Error, "failed without"},
		{"panics after the symptom", one("fail", "SYMPTOM: lost\npanic: boom", true), contract.Error, "panic: boom"},
		{"exits after the symptom", one("", "SYMPTOM: lost", true), contract.Error, "failed"},
		{"passes in a binary that fails", one("pass", "", true), contract.Error, "failed"},
		{"skips", one("skip", "", false), contract.Error, "the test skipped"},
		{"is missing", testRun{}, contract.Error, "the package has no such test"},
		{"never starts", testRun{output: "bad flag", failed: true}, contract.Error, "the test binary failed"},
	} {
		if got := judge(c.run); got.Outcome != c.want || !strings.HasPrefix(got.Message, c.message) {
			t.Errorf("a test that %s: %+v, want %s, %q", c.name, got, c.want, c.message)
		}
	}
}
