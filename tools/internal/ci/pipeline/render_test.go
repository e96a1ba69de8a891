package pipeline

import (
	"path"
	"regexp"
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
	step := regexp.MustCompile(`(?m)(?:run:|-) (ci/\w+)`)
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
