package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// MaxSize is the largest report.json that is read.
const MaxSize = 16 << 20

// Result is a report, and the directory that has its logs.
type Result struct {
	*Report
	Dir string
	// VersionNow is the version that the series gives today. A report with no
	// digest of its series is current only if it names that version.
	VersionNow string
}

// Find lists the reports at a path: the file, the directory's report.json, or
// those of its subdirectories.
func Find(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fault.BadInput("%w; `kubequilt verify BRANCH` writes a result", err)
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fault.BadInput("%w", err)
	}
	var files []string
	for _, entry := range entries {
		if entry.Name() == "report.json" {
			return []string{filepath.Join(path, entry.Name())}, nil
		}
		file := filepath.Join(path, entry.Name(), "report.json")
		if _, err := os.Stat(file); err == nil || errors.Is(err, os.ErrPermission) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, fault.BadInput("no report.json in %s or its subdirectories; `kubequilt verify BRANCH` writes one", path)
	}
	return files, nil
}

// Load reads a report.json.
func Load(file string) (*Result, error) {
	r, err := load(file)
	if err != nil {
		return nil, fault.BadInput("%s is not a report of `kubequilt verify`: %w", file, err)
	}
	return &Result{Report: r, Dir: filepath.Dir(file)}, nil
}

func load(file string) (*Report, error) {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	data, err := textfile.Read(os.DirFS(filepath.Dir(file)), filepath.Base(file), MaxSize)
	if err != nil {
		return nil, err
	}
	var r Report
	if err := json.Unmarshal([]byte(textfile.Decode(data)), &r); err != nil {
		return nil, err
	}
	if series.Minor(r.Branch) < 0 {
		return nil, fmt.Errorf("its branch is %q", r.Branch)
	}
	if !slices.Contains(severity, r.Verdict) {
		return nil, fmt.Errorf("its verdict is %q", r.Verdict)
	}
	if slices.ContainsFunc(r.Tests(), func(t *Test) bool { return t == nil || !slices.Contains(severity, t.Verdict) }) {
		return nil, errors.New("a test has no known verdict")
	}
	if r.Verdict != Error || len(r.Tests()) > 0 {
		r.Error = "" // the run came to its end, and this is the failure that --json adds to its output
	}
	return &r, nil
}
