package node

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
)

// The suite's commands in a guest. Each reads a contract.Run from stdin.
const (
	GuestRun     = "guest-run"     // runs the specs or the soak
	GuestInstall = "guest-install" // calls InstallServices
)

// GuestPlugin is the suite's command that calls ServePlugin, in a pod.
const GuestPlugin = "guest-plugin"

// ReadGuestOrder is ReadOrder for a command in a guest.
func ReadGuestOrder(stdin io.Reader) (Order, error) {
	order := Order{Began: time.Now()}
	if err := vm.Verify(); err != nil {
		return order, err
	}
	return order, json.NewDecoder(stdin).Decode(&order.Run)
}

// newGuest makes a guest that has run's programs and this one.
func newGuest(ctx context.Context, run contract.Run) (*vm.Guest, error) {
	files := map[string]string{"suite": "/proc/self/exe", "kubelet": run.Kubelet, "kube-apiserver": run.APIServer, "workload": run.Workload}
	maps.Copy(files, run.Programs)
	for minor, path := range run.Stock {
		files[stockKubelet(minor).program] = path
	}
	if run.Package != "" {
		files[packageFile] = run.Package
	}
	return vm.New(ctx, vm.Config{Image: run.VM.Image, KVM: run.VM.KVM, CgroupV1: run.VM.CgroupV1, Files: files})
}

// callSuite runs a command of the suite in the guest.
func callSuite(guest *vm.Guest, command string, run contract.Run, stdout io.Writer) error {
	request, err := json.Marshal(run)
	if err != nil {
		return err
	}
	// Old kubelets would look for cloud credentials.
	args := []string{"PATH=" + binDir + ":/usr/sbin:/usr/bin", "HOME=/root", "AWS_EC2_METADATA_DISABLED=true"}
	if !run.VM.KVM {
		args = append(args, vm.EmulatedGoSettings...)
	}
	// Delegate stands in for that of containerd's service. Without it systemd turns off cpuset, and a kubelet may not start.
	return guest.Run(vm.Command{
		Script: "mkdir -p " + keptLogDir + "; exec systemd-run --quiet --scope --property=Delegate=yes --unit=" + harnessUnit + ` env -i "$@"`,
		Args:   append(args, binDir+"/suite", command), Stdin: bytes.NewReader(request), Stdout: stdout,
	})
}

// RunInGuest is Isolate for a guest. What the guest prints goes to stdout.
func RunInGuest(ctx context.Context, run contract.Run, stdout io.Writer) error {
	if err := os.MkdirAll(run.LogDir, 0o755); err != nil {
		return fmt.Errorf("logDir: %w", err)
	}
	guest, err := newGuest(ctx, run)
	if err != nil {
		return err
	}
	defer guest.Close()
	if err = guest.Boot(ctx); err == nil {
		takeLogs := func() error { return guest.Take(keptLogDir, run.LogDir) }
		// Logs are taken after each result, since a guest that hangs later would lose them.
		err = callSuite(guest, GuestRun, run, &afterLine{Writer: stdout, do: takeLogs})
		if guest.Lost() == nil {
			err = errors.Join(err, takeLogs())
		}
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	if !run.VM.KVM {
		err = fmt.Errorf("%w\nthe guest is emulated, and needs most of one CPU: is the host busy?", err)
	}
	dir, logErr := keepConsole(guest, run.LogDir, "guest")
	return errors.Join(fmt.Errorf("%w\nthe guest's console log is in %s", err, dir), logErr)
}

// afterLine calls do whenever a line has been written.
type afterLine struct {
	io.Writer
	do func() error
}

func (a *afterLine) Write(p []byte) (int, error) {
	n, err := a.Writer.Write(p)
	if err == nil && bytes.HasSuffix(p, []byte("\n")) {
		err = a.do()
	}
	return n, err
}

// keepConsole writes the guest's console log into a new directory of logDir, and returns that.
func keepConsole(guest *vm.Guest, logDir, title string) (string, error) {
	if err := os.MkdirAll(logDir, 0o755); err != nil {
		return "", err
	}
	name, err := makeUniqueDir(logDir, slug(title))
	if err != nil {
		return "", err
	}
	dir := filepath.Join(logDir, name)
	return dir, os.WriteFile(filepath.Join(dir, "console.log"), guest.Console(), 0o644)
}
