package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
)

// The machine of the current spec, and what starts that of the next.
var (
	machine      *node.Machine
	startMachine func()
)

// Machine returns the machine of an OnMachine spec. Each spec gets a new one, with no kubelet yet.
func Machine() *node.Machine { return machine }

// runOnVM runs ordinary specs inside one guest, and then drives a guest from outside for each OnMachine spec.
func runOnVM(request contract.Run, specs []contract.Spec, stdout io.Writer) error {
	ctx, stop := sandbox.UntilStopped(context.Background())
	defer stop()
	inside, outside := request, request
	inside.Specs, inside.Package, outside.Specs = nil, "", nil
	for _, spec := range specs {
		switch {
		case !slices.Contains(request.Specs, spec.Name):
		case spec.OnMachine:
			outside.Specs = append(outside.Specs, spec.Name)
		default:
			inside.Specs = append(inside.Specs, spec.Name)
		}
	}
	var err error
	if len(inside.Specs) > 0 || inside.Soak != nil {
		err = node.RunInGuest(ctx, inside, stdout)
	}
	if len(outside.Specs) > 0 && ctx.Err() == nil {
		err = errors.Join(err, callOutside(ctx, outside, stdout))
	}
	return err
}

// machineRun is the suite's command that calls runOutside.
const machineRun = "machine-run"

// callOutside starts a new process, since Ginkgo forgets the top-level hooks once it has listed the specs.
func callOutside(ctx context.Context, request contract.Run, stdout io.Writer) error {
	data, err := json.Marshal(request)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "/proc/self/exe", machineRun)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(data), stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the specs on a machine: %w", err)
	}
	return nil
}

func runOutside(stdin io.Reader, stdout io.Writer) error {
	var request contract.Run
	if err := json.NewDecoder(stdin).Decode(&request); err != nil {
		return err
	}
	if request.VM == nil {
		return errors.New("a spec on a machine needs a guest")
	}
	ctx, stop := sandbox.UntilStopped(context.Background())
	defer stop()
	order = node.Order{Run: request}
	harnessLog, err := vm.ScratchFile()
	if err != nil {
		return err
	}
	logTo(harnessLog)
	startMachine = func() {
		machine = node.NewMachine(ctx, request, failSpec)
		machine.Start()
		if request.Describe {
			machine.Must(json.NewEncoder(stdout).Encode(machine.Description))
		}
	}
	keepLogs := func(title string) (string, error) {
		return machine.KeepLogs(title, io.NewSectionReader(harnessLog, 0, 1<<30))
	}
	return runSpecs(stdout, func(report types.SpecReport) contract.Result {
		result := toResult(report)
		if machine != nil {
			result = withLogs(result, report, keepLogs)
			machine.Close()
			machine = nil
		}
		return result
	})
}

// installServices is the guest's half of Machine.Start.
func installServices(stdout io.Writer) error {
	order, err := node.ReadGuestOrder(os.Stdin)
	if err != nil {
		return err
	}
	if err := node.InstallServices(order); err != nil {
		return err
	}
	return describeNode(order, stdout)
}

func describeNode(order node.Order, stdout io.Writer) error {
	description, err := order.Description()
	if err != nil {
		return err
	}
	return json.NewEncoder(stdout).Encode(description)
}
