package operation

import (
	"context"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Verb is what one command does differently from the others. A nil field has the default.
type Verb struct {
	// Do ends the first step, stops at it, or puts others before it. By default it ports the patch that the operation holds.
	Do func(context.Context, *Operation, *Target) error
	// Resume takes over the step that waits for a person. The default is Resolve.
	Resume func(ctx context.Context, o *Operation, t *Target, skip *series.Omission) error
}

func (o *Operation) do(ctx context.Context, s *Step) error {
	t, err := o.target(ctx, s)
	if err != nil {
		return err
	}
	if o.verb.Do != nil {
		return o.verb.Do(ctx, o, t)
	}
	v, err := o.InputVariant(ctx, t.Step)
	if err != nil {
		return err
	}
	return o.Port(ctx, t, v, t.NewResult())
}

func (o *Operation) resume(ctx context.Context, skip *series.Omission) error {
	if skip != nil {
		if err := skip.Validate(); err != nil {
			return fault.BadInput("--skip: %w", err)
		}
	}
	t, err := o.target(ctx, o.Steps[0])
	if err != nil {
		return err
	}
	if o.verb.Resume != nil {
		return o.verb.Resume(ctx, o, t, skip)
	}
	return o.Resolve(ctx, t, skip)
}
