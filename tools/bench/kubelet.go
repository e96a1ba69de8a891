package main

import "fmt"

// maxOverStock is how much more than stock the patched kubelet may take, and how much faster that may grow.
const maxOverStock = 1.1

// kubelet holds the newest branch's patched kubelet against stock, on one node.
func (b *bench) kubelet() error {
	branch, err := b.newestBranch()
	if err != nil {
		return err
	}
	f, _, err := b.figures(branch, "^the kubelet's cost is measured ")
	if err != nil {
		return err
	}
	type sides struct{ patched, stock sample }
	measured := map[string]sides{}
	judge := func(work, ours, peer string, cpu, memory float64) {
		b.row(work, ours, peer+", stock", fmt.Sprintf("%.2f times the CPU, %.2f times the memory", cpu, memory),
			fmt.Sprintf("at most %v times", maxOverStock), b.judge(max(cpu, memory) <= maxOverStock))
	}
	for _, job := range []struct{ figure, work string }{
		{"admit_110_pods", "admit and start 110 pods"},
		{"restart_110_pods", "restart under 110 pods"},
		{"admit_1200_devices", "admit and start a pod with 1,200 devices"},
		{"admit_12000_devices", "admit and start a pod with 12,000 devices"},
	} {
		read := func(side string) sample {
			prefix := job.figure + "_" + side
			return sample{cpuSeconds: f[prefix+"_cpu_seconds"], megabytes: f[prefix+"_peak_bytes"] / (1 << 20)}
		}
		patched, stock := read("tested"), read("stock")
		// A spec that was skipped must not read as a cost of zero.
		if min(patched.cpuSeconds, patched.megabytes, stock.cpuSeconds, stock.megabytes) <= 0 {
			return fmt.Errorf("the specs gave no figures for %s on %s", job.figure, branch)
		}
		measured[job.figure] = sides{patched, stock}
		judge(branch+" kubelet: "+job.work, patched.usage(), stock.usage(), patched.cpuSeconds/stock.cpuSeconds, patched.megabytes/stock.megabytes)
	}
	few, many := measured["admit_1200_devices"], measured["admit_12000_devices"]
	growth := func(from, to sample) (cpu, memory float64, text string) {
		cpu, memory = to.cpuSeconds/from.cpuSeconds, to.megabytes/from.megabytes
		return cpu, memory, fmt.Sprintf("CPU %.1f, memory %.2f times", cpu, memory)
	}
	cpu, memory, ours := growth(few.patched, many.patched)
	stockCPU, stockMemory, peer := growth(few.stock, many.stock)
	judge("  growth from 1,200 to 12,000", ours, peer, cpu/stockCPU, memory/stockMemory)
	return nil
}
