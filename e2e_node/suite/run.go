package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
	"github.com/kubequilt/kubequilt/e2e_node/soak"
)

// The state of the one run that a process makes.
var (
	current *node.Node
	order   node.Order
	publish func(types.SpecReport)
)

var _ = ginkgo.BeforeEach(func() {
	report := ginkgo.CurrentSpecReport()
	spec, err := describe(report.FullText(), report.Labels())
	if err != nil {
		ginkgo.Fail(err.Error())
	}
	numaNodes := sandbox.NUMANodes()
	if order.VM != nil {
		numaNodes = vm.NUMANodes
	}
	if reason := cmp.Or(spec.OutOfRange(order.Minor), spec.Unmet(order.VM != nil, numaNodes)); reason != "" {
		ginkgo.Skip(reason)
	}
	if spec.OnMachine {
		startMachine()
	} else {
		current.Reset()
	}
})

var _ = ginkgo.ReportAfterEach(func(report types.SpecReport) {
	if publish != nil {
		publish(report)
	}
})

// failSpec ends the spec with an error when the node cannot do what the spec asks.
func failSpec(err error) {
	if errors.As(err, &node.TooFewCPUsError{}) {
		ginkgo.Skip(err.Error())
	}
	ginkgo.Fail(err.Error(), 2)
}

// runInside starts the node and runs the ordered specs, in the sandbox or the guest.
func runInside(readOrder func() (node.Order, error), stdout io.Writer) (err error) {
	if order, err = readOrder(); err != nil {
		return err
	}
	harnessLog, err := node.HarnessLog()
	if err != nil {
		return err
	}
	logTo(harnessLog)
	if order.Describe {
		if err := describeNode(order, stdout); err != nil {
			return err
		}
	}
	if order.Soak != nil {
		return soak.Run(order, stdout)
	}

	if current, err = node.Start(order, failSpec); err != nil {
		logs, logErr := current.KeepLogs("node start")
		return errors.Join(fmt.Errorf("the node did not start: %w\nits logs are in %s", err, logs), logErr)
	}
	return runSpecs(stdout, func(report types.SpecReport) contract.Result {
		return withLogs(toResult(report), report, current.KeepLogs)
	})
}

// logTo keeps stdout for results alone, whatever Ginkgo or a spec prints.
func logTo(file *os.File) {
	os.Stdout, formatter.ColorableStdOut = file, file
	ginkgo.GinkgoWriter.TeeTo(file)
	log.SetOutput(file)
}

// runSpecs runs the ordered specs, and prints what finish makes of each.
func runSpecs(stdout io.Writer, finish func(types.SpecReport) contract.Result) (err error) {
	pending := slices.Clone(order.Specs)
	publish = func(report types.SpecReport) {
		if !slices.Contains(pending, report.FullText()) {
			return
		}
		pending = slices.DeleteFunc(pending, func(name string) bool { return name == report.FullText() })
		err = errors.Join(err, json.NewEncoder(stdout).Encode(finish(report)))
	}
	suiteConfig, reporterConfig := ginkgo.GinkgoConfiguration()
	suiteConfig.RandomSeed = 1
	suiteConfig.Timeout = 7 * 24 * time.Hour // each wait has a deadline of its own
	for _, name := range order.Specs {
		suiteConfig.FocusStrings = append(suiteConfig.FocusStrings, "^"+regexp.QuoteMeta(suiteName+" "+name)+"$")
	}
	reporterConfig.NoColor, reporterConfig.SilenceSkips = true, true
	gomega.RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(indifferent{}, suiteName, suiteConfig, reporterConfig)
	if len(pending) > 0 {
		err = errors.Join(err, fmt.Errorf("no result for %q", pending))
	}
	return err
}

// indifferent ignores Ginkgo's verdict on the suite: a red spec is a result like any other.
type indifferent struct{}

func (indifferent) Fail() {}

func withLogs(result contract.Result, report types.SpecReport, keepLogs func(title string) (string, error)) contract.Result {
	if !report.Failed() {
		return result
	}
	for _, event := range report.SpecEvents.WithType(types.SpecEventByStart) {
		log.Printf("step at %s: %s", event.TimelineLocation.Time.Format("15:04:05.000"), event.Message)
	}
	log.Printf("%s: %s\n%s", result.Outcome, result.Message, report.Failure.Location.FullStackTrace)
	var err error
	if result.Logs, err = keepLogs(result.Name); err != nil {
		fmt.Fprintf(os.Stderr, "warning: keeping the logs of %q: %v\n", result.Name, err)
	}
	return result
}

func toResult(report types.SpecReport) contract.Result {
	result := contract.Result{Name: report.FullText(), Seconds: report.RunTime.Seconds(), Message: report.Failure.Message}
	_, symptom, marked := strings.Cut(result.Message, contract.SymptomMarker)
	switch {
	case report.State == types.SpecStatePassed:
		result.Outcome = contract.Green
	case report.State.Is(types.SpecStateSkipped | types.SpecStatePending):
		result.Outcome = contract.Skipped
		if result.Message == "" {
			result.Message = "the spec is " + report.State.String()
		}
	case report.State == types.SpecStateFailed && marked:
		result.Outcome = contract.Red
		// Gomega puts its own account of the values on the lines that follow.
		result.Message, _, _ = strings.Cut(strings.TrimSpace(symptom), "\n")
	default:
		result.Outcome = contract.Error
		result.Message = strings.Join(strings.Fields(result.Message+" "+report.Failure.ForwardedPanic), " ")
	}
	for _, entry := range report.ReportEntries {
		if value, ok := entry.GetRawValue().(figure); ok {
			if result.Figures == nil {
				result.Figures = map[string]float64{}
			}
			result.Figures[entry.Name] = float64(value)
		}
	}
	return result
}
