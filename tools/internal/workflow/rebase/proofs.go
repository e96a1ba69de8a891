package rebase

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/verify"
	"github.com/kubequilt/kubequilt/tools/internal/verify/host"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

// run is an operation with this package's methods.
type run struct{ *operation.Operation }

// dropIfProvenUpstream ends the step if the fix's proofs show that the new base has it in other words.
func (o run) dropIfProvenUpstream(ctx context.Context, t *operation.Target, v *operation.Variant, result *operation.Result) (bool, error) {
	if !v.HasProof() {
		return false, nil
	}
	if byText, err := port.Port(ctx, port.Request{Patch: v.Patch, Source: v.Source, Target: t.Tree}); err != nil || byText.Status == operation.Present {
		return false, err
	}
	upstream, err := o.prove(ctx, t, v)
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		result.Remarks = append(result.Remarks, "kept, though upstream may have it, since its proofs cannot tell: "+strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	if !upstream {
		return false, nil
	}
	reason := fmt.Sprintf("Every proof is red on the stock %s and green on the stock %s.", v.Version, t.Release.Base)
	return true, o.LeaveOut(t, result, series.Omission{Status: series.Upstream, Reason: reason})
}

func (o run) prove(ctx context.Context, t *operation.Target, v *operation.Variant) (upstream bool, err error) {
	if o.Proofs.Skip {
		return false, errors.New("--no-proofs was given")
	}
	machine := host.Host{Builder: o.Builder, Sudo: o.Proofs.Sudo, VM: o.Proofs.VM, Debs: o.Debs}
	move := verify.Move{
		Suite: &node.Suite{Repo: o.Repo, Store: o.Store, Builder: o.Builder, Host: machine, Jobs: o.Proofs.Jobs},
		New:   t.Release, Fix: v.Entry, WithFix: v.Source.Clone(), LogDir: filepath.Join(o.Repo.Dir, "_output", t.Branch, "rebase"),
	}
	if move.Old, err = o.Current(ctx, t.Branch); err != nil {
		return false, err
	}
	if err := move.WithFix.Apply(v.Patch); err != nil {
		return false, err
	}
	if o.DryRun {
		if move.LogDir, err = os.MkdirTemp("", "kubequilt-rebase-"); err != nil {
			return false, err
		}
		defer os.RemoveAll(move.LogDir)
	}
	return move.Upstream(ctx)
}
