package upstream

import (
	"maps"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify/report"
)

// attempts are in the order in which judge asks for them.
var attempts = []report.Attempt{report.First, report.Retry, report.OnStock, report.Disabled}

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
	stock, disabled := spec.Runs[report.OnStock], spec.Runs[report.Disabled].Outcome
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
	case len(declared.flags) == 0, disabled == report.SpecPassed:
		return "", report.Changed
	case disabled == "":
		return report.Disabled, ""
	case disabled == report.SpecFailed:
		return "", report.Regressed
	}
	return "", report.UpstreamError
}

// conclude fills in a spec's summary from its runs. One that is not finished is an error, never a pass.
func conclude(spec *report.UpstreamSpec, declared declaration) {
	patched, retried := spec.Runs[report.Retry]
	if !retried {
		patched = spec.Runs[report.First]
	}
	stock := spec.Runs[report.OnStock]
	spec.Patched, spec.Stock, spec.DeclaredBy, spec.Reason = patched.Outcome, stock.Outcome, declared.fixes, patched.Message
	next, verdict := judge(spec, declared)
	switch spec.Verdict = verdict; {
	case next != "":
		spec.Verdict, spec.Reason = report.UpstreamError, "the run has not got this far; --resume goes on with it"
	case verdict == report.UpstreamPassed && retried:
		spec.Reason = "it passed only on the second try"
	case verdict == report.UpstreamSkipped && stock.MissingImage != "":
		spec.Reason = "it needs the image " + stock.MissingImage
	case verdict == report.Regressed && len(declared.fixes) > 0:
		spec.Reason = "it fails with the fix turned off too: " + spec.Runs[report.Disabled].Message
	case verdict == report.UpstreamError && stock.Outcome != "" && stock.Outcome != report.SpecPassed:
		spec.Reason = "on stock: " + stock.Message
	case verdict == report.UpstreamError && stock.Outcome != "":
		spec.Reason = "with the fix turned off: " + spec.Runs[report.Disabled].Message
	}
}

// forgetErrors drops the runs that say nothing about a kubelet, if the spec has no verdict without them.
func forgetErrors(spec *report.UpstreamSpec) {
	if spec.Verdict == report.UpstreamError {
		maps.DeleteFunc(spec.Runs, func(_ report.Attempt, run report.UpstreamRun) bool { return run.Outcome == report.SpecError })
	}
}
