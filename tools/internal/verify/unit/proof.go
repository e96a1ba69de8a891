package unit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Runner builds and runs one release's tests.
type Runner struct {
	Builder *build.Builder
	Release *repo.Release
	Race    bool
}

// Prove runs a unit proof on a tree, and writes its output to logFile. A proof
// that cannot run is a result, not an error.
func (r Runner) Prove(ctx context.Context, tree *patch.Tree, label string, proof series.UnitProof, logFile string) (contract.Result, error) {
	result, output, err := r.prove(ctx, tree, label, proof)
	if err != nil {
		return result, err
	}
	result.Name, result.Logs = proof.String(), logFile
	return result, safefile.Write(logFile, []byte(output))
}

func (r Runner) prove(ctx context.Context, tree *patch.Tree, label string, proof series.UnitProof) (result contract.Result, output string, err error) {
	binary, err := r.Builder.Tests(ctx, r.Release, tree, label, proof.Dir, r.Race)
	if compile, ok := errors.AsType[*build.CompileError](err); ok {
		return contract.Result{Outcome: contract.Error, Message: "does not compile: " + compile.FirstMessage()}, err.Error(), nil
	}
	if errors.Is(err, build.ErrNoTests) {
		return contract.Result{Outcome: contract.Error, Message: "the package has no tests"}, "", nil
	}
	if err != nil {
		return result, "", err
	}
	w, err := r.newWorkspace(tree, proof.Dir)
	if err != nil {
		return result, "", err
	}
	defer w.remove()
	run, err := w.run(ctx, binary, proof.Dir, "-test.run=^"+proof.Test+"$")
	return judge(run), run.output, err
}

// judge calls a test red only if it ran to its end and named a symptom.
func judge(run testRun) contract.Result {
	if len(run.tests) == 0 {
		if run.failed {
			return contract.Result{Outcome: contract.Error, Message: "the test binary failed before the test: " + proc.Tail(run.output, 1)}
		}
		return contract.Result{Outcome: contract.Error, Message: "the package has no such test"}
	}
	test := run.tests[0]
	result := contract.Result{Outcome: contract.Error, Seconds: test.seconds}
	_, symptom, hasSymptom := strings.Cut(test.output, contract.SymptomMarker)
	switch _, crash, crashed := strings.Cut("\n"+run.output, "\npanic: "); {
	case crashed && run.failed:
		result.Message = "panic: " + firstLine(crash)
	case test.action == "pass" && !run.failed:
		result.Outcome = contract.Green
	case test.action == "skip":
		result.Message = "the test skipped itself, which proves nothing"
	case test.action == "fail" && hasSymptom:
		result.Outcome, result.Message = contract.Red, firstLine(symptom)
	default:
		result.Message = fmt.Sprintf("failed without %q in its message", contract.SymptomMarker)
	}
	return result
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
