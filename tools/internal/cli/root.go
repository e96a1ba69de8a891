// Package cli has a file a command: flags in, one call, output out.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kubequilt/kubequilt/tools/internal/build/bundle"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

// exitInterrupted is what a shell reports for Ctrl-C.
const exitInterrupted = 130

const gcPercent = 400

// Main runs one command line and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	if os.Getenv("GOGC") == "" {
		// Commands are short and their heaps small, so Go's default would spend a third of their time collecting.
		debug.SetGCPercent(gcPercent)
	}
	a := &app{stdout: stdout, log: progress.New(stderr)}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		a.log.Printf("kubequilt: interrupted")
		return exitInterrupted
	case !a.started:
		err = fault.BadInput("%w\nRun `%s --help` for usage", err, cmd.CommandPath())
	}
	err = bundle.Explain(err)
	a.log.Printf("kubequilt: %v", err)
	return fault.ExitCode(err)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kubequilt",
		Short: "Apply, build and prove patch series for the kubelet",
		Long: `kubequilt carries fixes for the Kubernetes kubelet on several release branches, and
proves each one: red on the stock kubelet, green on the patched one.

Exit codes: 0 done; 1 a check, test or proof failed; 2 bad usage or input;
3 the machine lacks something.`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	a.registerBundle(root)
	root.AddCommand(
		a.statusCommand(), a.checkCommand(), a.applyCommand(), a.buildCommand(),
		a.testCommand(), a.e2eCommand(), a.soakCommand(), a.verifyCommand(), a.editCommand(), a.saveCommand(), a.doctorCommand(),
		a.portCommand(), a.backportCommand(), a.amendCommand(), a.diffCommand(), a.rebaseCommand(), a.branchCommand(), a.dropCommand(), a.continueCommand(), a.abortCommand(),
		a.initCommand(), a.updateCommand(), a.importCommand(), a.exportCommand(), a.fetchCommand(),
		a.packageCommand(), a.reportCommand(), a.ciCommand(), a.outdatedCommand(), a.cacheCommand(), a.manCommand(),
	)
	return root
}

// releaseVersion is set by the linker in `make dist`.
var releaseVersion string

// toolVersion is the release's, the module's, or the commit's in a build from a checkout.
func toolVersion() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(releaseVersion, module, "(unknown)")
}

func version() string { return fmt.Sprintf("%s, built with %s", toolVersion(), runtime.Version()) }
