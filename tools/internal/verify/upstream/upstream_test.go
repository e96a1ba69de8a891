package upstream

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

// Each case gives the outcomes in the order in which they are asked for.
func TestVerdicts(t *testing.T) {
	undeclared, declared := declaration{}, declaration{fixes: []string{"wait"}}
	withSwitch := declaration{fixes: []string{"wait"}, flags: []string{"--wait=0"}}
	for _, c := range []struct {
		declared declaration
		runs     string
		want     report.UpstreamVerdict
	}{
		{undeclared, "patched:passed", report.UpstreamPassed},
		{undeclared, "patched:skipped", report.UpstreamSkipped},
		{undeclared, "patched:failed retry:passed", report.UpstreamPassed},
		{undeclared, "patched:failed retry:failed stock:failed", report.FailsOnStockToo},
		{undeclared, "patched:failed retry:failed stock:passed", report.Regressed},
		{undeclared, "patched:failed retry:skipped stock:passed", report.Regressed},
		{undeclared, "patched:failed retry:failed stock:error", report.UpstreamError},
		{undeclared, "patched:error retry:error", report.UpstreamError},
		{declared, "patched:failed stock:passed", report.Changed},
		{withSwitch, "patched:error retry:failed stock:passed disabled:passed", report.Changed},
		{withSwitch, "patched:failed stock:passed disabled:failed disabled-retry:passed", report.Changed},
		{withSwitch, "patched:failed stock:passed disabled:failed disabled-retry:failed", report.Regressed},
		{withSwitch, "patched:failed stock:passed disabled:error disabled-retry:error", report.UpstreamError},
	} {
		spec := new(report.Upstream).Spec("a spec")
		for run := range strings.FieldsSeq(c.runs) {
			attempt, outcome, _ := strings.Cut(run, ":")
			if next, _ := judge(spec, c.declared); string(next) != attempt {
				t.Fatalf("%s: asked for %q in place of %q", c.runs, next, attempt)
			}
			if conclude(spec, c.declared); !spec.Verdict.Fails() {
				t.Errorf("%s: it is %s before its run on %s", c.runs, spec.Verdict, attempt)
			}
			spec.Runs[report.Attempt(attempt)] = report.UpstreamRun{Outcome: report.SpecOutcome(outcome)}
		}
		if conclude(spec, c.declared); spec.Verdict != c.want {
			t.Errorf("%s: %s, want %s", c.runs, spec.Verdict, c.want)
		}
	}
}

func TestAFailedVerdictNamesTheLogsOfTheRunBehindIt(t *testing.T) {
	spec := new(report.Upstream).Spec("a spec")
	for _, attempt := range attempts {
		spec.Runs[attempt] = report.UpstreamRun{Outcome: report.SpecFailed, Logs: string(attempt)}
	}
	spec.Runs[report.OnStock] = report.UpstreamRun{Outcome: report.SpecPassed}
	for want, declared := range map[report.Attempt]declaration{report.Retry: {}, report.DisabledRetry: {fixes: []string{"wait"}, flags: []string{"--wait=0"}}} {
		if conclude(spec, declared); spec.Verdict != report.Regressed || spec.Logs != string(want) {
			t.Errorf("%s with the logs of %q, want those of %q", spec.Verdict, spec.Logs, want)
		}
	}
}

func TestAMissingImageExcusesOnlyWhatFailsOnStock(t *testing.T) {
	lacks := report.UpstreamRun{Outcome: report.SpecFailed, MissingImage: "nginx"}
	for want, stock := range map[report.UpstreamVerdict]report.UpstreamRun{report.UpstreamSkipped: lacks, report.Regressed: {Outcome: report.SpecPassed}} {
		spec := &report.UpstreamSpec{Runs: map[report.Attempt]report.UpstreamRun{report.First: lacks, report.Retry: lacks, report.OnStock: stock}}
		if conclude(spec, declaration{}); spec.Verdict != want {
			t.Errorf("%s, want %s", spec.Verdict, want)
		}
	}
}

func TestRunsOf(t *testing.T) {
	it := func(name, state, message string) ginkgoNode {
		node := ginkgoNode{ContainerHierarchyTexts: []string{"[sig-node] ", ""}, LeafNodeType: "It", LeafNodeText: name, State: state}
		node.Failure.Message = message
		return node
	}
	nodes := []ginkgoNode{
		it("a", "passed", ""), it("b", "skipped", "no SR-IOV"), it("c", "skipped", ""),
		it("d", "failed", "no"), it("d", "passed", ""), it("e", "interrupted", ""), it("other", "passed", ""),
	}
	want := map[string]report.SpecOutcome{"a": "passed", "b": "skipped", "c": "error", "d": "failed", "e": "error", "absent": "error"}
	var result report.Upstream
	for name := range want {
		result.Spec("[sig-node] " + name)
	}
	runs := runsOf(nodes, result.Specs)
	for name, outcome := range want {
		if got := runs["[sig-node] "+name].Outcome; got != outcome || len(runs) != len(want) {
			t.Errorf("%s: %s, want %s, among %d runs", name, got, outcome, len(runs))
		}
	}
	broken := append(nodes, ginkgoNode{LeafNodeType: "SynchronizedBeforeSuite", State: "failed"})
	if got := runsOf(broken, result.Specs)["[sig-node] b"].Outcome; got != report.SpecError {
		t.Errorf("a spec of a suite that did not start is %s", got)
	}
}

func TestFocusFlagSelectsOneSpec(t *testing.T) {
	focus := regexp.MustCompile(strings.TrimPrefix(focusFlag("[sig-node] keeps (a, b)"), "--ginkgo.focus="))
	if !focus.MatchString("E2eNode Suite [sig-node]  keeps (a, b) ") || focus.MatchString("E2eNode Suite [sig-node] keeps (a, b) too") {
		t.Errorf("%s selects the wrong specs", focus)
	}
}

func TestShardsCoverEachSpecOnce(t *testing.T) {
	names := strings.Fields("a b c d e")
	var all []string
	for _, text := range []string{"1/3", "2/3", "3/3"} {
		var s Shard
		if err := s.Set(text); err != nil {
			t.Fatal(err)
		}
		all = append(all, s.of(names)...)
	}
	if slices.Sort(all); !slices.Equal(all, names) {
		t.Errorf("the shards have %q", all)
	}
	for _, text := range []string{"", "3", "0/3", "4/3", "1/0", "a/b", "1/2/3"} {
		if new(Shard).Set(text) == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestImageNamesOfAnUnknownFormAreRefused(t *testing.T) {
	_, err := findImageNames(fstest.MapFS{imageManifest: {Data: []byte("package image\n")}})
	if err == nil || !strings.Contains(err.Error(), imageManifest) {
		t.Errorf("got %v", err)
	}
}
