package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// firstRelease is the commit whose verify this one's may not be slower than.
const firstRelease = "00a2027"

// verify takes the CPU time of a whole verify, with its builds and its nodes. The machine must be idle otherwise.
func (b *bench) verify() error {
	const branch = "1.37"
	released, tool := filepath.Join(b.scratch, "released"), filepath.Join(b.scratch, "released-kubequilt")
	for _, step := range []struct {
		dir  string
		args []string
	}{
		{".", []string{"git", "clone", "--quiet", "--shared", "--no-checkout", ".", released}},
		{released, []string{"git", "checkout", "--quiet", firstRelease}},
		{released, []string{"go", "build", "-o", tool, "./tools/kubequilt"}},
	} {
		if _, err := measure(step.dir, step.args...); err != nil {
			return fmt.Errorf("building %s, which needs the whole git history: %w", firstRelease, err)
		}
	}
	peer, err := b.verifyFromEmptyCache(released, tool, branch)
	if err != nil {
		return err
	}
	ours, err := b.verifyFromEmptyCache(b.repo, b.tool, branch)
	if err != nil {
		return err
	}
	ratio := ours.cpuSeconds / peer.cpuSeconds
	times := func(s sample) string { return fmt.Sprintf("%.0f s CPU in %.0f s", s.cpuSeconds, s.seconds) }
	b.row("verify "+branch+", empty cache", times(ours), times(peer)+" at "+firstRelease,
		fmt.Sprintf("%.2f times as much", ratio), "1 or less", b.judge(ratio <= 1))
	return nil
}

// verifyFromEmptyCache first fills Go's cache, by building what verify builds for stock and patched.
func (b *bench) verifyFromEmptyCache(repo, tool, branch string) (sample, error) {
	for _, warmUp := range [][]string{{tool, "verify", branch, "--unit-only"}, {tool, "e2e", branch, "--focus", "a plain pod runs"}} {
		// Under --unit-only the first release exits 1, for the fixes that have no unit proof.
		_, err := measure(repo, warmUp...)
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
			return sample{}, err
		}
	}
	// The machine's time is taken, because a node's processes end with its namespace, and no parent gets theirs.
	before, err := busySeconds()
	if err != nil {
		return sample{}, err
	}
	s, err := measure(repo, "env", "KUBEQUILT_CACHE="+filepath.Join(b.scratch, "cache-of-"+filepath.Base(tool)), tool, "verify", branch)
	if err != nil {
		return s, err
	}
	after, err := busySeconds()
	s.cpuSeconds = after - before
	return s, err
}

// busySeconds is how long all CPUs together have run processes since the boot.
func busySeconds() (float64, error) {
	const ticksPerSecond = 100
	text, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, err
	}
	var user, nice, system float64
	_, err = fmt.Sscanf(string(text), "cpu %f %f %f", &user, &nice, &system)
	return (user + nice + system) / ticksPerSecond, err
}
