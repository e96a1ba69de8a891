package backport

import "github.com/kubequilt/kubequilt/tools/internal/sys/fault"

// Alone runs f, which changes series in another way, while no operation is running or unfinished.
func (w *Workflow) Alone(f func() error) error {
	return w.locked(func(o *operation) error {
		if w.DryRun { // it takes no lock, and so has not looked
			if err := o.load(); err != nil {
				return err
			}
		}
		if o.Command != "" {
			return fault.BadInput("`kubequilt %s` is unfinished; run `kubequilt continue` or `kubequilt abort` first", o.Command)
		}
		return f()
	})
}
