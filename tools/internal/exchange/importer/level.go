package importer

import (
	"fmt"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

// topDirectories are where Kubernetes keeps what patches change.
var topDirectories = []string{"pkg", "cmd", "plugin", "test", "hack", "build", "cluster", "api", "staging", "vendor"}

// wrongLevel returns advice if the patch's first old file exists at another -pN, and "" otherwise.
func wrongLevel(t *patch.Tree, p *patch.Patch) string {
	has := func(name string) bool {
		f, err := t.Read(name)
		return err == nil && f != nil
	}
	const advice = "\nThe tree has %s, so the patch needs a %s -pN: give it with -p, or on the patch's line of the series or spec"
	for _, f := range p.Files {
		if f.OldName == "" {
			continue
		}
		if has(f.OldName) {
			return ""
		}
		for _, dir := range topDirectories {
			if name := dir + "/" + f.OldName; has(name) {
				return fmt.Sprintf(advice, name, "lower")
			}
		}
		// A bare name such as OWNERS would be found by chance.
		for _, name, _ := strings.Cut(f.OldName, "/"); strings.Contains(name, "/"); _, name, _ = strings.Cut(name, "/") {
			if has(name) {
				return fmt.Sprintf(advice, name, "higher")
			}
		}
		break
	}
	return ""
}
