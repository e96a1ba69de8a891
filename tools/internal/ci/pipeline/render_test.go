package pipeline

import (
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

func TestPipelinesParseAndCallOnlyGeneratedScripts(t *testing.T) {
	branches := []*series.Branch{
		{Name: "1.2", Config: series.Config{Needs: series.Needs{Cgroup: series.CgroupV1, CRI: series.CRIv1alpha2}}},
		{Name: "1.20", Config: series.Config{Needs: series.Needs{CRI: series.CRIv1alpha2}}},
		{Name: "1.21", Config: series.Config{Needs: series.Needs{CRI: series.CRIv1alpha2}}},
		{Name: "1.30"},
	}
	files, err := render(branches, Services)
	if err != nil {
		t.Fatal(err)
	}
	step := regexp.MustCompile(`(?m)(?:run:|-) (ci/[\w-]+)`)
	for name, data := range files {
		if path.Ext(name) != ".yml" {
			continue
		}
		var parsed map[string]any // which refuses a key that comes twice
		if err := yaml.Unmarshal(data, &parsed); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for _, match := range step.FindAllStringSubmatch(string(data), -1) {
			if files[match[1]] == nil {
				t.Errorf("%s calls %s, which is not generated", name, match[1])
			}
		}
		for _, b := range branches {
			if !strings.Contains(string(data), "ci/host "+b.Name+"\n") {
				t.Errorf("%s has no job for %s", name, b.Name)
			}
		}
	}
}

func TestRequiredJobFailsUnlessAllIsWell(t *testing.T) {
	files, err := render([]*series.Branch{{Name: "1.30"}, {Name: "1.31"}}, Services)
	if err != nil {
		t.Fatal(err)
	}
	var workflow struct {
		Jobs map[string]struct {
			If    string
			Needs any
			Steps []struct{ Run string }
		}
	}
	if err := yaml.Unmarshal(files[".github/workflows/kubequilt.yml"], &workflow); err != nil {
		t.Fatal(err)
	}
	required := workflow.Jobs["required"]
	if required.If != "always()" {
		t.Fatalf("it runs only if %q, and a skipped job passes", required.If)
	}
	needs, _ := required.Needs.([]any)
	for name := range workflow.Jobs {
		if name != "required" && !slices.Contains(needs, any(name)) {
			t.Errorf("it does not wait for %s", name)
		}
	}
	for results, passes := range map[string]bool{
		"success success skipped success":   true,
		"success skipped skipped skipped":   true,
		"failure skipped skipped skipped":   false,
		"skipped skipped skipped skipped":   false,
		"success failure success success":   false,
		"success success cancelled skipped": false,
	} {
		step := exec.CommandContext(t.Context(), "sh", "-ec", required.Steps[0].Run)
		step.Env = []string{"PLAN=" + strings.Fields(results)[0], "RESULTS=" + results}
		if err := step.Run(); (err == nil) != passes {
			t.Errorf("after %s, the job's error is %v", results, err)
		}
	}
}
