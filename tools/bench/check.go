package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func (b *bench) check() error {
	branches, err := b.branches()
	if err != nil {
		return err
	}
	for _, branch := range branches {
		if _, err := b.kubequilt("apply", branch, "--stock", "--out", filepath.Join(b.scratch, "stock", branch)); err != nil {
			return err
		}
	}
	const copyAndPush = `set -e; export QUILT_PATCHES="$1/patches"; repo=$1; shift; mkdir copies
for branch; do cp -r "stock/$branch" copies/; (cd "copies/$branch"; QUILT_SERIES="$repo/series/$branch/series" quilt --quiltrc - push -a -q); done`
	ours, peer, err := compare(5,
		func() (sample, error) { return b.kubequilt("check", "all") },
		func() (sample, error) {
			defer os.RemoveAll(filepath.Join(b.scratch, "copies"))
			return measure(b.scratch, append([]string{"sh", "-c", copyAndPush, "sh", b.repo}, branches...)...)
		})
	if err != nil {
		return err
	}
	ratio := peer.seconds / ours.seconds
	b.row("check all", ours.String(), peer.String()+" cp and quilt push -a", fmt.Sprintf("%.1f times faster", ratio), "20 or more", b.judge(ratio >= 20))
	b.row("check all, memory", fmt.Sprintf("%.0f MB", ours.megabytes), "", "", "under 200 MB", b.judge(ours.megabytes < 200))
	return nil
}
