package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

const ginkgoReportFile = "ginkgo.json"

// ginkgoNode is a spec, or a step of the suite, in the JSON report of every Ginkgo 2.
type ginkgoNode struct {
	ContainerHierarchyTexts    []string
	LeafNodeType, LeafNodeText string
	State                      string
	RunTime                    time.Duration
	Failure                    struct{ Message string }
	CapturedGinkgoWriterOutput string
}

func (n ginkgoNode) name() string {
	return oneLine(strings.Join(n.ContainerHierarchyTexts, " ") + " " + n.LeafNodeText)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func readGinkgoReport(dir string) ([]ginkgoNode, error) {
	data, err := os.ReadFile(filepath.Join(dir, ginkgoReportFile))
	if err != nil {
		return nil, err
	}
	var suites []struct{ SpecReports []ginkgoNode }
	if err := json.Unmarshal(data, &suites); err != nil || len(suites) != 1 {
		return nil, fmt.Errorf("%s in %s is not the report of one suite", ginkgoReportFile, dir)
	}
	return suites[0].SpecReports, nil
}

// listSpecs returns the sorted names of all specs. A dry run starts nothing.
func listSpecs(ctx context.Context, binary string) ([]string, error) {
	dir, err := os.MkdirTemp("", "kubequilt-upstream-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	cmd := proc.Cmd{Dir: dir, Args: []string{binary, "--ginkgo.dry-run", "--ginkgo.focus=.", "--ginkgo.json-report=" + filepath.Join(dir, ginkgoReportFile)}}
	if os.Geteuid() == 0 && sandbox.CheckNamespaces() == nil { // root's copy gets no network even so
		cmd.Attributes = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	}
	if _, err := cmd.Run(ctx); err != nil {
		return nil, err
	}
	nodes, err := readGinkgoReport(dir)
	var names []string
	for _, node := range nodes {
		if node.LeafNodeType == "It" {
			names = append(names, node.name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// focusFlag selects the spec with this name, whatever spaces its parts have.
func focusFlag(name string) string {
	return `--ginkgo.focus=^E2eNode Suite\s+` + strings.ReplaceAll(regexp.QuoteMeta(name), " ", `\s+`) + `\s*$`
}

var failedPull = regexp.MustCompile(`Failed to pull image \\?"([^"\\]+)`)

// runsOf returns a run for each of the specs.
func runsOf(nodes []ginkgoNode, specs []*report.UpstreamSpec) map[string]report.UpstreamRun {
	unreached := "the suite did not reach it"
	for _, node := range nodes {
		if strings.HasSuffix(node.LeafNodeType, "BeforeSuite") && node.State != "passed" {
			return allErrors(specs, "the suite did not start: "+oneLine(node.Failure.Message))
		}
	}
	runs := allErrors(specs, unreached)
	for _, node := range nodes {
		earlier, wanted := runs[node.name()]
		if !wanted || node.LeafNodeType != "It" || earlier.Outcome == report.SpecFailed { // specs may share a name
			continue
		}
		run := report.UpstreamRun{Seconds: node.RunTime.Seconds(), Message: fmt.Sprintf("%.500s", oneLine(node.Failure.Message))}
		switch {
		case node.State == "passed":
			run.Outcome = report.SpecPassed
		case node.State == "pending":
			run.Outcome, run.Message = report.SpecSkipped, "upstream has marked it pending"
		case node.State == "skipped" && run.Message != "" && !strings.Contains(run.Message, "in an ordered container failed"):
			run.Outcome = report.SpecSkipped
		case node.State == "failed", node.State == "panicked", node.State == "timedout":
			run.Outcome = report.SpecFailed
			if match := failedPull.FindStringSubmatch(node.CapturedGinkgoWriterOutput); match != nil {
				run.MissingImage = match[1]
			}
		default:
			run.Outcome, run.Message = report.SpecError, cmp.Or(run.Message, unreached)
		}
		runs[node.name()] = run
	}
	return runs
}

func allErrors(specs []*report.UpstreamSpec, message string) map[string]report.UpstreamRun {
	runs := map[string]report.UpstreamRun{}
	for _, spec := range specs {
		runs[spec.Name] = report.UpstreamRun{Outcome: report.SpecError, Message: fmt.Sprintf("%.500s", message)}
	}
	return runs
}
