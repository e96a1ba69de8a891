package suite

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
)

const maxRunSize = 1 << 20

// Main is the suite program, as package contract describes it. It returns the
// exit code. The results of "run" go to the process's own stdout.
func Main(args []string, stdout, stderr io.Writer) int {
	sandbox.Init()
	var code int
	var err error
	switch {
	case sandbox.Inside():
		err = runInside(node.ReadOrder, stdout)
	case len(args) == 1 && args[0] == node.GuestRun:
		err = runInside(func() (node.Order, error) { return node.ReadGuestOrder(os.Stdin) }, stdout)
	case len(args) == 1 && args[0] == machineRun:
		err = runOutside(os.Stdin, stdout)
	case len(args) == 1 && args[0] == node.GuestInstall:
		err = installServices(stdout)
	case len(args) == 3 && args[0] == node.GuestPlugin:
		err = node.ServePlugin(args[1], args[2])
	case len(args) == 1 && args[0] == "list":
		err = list(stdout)
	case len(args) == 2 && args[0] == "run":
		code, err = run(args[1], stdout)
	default:
		err = errors.New("usage: suite list | suite run RUN.json")
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, err)
	}
	switch {
	case errors.Is(err, sandbox.ErrHostLacks):
		return contract.ExitHostLacks
	case err != nil || code != 0:
		return 1
	}
	return 0
}

func list(stdout io.Writer) error {
	specs, err := catalog()
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(specs)
}

func run(path string, stdout io.Writer) (int, error) {
	specs, err := catalog()
	if err != nil {
		return 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	request, err := readRun(file, specs)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	if len(request.Specs) == 0 && request.Soak == nil {
		return 0, nil
	}
	if request.VM != nil {
		return 0, runOnVM(request, specs, stdout)
	}
	return node.Isolate(context.Background(), request)
}

func readRun(r io.Reader, known []contract.Spec) (contract.Run, error) {
	var request contract.Run
	data, err := io.ReadAll(io.LimitReader(r, maxRunSize+1))
	if err != nil {
		return request, err
	}
	if len(data) > maxRunSize {
		return request, errors.New("larger than the limit of 1 MiB")
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &request); err != nil {
		return request, err
	}
	for _, name := range request.Specs {
		if !slices.ContainsFunc(known, func(s contract.Spec) bool { return s.Name == name }) {
			return request, fmt.Errorf("no spec is named %q; run: suite list", name)
		}
	}
	return request, nil
}
