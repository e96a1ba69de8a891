package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// sample is one run of a command.
type sample struct {
	seconds    float64
	cpuSeconds float64
	megabytes  float64 // peak resident memory
	stdout     []byte
	started    time.Time
}

func (s sample) String() string { return fmt.Sprintf("%.3g s", s.seconds) }

func (s sample) usage() string { return fmt.Sprintf("%.2g s CPU, %.0f MB", s.cpuSeconds, s.megabytes) }

func measure(dir string, args ...string) (sample, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return sample{time.Since(start).Seconds(), cpu.Seconds(), float64(usage.Maxrss) / 1024, out, start}, nil
}

func (b *bench) kubequilt(args ...string) (sample, error) {
	return measure(b.repo, append([]string{b.tool}, args...)...)
}

func (b *bench) kubequiltJSON(result any, args ...string) (sample, error) {
	s, err := b.kubequilt(append(args, "--json")...)
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(s.stdout, result)
}

// compare runs two jobs in turn, and gives each one's median time and highest memory.
func compare(rounds int, ours, peer func() (sample, error)) (sample, sample, error) {
	var samples [2][]sample
	for range rounds {
		for i, job := range []func() (sample, error){ours, peer} {
			s, err := job()
			if err != nil {
				return s, s, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	return summary(samples[0]), summary(samples[1]), nil
}

func summary(samples []sample) sample {
	var seconds, cpu, megabytes []float64
	for _, s := range samples {
		seconds, megabytes = append(seconds, s.seconds), append(megabytes, s.megabytes)
		cpu = append(cpu, s.cpuSeconds)
	}
	slices.Sort(cpu)
	slices.Sort(seconds)
	return sample{seconds: seconds[len(seconds)/2], cpuSeconds: cpu[len(cpu)/2], megabytes: slices.Max(megabytes)}
}

// branches lists the repository's branches, oldest first.
func (b *bench) branches() ([]string, error) {
	var status struct{ Branches []struct{ Name string } }
	_, err := b.kubequiltJSON(&status, "status")
	var names []string
	for _, branch := range status.Branches {
		names = append(names, branch.Name)
	}
	return names, err
}

func (b *bench) newestBranch() (string, error) {
	names, err := b.branches()
	if err != nil {
		return "", err
	}
	return names[len(names)-1], nil
}
