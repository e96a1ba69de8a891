package main

import (
	"fmt"
	"maps"
	"os"
)

// figures runs the specs that match focus on one node, and returns what they measured.
func (b *bench) figures(branch, focus string) (map[string]float64, sample, error) {
	var survey struct {
		Specs []struct{ Figures map[string]float64 }
	}
	args := []string{"e2e", branch, "--focus", focus, "--jobs", "1"}
	if os.Geteuid() != 0 {
		args = append(args, "--sudo")
	}
	run, err := b.kubequiltJSON(&survey, args...)
	figures := map[string]float64{}
	for _, spec := range survey.Specs {
		maps.Copy(figures, spec.Figures)
	}
	return figures, run, err
}

func (b *bench) node() error {
	const spec = "^a plain pod runs$"
	branches, err := b.branches()
	if err != nil {
		return err
	}
	for _, branch := range []string{branches[0], branches[len(branches)-1]} {
		if _, _, err := b.figures(branch, spec); err != nil { // builds what is missing
			return err
		}
		f, run, err := b.figures(branch, spec)
		if err != nil {
			return err
		}
		// The suite records when the pod ran, and this program records when the command started.
		total := f["first_pod_running_unix"] - float64(run.started.UnixMilli())/1000
		b.row("e2e "+branch+" to the first running pod", fmt.Sprintf("%.1f s", total), "", "", "about 10 s", b.judge(total <= 10))
		ready := max(f["control_plane_ready_seconds"], f["runtime_ready_seconds"])
		b.row("  kubequilt's own checks", fmt.Sprintf("%.1f s", total-f["first_pod_running_seconds"]), "", "", "", "")
		b.row("  sandbox, etcd, API server, containerd", fmt.Sprintf("%.1f s", ready), "", "", "", "")
		b.row("  kubelet, until the node is ready", fmt.Sprintf("%.1f s", f["kubelet_ready_seconds"]-ready), "", "", "", "")
		b.row("  pod", fmt.Sprintf("%.1f s", f["first_pod_running_seconds"]-f["kubelet_ready_seconds"]), "", "", "", "")
	}
	return nil
}
