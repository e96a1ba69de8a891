package main

import "fmt"

// admission measures retryable-admission on the newest branch.
func (b *bench) admission() error {
	branch, err := b.newestBranch()
	if err != nil {
		return err
	}
	f, _, err := b.figures(branch, "^admission is measured ")
	if err != nil {
		return err
	}
	var admitted, started, alone, crowded, samples float64
	for name, value := range map[string]*float64{
		"arrival_to_admission_max_seconds":      &admitted,
		"arrival_to_start_max_seconds":          &started,
		"plain_start_none_waiting_mean_seconds": &alone,
		"plain_start_20_waiting_mean_seconds":   &crowded,
		"plain_start_samples":                   &samples,
	} {
		// A spec that was skipped must not read as a time of zero.
		if *value = f[name]; *value <= 0 {
			return fmt.Errorf("the specs gave no %s on %s: see that \"kubequilt status\" has retryable-admission there", name, branch)
		}
	}
	seconds := func(value float64) string { return sample{seconds: value}.String() }
	b.row(branch+": devices' arrival to admission, at worst", seconds(admitted), "", "", "under 2 s", b.judge(admitted < 2))
	b.row("  to the container's start, at worst", seconds(started), "", "", "", "")
	b.row(fmt.Sprintf("%s: a plain pod's start with 20 waiting, mean of %.0f", branch, samples), seconds(crowded),
		seconds(alone)+", none waiting", fmt.Sprintf("%.2f times", crowded/alone), "at most 1.1 times", b.judge(crowded <= 1.1*alone))
	return nil
}
