// Package cli has one file per command: flags in, one call, output out.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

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
	code := 0
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err, code = errors.New("interrupted"), exitInterrupted
	case !a.started:
		err, code = fmt.Errorf("%w\nRun `%s --help` for usage", err, cmd.CommandPath()), fault.ExitBadInput
		a.json = a.json || asksForJSON(args)
	default:
		err = a.bundle.Explain(err)
		code = fault.ExitCode(err)
	}
	if a.json {
		if unwritten := a.finish(err, code); err == nil {
			err, code = unwritten, fault.ExitCode(unwritten)
		}
	}
	if err != nil {
		a.log.Printf("kubequilt: %v", err)
	}
	return code
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "kubequilt",
		Short: "Apply, build and prove patch series for the kubelet",
		Long: `kubequilt carries fixes for the Kubernetes kubelet on several release branches, and
proves each fix with a test that fails on the stock kubelet and passes on the patched one.

Exit codes: 0 done; 1 a check, test or proof failed, or a conflict needs a person;
2 bad usage or input; 3 the machine lacks something.`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	a.registerBundle(root)
	addGroup(root, "Inspect a series:", a.statusCommand(), a.checkCommand(), a.outdatedCommand())
	addGroup(root, "Build and package:", a.applyCommand(), a.buildCommand(), a.packageCommand(), a.fetchCommand())
	addGroup(root, "Test and prove:", a.verifyCommand(), a.testCommand(), a.e2eCommand(), a.soakCommand(), a.upstreamE2ECommand(), a.reportCommand())
	addGroup(root, "Change a series:",
		a.editCommand(), a.saveCommand(), a.backportCommand(), a.amendCommand(), a.diffCommand(),
		a.bumpCommand(), a.rebaseCommand(), a.branchCommand(), a.dropCommand(), a.continueCommand(), a.abortCommand(), a.portCommand())
	addGroup(root, "Keep your own repository:", a.initCommand(), a.updateCommand(), a.importCommand(), a.exportCommand(), a.ciCommand())
	const setUp = "Set up the machine:"
	addGroup(root, setUp, a.doctorCommand(), a.cacheCommand(), a.manCommand())
	root.SetCompletionCommandGroupID(setUp)
	root.SetHelpCommandGroupID(setUp)
	return root
}

// addGroup adds commands that --help lists together under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// releaseVersion is set by the linker in `make dist`.
var releaseVersion string

// toolVersion is the release's version, or else the module's. In a build from a checkout, that names the commit.
func toolVersion() string {
	var module string
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(releaseVersion, module, "(unknown)")
}

func version() string { return fmt.Sprintf("%s, built with %s", toolVersion(), runtime.Version()) }
