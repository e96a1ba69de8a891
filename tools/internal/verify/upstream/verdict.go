package upstream

import (
	"maps"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

// attempts are in the order in which judge asks for them.
var attempts = []report.Attempt{report.First, report.Retry, report.OnStock, report.Disabled, report.DisabledRetry}

// declaration is what a series says about a spec.
type declaration struct {
	fixes []string // that change it
	flags []string // that turn those off
}

func declarationOf(branch *series.Branch, spec string) (d declaration) {
	for _, e := range branch.Entries {
		if e.ChangesUpstreamSpec(spec) {
			d.fixes, d.flags = append(d.fixes, e.Fix), append(d.flags, e.DisableFlags()...)
		}
	}
	return d
}

// judge returns the attempt that a spec needs next, or else its verdict.
func judge(spec *report.UpstreamSpec, declared declaration) (report.Attempt, report.UpstreamVerdict) {
	first, retry := spec.Runs[report.First].Outcome, spec.Runs[report.Retry].Outcome
	disabled, disabledRetry := spec.Runs[report.Disabled].Outcome, spec.Runs[report.DisabledRetry].Outcome
	stock := spec.Runs[report.OnStock]
	isDeclared := len(declared.fixes) > 0
	switch {
	case first == "":
		return report.First, ""
	case first == report.SpecPassed, retry == report.SpecPassed:
		return "", report.UpstreamPassed
	case first == report.SpecSkipped, first == report.SpecError && retry == report.SpecSkipped:
		return "", report.UpstreamSkipped
	case retry == "" && (first == report.SpecError || !isDeclared): // a declared failure is no surprise
		return report.Retry, ""
	case retry == report.SpecError:
		return "", report.UpstreamError
	case stock.Outcome == "":
		return report.OnStock, ""
	case stock.Outcome == report.SpecFailed && stock.MissingImage != "":
		return "", report.UpstreamSkipped
	case stock.Outcome == report.SpecFailed:
		return "", report.FailsOnStockToo
	case stock.Outcome != report.SpecPassed:
		return "", report.UpstreamError
	case !isDeclared:
		return "", report.Regressed
	case len(declared.flags) == 0, disabled == report.SpecPassed, disabledRetry == report.SpecPassed:
		return "", report.Changed
	case disabled == "":
		return report.Disabled, ""
	case disabledRetry == "":
		return report.DisabledRetry, ""
	case disabledRetry == report.SpecFailed:
		return "", report.Regressed
	}
	return "", report.UpstreamError
}

// lastTry returns a spec's second try if it had one, and else its first.
func lastTry(spec *report.UpstreamSpec, first, second report.Attempt) (run report.UpstreamRun, retried bool) {
	if run, retried = spec.Runs[second]; !retried {
		run = spec.Runs[first]
	}
	return run, retried
}

// conclude fills in a spec's summary from its runs. One that is not finished is an error, never a pass.
func conclude(spec *report.UpstreamSpec, declared declaration) {
	patched, retried := lastTry(spec, report.First, report.Retry)
	disabled, disabledRetried := lastTry(spec, report.Disabled, report.DisabledRetry)
	stock := spec.Runs[report.OnStock]
	spec.Patched, spec.Stock, spec.DeclaredBy = patched.Outcome, stock.Outcome, declared.fixes
	spec.Reason, spec.Logs = patched.Message, patched.Logs
	next, verdict := judge(spec, declared)
	switch spec.Verdict = verdict; {
	case next != "":
		spec.Verdict, spec.Reason = report.UpstreamError, "the run has not got this far; --resume goes on with it"
	case verdict == report.UpstreamPassed && retried:
		spec.Reason = "it passed only on the second try"
	case verdict == report.Changed && disabledRetried:
		spec.Reason = "with the fix turned off, it passed only on the second try"
	case verdict == report.UpstreamSkipped && stock.MissingImage != "":
		spec.Reason = "it needs the image " + stock.MissingImage
	case verdict == report.Regressed && len(declared.fixes) > 0:
		spec.Reason, spec.Logs = "it fails with the fix turned off too: "+disabled.Message, disabled.Logs
	case verdict == report.UpstreamError && stock.Outcome != "" && stock.Outcome != report.SpecPassed:
		spec.Reason, spec.Logs = "on stock: "+stock.Message, stock.Logs
	case verdict == report.UpstreamError && stock.Outcome != "":
		spec.Reason, spec.Logs = "with the fix turned off: "+disabled.Message, disabled.Logs
	}
}

// forgetErrors drops the runs that say nothing about a kubelet, if the spec has no verdict without them.
func forgetErrors(spec *report.UpstreamSpec) {
	if spec.Verdict == report.UpstreamError {
		maps.DeleteFunc(spec.Runs, func(_ report.Attempt, run report.UpstreamRun) bool { return run.Outcome == report.SpecError })
	}
}
