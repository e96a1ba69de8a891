package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// logMessage finds the start of a string that a patch adds to the binary.
var logMessage = regexp.MustCompile(`\.(Info|InfoS)\("[^"]+`)

func (b *bench) build() error {
	name, err := b.newestBranch()
	if err != nil {
		return err
	}
	branch, err := series.Find(b.repo, nil).Branch(name)
	if err != nil {
		return err
	}
	patchFile, goFile, message, err := findMessage(branch)
	if err != nil {
		return err
	}
	tree := filepath.Join(b.scratch, "tree")
	if _, err := b.kubequilt("apply", name, "--out", tree); err != nil {
		return err
	}
	ours := func() (sample, error) { return b.kubequilt("build", name) }
	peer := func() (sample, error) {
		cgo := map[bool]string{true: "CGO_ENABLED=1", false: "CGO_ENABLED=0"}[branch.Build.Cgo]
		return measure(tree, "env", cgo, "go", "build", "-trimpath", "-ldflags=-s -w", "-tags="+strings.Join(branch.Build.Tags, ","), "./cmd/kubelet")
	}
	if _, _, err := compare(1, ours, peer); err != nil { // fills the caches
		return err
	}

	unchanged, peerUnchanged, err := compare(5, ours, peer)
	if err != nil {
		return err
	}
	ratio := peerUnchanged.seconds / unchanged.seconds
	b.row("build "+name+", nothing changed", unchanged.String(), peerUnchanged.String()+" go build", fmt.Sprintf("%.1f times faster", ratio), "5 or more", b.judge(ratio >= 5))

	changed, peerChanged, err := compare(3, afterChange(filepath.Join(b.repo, patchFile), message, ours), afterChange(filepath.Join(tree, goFile), message, peer))
	if err != nil {
		return err
	}
	ratio = changed.seconds / peerChanged.seconds
	b.row("build "+name+", one line changed", changed.String(), peerChanged.String()+" go build", fmt.Sprintf("%.2f times as long", ratio), "1.15 or less", b.judge(ratio <= 1.15))
	return nil
}

// findMessage picks a log message in a new file of the series, whose change recompiles the kubelet.
func findMessage(branch *series.Branch) (patchFile, goFile, message string, err error) {
	for _, e := range branch.Entries {
		for _, f := range e.Patch.Files {
			if found := logMessage.FindString(f.String()); f.IsNew && found != "" && !strings.HasSuffix(f.NewName, "_test.go") {
				return e.File(), f.NewName, found, nil
			}
		}
	}
	return "", "", "", errors.New("no patch adds a file with a log message to change")
}

// afterChange gives the message a new ending each time, so that neither side finds the other's work in Go's cache.
func afterChange(file, message string, build func() (sample, error)) func() (sample, error) {
	return func() (sample, error) {
		data, err := os.ReadFile(file)
		if err != nil {
			return sample{}, err
		}
		data = bytes.Replace(data, []byte(message), fmt.Appendf(nil, "%s %d", message, time.Now().UnixNano()), 1)
		if err := os.WriteFile(file, data, 0o644); err != nil {
			return sample{}, err
		}
		return build()
	}
}
