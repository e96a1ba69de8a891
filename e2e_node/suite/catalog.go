package suite

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
)

const suiteName = "node"

// catalog describes every spec of the program, by name.
func catalog() ([]contract.Spec, error) {
	specs := []contract.Spec{}
	seen := map[string]bool{}
	for _, report := range ginkgo.PreviewSpecs(suiteName).SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		spec, err := describe(report.FullText(), report.Labels())
		if err == nil && seen[spec.Name] {
			err = errors.New("another spec has that name")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: spec %q: %w", report.LeafNodeLocation, spec.Name, err)
		}
		seen[spec.Name] = true
		specs = append(specs, spec)
	}
	slices.SortFunc(specs, func(a, b contract.Spec) int { return strings.Compare(a.Name, b.Name) })
	return specs, nil
}

// describe reads a spec's decorators from its labels.
func describe(name string, labels []string) (contract.Spec, error) {
	spec := contract.Spec{Name: name}
	kinds := 0
	for _, text := range labels {
		decorator, ours := strings.CutPrefix(text, labelPrefix)
		if !ours {
			spec.Labels = append(spec.Labels, text)
			continue
		}
		key, value, _ := strings.Cut(decorator, "=")
		number, _ := strconv.Atoi(value) // a decorator wrote it
		switch key {
		case "slow":
			spec.Slow = true
		case "machine":
			spec.OnMachine = true
		case "package":
			spec.WithPackage = true
		case "numa":
			spec.NUMANodes = max(spec.NUMANodes, number)
		case "bench":
			spec.Bench = true
		case "stock":
			spec.WithStock, spec.From = true, number
		case "since":
			spec.Since = max(spec.Since, number)
		case "until":
			if spec.Until == 0 || number < spec.Until {
				spec.Until = number
			}
		case string(contract.Proof), string(contract.Feature), string(contract.Guard), string(contract.Known):
			kinds++
			spec.Kind, spec.Fix = contract.Kind(key), value
		default:
			return spec, fmt.Errorf("label %q: the prefix %q is the suite's own", text, labelPrefix)
		}
	}
	switch {
	case kinds != 1:
		return spec, errors.New("give it exactly one of suite.Proof, suite.Guard, suite.Feature and suite.Known")
	case spec.Kind != contract.Guard && spec.Fix == "":
		return spec, errors.New("give it the name of its fix")
	case spec.Until != 0 && spec.Since > spec.Until:
		return spec, fmt.Errorf("no kubelet is both Since(%d) and Until(%d)", spec.Since, spec.Until)
	case spec.Fix != "" && !slices.Contains(spec.Labels, spec.Fix):
		spec.Labels = slices.Insert(spec.Labels, 0, spec.Fix)
	}
	return spec, nil
}
