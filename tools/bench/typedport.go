package main

import (
	"fmt"
	"path/filepath"

	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
)

// peerCommit is the last release whose type check covered only the kubelet's own packages.
const peerCommit = "00a2027"

// typedPort times a warm, type-checked port beside peerCommit's. Both port that commit's patches, each with a cache of its own.
func (b *bench) typedPort() error {
	checkout := filepath.Join(b.scratch, "peer")
	const script = `set -e; mkdir "$2"; git archive -o "$2.tar" "$1"; cd "$2"; tar -xf "$2.tar"; CGO_ENABLED=0 go build -trimpath -buildvcs=false -o peer ./tools/kubequilt`
	if _, err := measure(".", "sh", "-c", script, "sh", peerCommit, checkout); err != nil {
		return fmt.Errorf("building the peer, which needs a clone that has the commit %s: %w", peerCommit, err)
	}
	for _, port := range []struct{ fix, to string }{
		{"running-pod-detection", portTo}, // it changes an interface, so its importers are checked too
		{"cpu-checkpoint-atomic", portFrom},
	} {
		var jobs []func() (sample, error)
		for i, tool := range []string{b.tool, filepath.Join(checkout, "peer")} {
			own := cache.EnvDir + "=" + filepath.Join(b.scratch, fmt.Sprint("cache-", i))
			jobs = append(jobs, func() (sample, error) {
				return measure(checkout, "env", own, tool, "port", "patches/"+port.fix+"/1.37.patch", "--from", portFrom, "--to", port.to, "--dry-run")
			})
		}
		if _, _, err := compare(1, jobs[0], jobs[1]); err != nil { // warms the caches
			return err
		}
		ours, peer, err := compare(5, jobs[0], jobs[1])
		if err != nil {
			return err
		}
		ratio := ours.seconds / peer.seconds
		b.row("port "+port.fix+" with the type check, warm", ours.String(), peer.String()+" at "+peerCommit,
			fmt.Sprintf("%.2f times as long", ratio), "at most 1", b.judge(ratio <= 1))
	}
	return nil
}
