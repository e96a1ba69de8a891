package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const branchPatches = 20

// branchNew shows that `branch new --from` takes time in line with the number of patches.
func (b *bench) branchNew() error {
	var status struct {
		Branches []struct{ Name, Base string }
	}
	if _, err := b.kubequiltJSON(&status, "status"); err != nil {
		return err
	}
	from, to := status.Branches[len(status.Branches)-2], status.Branches[len(status.Branches)-1]
	var jobs []func() (sample, error)
	for _, n := range []int{branchPatches, branchPatches * scaleFactor} {
		repo, patches := filepath.Join(b.scratch, fmt.Sprint("repo-", n)), filepath.Join(b.scratch, fmt.Sprint("patches-", n))
		err := os.Mkdir(patches, 0o755)
		for i := range n {
			text := fmt.Sprintf("Subject: Step %[1]d\n\n---\n--- /dev/null\n+++ b/synthetic/%[1]d/step.go\n@@ -0,0 +1 @@\n+package step%[1]d\n", i)
			err = errors.Join(err, os.WriteFile(filepath.Join(patches, fmt.Sprintf("%04d-step-%[1]d.patch", i)), []byte(text), 0o644))
		}
		for _, args := range [][]string{
			{"init", repo, "--empty"}, {"-C", repo, "branch", "new", from.Name, "--base", from.Base}, {"-C", repo, "import", patches, "--to", from.Name},
		} {
			if err == nil {
				_, err = b.kubequilt(args...)
			}
		}
		if err != nil {
			return err
		}
		jobs = append(jobs, func() (sample, error) {
			defer os.RemoveAll(filepath.Join(repo, "series", to.Name))
			return b.kubequilt("-C", repo, "branch", "new", to.Name, "--base", to.Base, "--from", from.Name, "--no-typecheck")
		})
	}
	small, large, err := compare(3, jobs[0], jobs[1])
	if err != nil {
		return err
	}
	growth := large.cpuSeconds / small.cpuSeconds
	b.row(fmt.Sprintf("branch new --from, %d patches", branchPatches*scaleFactor), large.usage(), fmt.Sprintf("%s for %d", small.usage(), branchPatches),
		fmt.Sprintf("%.1f times the CPU", growth), fmt.Sprintf("at most %.0f", scaleLimit), b.judge(growth <= scaleLimit))
	return nil
}
