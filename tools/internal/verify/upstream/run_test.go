package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

// standIn takes the guest's place. Its spec "reboot" passes only on stock or with the fix turned off.
type standIn struct {
	ran       []string
	stopAfter int // batches, unless zero
}

func (s *standIn) run(_ context.Context, b *batch, _ string, _ func()) (map[string]report.UpstreamRun, error) {
	if s.stopAfter--; s.stopAfter == -1 && len(s.ran) > 0 {
		return nil, context.Canceled
	}
	runs := map[string]report.UpstreamRun{}
	for _, spec := range b.specs {
		s.ran = append(s.ran, spec.Name+" on "+string(b.attempt))
		runs[spec.Name] = report.UpstreamRun{Outcome: report.SpecPassed}
		if spec.Name == "reboot" && b.attempt != report.OnStock && !slices.Equal(b.flags, []string{"--wait=0"}) {
			runs[spec.Name] = report.UpstreamRun{Outcome: report.SpecFailed, Message: "the pod <waits>"}
		}
	}
	return runs, nil
}

func TestAStoppedRunIsResumedAndFollowsTheTrailers(t *testing.T) {
	out, names := t.TempDir(), []string{}
	for i := range batchSize {
		names = append(names, fmt.Sprint("plain ", i))
	}
	names = append(names, "reboot")
	run := func(guest *standIn, inputs, trailers string) (*report.Upstream, error) {
		entry := series.NewEntry("wait", &patch.Patch{Header: patch.Header{Body: trailers}})
		return Request{
			Builder: &build.Builder{Log: progress.New(io.Discard)}, Out: out, Resume: true,
			Release: &repo.Release{Branch: &series.Branch{Name: "1.37", Entries: []*series.Entry{entry}}},
		}.runOn(t.Context(), guest.run, inputs, names)
	}
	const declared = "Changes-Upstream-Spec: boot\nDisable-Flag: --wait=0"

	if _, err := run(&standIn{stopAfter: 1}, "same", declared); !errors.Is(err, context.Canceled) {
		t.Fatalf("the stopped run returned %v", err)
	}
	if saved, err := report.LoadUpstream(out); err != nil || saved.Counts() != "8 passed, 1 error" {
		t.Fatalf("the stopped run left %+v, %v", saved, err)
	}

	for _, c := range []struct{ trailers, ran, counts string }{
		{declared, "reboot on patched, reboot on stock, reboot on disabled", "8 passed, 1 changed"},
		{"", "reboot on retry", "8 passed, 1 regressed"},
	} {
		var guest standIn
		result, err := run(&guest, "same", c.trailers)
		if err != nil {
			t.Fatal(err)
		}
		if ran := strings.Join(guest.ran, ", "); ran != c.ran || result.Counts() != c.counts {
			t.Errorf("it ran %q and has %q; want %q and %q", ran, result.Counts(), c.ran, c.counts)
		}
	}
	junit, err := os.ReadFile(filepath.Join(out, "upstream-junit.xml"))
	if err != nil || !strings.Contains(string(junit), `<failure message="regressed">the pod &lt;waits&gt;`) {
		t.Errorf("JUnit: %s, %v", junit, err)
	}

	if _, err := run(&standIn{}, "another kubelet", declared); fault.ExitCode(err) != fault.ExitBadInput {
		t.Errorf("resuming with another kubelet returned %v", err)
	}
	if saved, err := report.LoadUpstream(out); err != nil || len(saved.Specs) != len(names) {
		t.Errorf("the refusal left %+v, %v", saved, err)
	}
}
