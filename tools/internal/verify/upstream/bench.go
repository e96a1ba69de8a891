package upstream

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/vm"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

//go:embed suite.sh
var suiteScript string

// specTimeout bounds a batch, by the number of its specs.
const specTimeout = 30 * time.Minute

// bench is what every guest of a run is made from.
type bench struct {
	vm             *contract.VM
	files          map[string]string // all but the kubelet
	patched, stock string
	pauseImage     string
	// digest changes with whatever could change a result.
	digest string
}

func (r Request) newBench(ctx context.Context) (*bench, error) {
	node, err := r.Host.PrepareNode(ctx, r.Release.Branch)
	if err != nil {
		return nil, err
	}
	b := &bench{vm: node.VM, files: maps.Clone(node.Programs)}
	if b.files["e2e_node.test"], err = r.Builder.UpstreamSuite(ctx, r.Release); err != nil {
		return nil, err
	}
	patched, err := r.Release.Patched()
	if err != nil {
		return nil, err
	}
	if b.patched, err = r.Builder.Kubelet(ctx, r.Release, patched, "patched", ""); err != nil {
		return nil, err
	}
	if b.stock, err = r.Builder.Kubelet(ctx, r.Release, r.Release.Stock(), "stock", ""); err != nil {
		return nil, err
	}
	names, err := findImageNames(r.Release.Source)
	if err != nil {
		return nil, err
	}
	plugin, err := r.Builder.SampleDevicePlugin(ctx, r.Release)
	if err != nil {
		return nil, err
	}
	// The cache names a directory after all that went into it.
	keyOf := func(file string) string { return filepath.Base(filepath.Dir(file)) }
	busybox := filepath.Join(b.vm.Image, host.BusyboxFile)
	images, err := r.Builder.Cache.Get(ctx, "images", cache.Key(keyOf(busybox), keyOf(plugin), fmt.Sprint(names)), func(dir string) error {
		return writeImages(ctx, filepath.Join(dir, "images.tar"), names, busybox, plugin)
	})
	b.files["images.tar"], b.pauseImage = filepath.Join(images, "images.tar"), names.pause
	b.digest = cache.Key(keyOf(b.patched), keyOf(b.files["e2e_node.test"]), keyOf(busybox), keyOf(b.files["containerd"]), suiteScript)
	return b, err
}

// specEnd is the line with which Ginkgo ends a spec that has run.
var specEnd = regexp.MustCompile(`^(• |S \[SKIPPED\] )(\[\w+\] )?\[[\d.]+ seconds\]`)

// run is a runner that uses a new guest. What goes wrong in the guest is in the runs.
func (b *bench) run(ctx context.Context, specs *batch, logs string, progress func()) (map[string]report.UpstreamRun, error) {
	if err := errors.Join(ctx.Err(), os.RemoveAll(logs), safefile.MkdirAll(logs)); err != nil {
		return nil, err
	}
	output, err := os.Create(filepath.Join(logs, "suite.log"))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	files := maps.Clone(b.files)
	if files["kubelet"] = b.patched; specs.attempt == report.OnStock {
		files["kubelet"] = b.stock
	}
	guest, err := vm.New(ctx, vm.Config{Image: b.vm.Image, KVM: b.vm.KVM, CgroupV1: b.vm.CgroupV1, Files: files})
	if err != nil {
		return nil, err
	}
	defer guest.Close()

	command := b.command(specs)
	command.Stdout = io.MultiWriter(output, &proc.LineWriter{Line: func(line string) {
		if specEnd.MatchString(line) {
			progress()
		}
	}})
	nodes, guestErr := runSuite(ctx, guest, command, logs)
	if err := errors.Join(ctx.Err(), os.WriteFile(filepath.Join(logs, "console.log"), guest.Console(), 0o644)); err != nil {
		return nil, err
	}
	runs := runsOf(nodes, specs.specs)
	if guestErr != nil {
		runs = allErrors(specs.specs, guestErr.Error())
	}
	for name, run := range runs {
		run.Logs = logs
		runs[name] = run
	}
	return runs, nil
}

func (b *bench) command(specs *batch) vm.Command {
	command := vm.Command{Script: suiteScript, Args: []string{
		b.pauseImage, "--ginkgo.timeout=" + (time.Duration(len(specs.specs)+1) * specTimeout).String(),
	}}
	if !b.vm.KVM {
		command.Script = "export " + strings.Join(vm.EmulatedGoSettings, " ") + "\n" + command.Script
	}
	if len(specs.flags) > 0 {
		command.Args = append(command.Args, "--kubelet-flags="+strings.Join(specs.flags, " "))
	}
	for _, spec := range specs.specs {
		command.Args = append(command.Args, focusFlag(spec.Name))
	}
	return command
}

func runSuite(ctx context.Context, guest *vm.Guest, command vm.Command, logs string) ([]ginkgoNode, error) {
	if err := guest.Boot(ctx); err != nil {
		return nil, err
	}
	if err := guest.Run(command); err != nil {
		return nil, err
	}
	if err := guest.Take("/var/log/e2e", logs); err != nil {
		return nil, err
	}
	return readGinkgoReport(logs)
}
