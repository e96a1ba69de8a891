// Package suite is what a spec is written with, and the program that runs specs.
package suite

import (
	"fmt"
	"strconv"
	"time"

	"github.com/onsi/ginkgo/v2"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node"
)

// The decorators are Ginkgo labels of the form "kubequilt.KEY=VALUE".
const labelPrefix = "kubequilt."

func label(key, value string) ginkgo.Labels { return ginkgo.Label(labelPrefix + key + "=" + value) }

// Proof marks a spec that is red without the fix and green with it.
func Proof(fix string) ginkgo.Labels { return label(string(contract.Proof), fix) }

// Feature marks a spec that runs only on a kubelet with the fix.
func Feature(fix string) ginkgo.Labels { return label(string(contract.Feature), fix) }

// Known marks the spec of a defect that has no fix: it is red on stock and on patched.
func Known(name string) ginkgo.Labels { return label(string(contract.Known), name) }

// Since marks a spec that needs the kubelet of this minor, such as 20, or a newer one.
func Since(minor int) ginkgo.Labels { return label("since", strconv.Itoa(minor)) }

// Until marks a spec that needs the kubelet of this minor or an older one.
func Until(minor int) ginkgo.Labels { return label("until", strconv.Itoa(minor)) }

// UpgradeFrom marks a spec that also starts the stock kubelet of this minor, with Node.InstallStockOf.
func UpgradeFrom(minor int) ginkgo.Labels { return label("stock", strconv.Itoa(minor)) }

// NUMANodes marks a spec that needs a node with at least this many.
func NUMANodes(count int) ginkgo.Labels { return label("numa", strconv.Itoa(count)) }

var (
	// OnMachine marks a spec that drives a guest from outside, through Machine in place of Node.
	OnMachine = label("machine", "")
	// WithPackage marks an OnMachine spec that installs the branch's deb.
	WithPackage = label("package", "")
	// WithStock marks a spec that also starts the branch's stock kubelet, with Node.InstallStock.
	WithStock = label("stock", "")
	// Guard marks a spec that is green on every kubelet.
	Guard = label(string(contract.Guard), "")
	// Slow marks a spec that takes over a minute.
	Slow = label("slow", "")
	// Bench marks a spec that only measures, and so runs only when a focus picks it.
	Bench = label("bench", "")
)

// Symptom turns the spec red if err is not nil. The error says in one line what
// was seen. Every other kind of failure is an error of the spec, not a finding.
func Symptom(err error) {
	if err != nil {
		ginkgo.Fail(contract.SymptomMarker+" "+err.Error(), 1)
	}
}

// SymptomIf turns the spec red if seen is true.
func SymptomIf(seen bool, format string, args ...any) {
	ginkgo.GinkgoHelper()
	if seen {
		ginkgo.Fail(contract.SymptomMarker + " " + fmt.Sprintf(format, args...))
	}
}

// Watch calls look repeatedly for a while, to catch symptoms that appear late.
// A long watch looks less often.
func Watch(duration time.Duration, look func()) {
	period := max(node.PollPeriod, duration/100)
	for end := time.Now().Add(duration); time.Now().Before(end); time.Sleep(period) {
		look()
	}
	look()
}

type figure float64

// Figure records a measurement in the spec's result.
func Figure(name string, value float64) {
	ginkgo.AddReportEntry(name, figure(value), ginkgo.ReportEntryVisibilityNever)
}

// Node returns the node. Each spec finds it reset, with no kubelet yet.
func Node() *node.Node { return current }
