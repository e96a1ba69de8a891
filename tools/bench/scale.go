package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
)

// The synthetic series has the dimensions of a large real one: 19 patches, 1.7 MB, 185 file diffs and 1,900 hunks.
const (
	scalePatches  = 19
	scaleNewFiles = 5 // of each patch, which the next one changes
	scaleHunks    = 20
	scaleHunkGap  = 12 // lines from one hunk's top to the next's
	scaleFactor   = 10
	// scaleLimit is the growth allowed for scaleFactor times the input, with room for noise.
	scaleLimit = 12.0
)

// scale shows that time and memory grow in line with a series. It compares CPU time, which other load disturbs least.
func (b *bench) scale() error {
	branch, err := b.newestBranch()
	if err != nil {
		return err
	}
	var small sample
	for _, shape := range []struct{ patches, commits int }{
		{scalePatches, 1}, {scalePatches * scaleFactor, 1}, {1, scalePatches * scaleFactor},
	} {
		files, size, err := b.writeSyntheticSeries(branch, shape.patches, shape.commits)
		if err != nil {
			return err
		}
		ours, peer, err := compare(5,
			func() (sample, error) { return b.kubequilt("check", branch) },
			func() (sample, error) {
				defer os.RemoveAll(filepath.Join(b.scratch, "synthetic"))
				return measure(b.scratch, append([]string{"git", "apply"}, files...)...)
			})
		if err != nil {
			return err
		}
		work := fmt.Sprintf("check, %d x %d commits, %.1f MB", shape.patches, shape.commits, float64(size)/1e6)
		if shape.patches == scalePatches {
			small = ours
			b.row(work, ours.usage(), peer.usage()+" git apply", "", "", "")
			continue
		}
		cpu, memory := ours.cpuSeconds/small.cpuSeconds, ours.megabytes/small.megabytes
		b.row(work, ours.usage(), peer.usage()+" git apply", fmt.Sprintf("%.1f times the CPU, %.1f times the memory", cpu, memory),
			fmt.Sprintf("at most %.0f", scaleLimit), b.judge(max(cpu, memory) <= scaleLimit))
	}
	return b.oversized(branch)
}

func (b *bench) oversized(branch string) error {
	files, _, err := b.writeSyntheticSeries(branch, 1, 1)
	if err != nil {
		return err
	}
	if err := os.Truncate(files[0], patch.MaxSize+1); err != nil {
		return err
	}
	const wantRefusal = `out=$("$@" 2>&1); case $?$out in 2*"larger than the limit"*) ;; *) echo "$out"; exit 1;; esac`
	s, err := measure(b.repo, "sh", "-c", wantRefusal, "sh", b.tool, "check", branch)
	if err != nil {
		return err
	}
	b.row("check, a patch past the limit", s.usage(), "", "refused", "under 0.1 s, 50 MB", b.judge(s.cpuSeconds < 0.1 && s.megabytes < 50))
	return nil
}

// writeSyntheticSeries makes the series the repository's only one, and returns its files and their total size.
func (b *bench) writeSyntheticSeries(branch string, patches, commits int) (files []string, size int, err error) {
	lists, err := filepath.Glob(filepath.Join(b.repo, "series", "*", "series"))
	for _, list := range lists {
		err = errors.Join(err, os.Truncate(list, 0))
	}
	if err := errors.Join(err, os.RemoveAll(filepath.Join(b.repo, "patches"))); err != nil {
		return nil, 0, err
	}
	var list strings.Builder
	for i := range patches {
		name := fmt.Sprintf("synthetic-%d/%s.patch", i, branch)
		list.WriteString(name + "\n")
		path := filepath.Join(b.repo, "patches", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, 0, err
		}
		// A commit at a time, since a child's peak memory counts its parent's.
		file, err := os.Create(path)
		for j := 0; j < commits && err == nil; j++ {
			var n int
			n, err = file.WriteString(syntheticCommit(i*commits + j))
			size += n
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, 0, err
		}
		files = append(files, path)
	}
	return files, size, os.WriteFile(filepath.Join(b.repo, "series", branch, "series"), []byte(list.String()), 0o644)
}

// syntheticCommit adds files, and changes those of the commit before it.
func syntheticCommit(n int) string {
	var text strings.Builder
	text.WriteString(patch.Header{Author: "Packager", Email: "packager@example.com", Subject: fmt.Sprint("Step ", n)}.Format())
	lines := func(op string, from, to int) {
		for i := from; i < to; i++ {
			fmt.Fprintf(&text, "%s\tline %04d of a file in a large series\n", op, i)
		}
	}
	for f := range scaleNewFiles {
		const length = scaleHunks * scaleHunkGap
		fmt.Fprintf(&text, "diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%[2]d @@\n", fmt.Sprintf("synthetic/%d/%d.txt", n, f), length)
		lines("+", 0, length)
		if n == 0 {
			continue
		}
		fmt.Fprintf(&text, "diff --git a/%[1]s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n", fmt.Sprintf("synthetic/%d/%d.txt", n-1, f))
		for at := 0; at < length; at += scaleHunkGap {
			fmt.Fprintf(&text, "@@ -%[1]d,8 +%[1]d,8 @@\n", at+1)
			lines(" ", at, at+3)
			lines("-", at+3, at+5)
			lines("+", length+at+3, length+at+5)
			lines(" ", at+5, at+8)
		}
	}
	return text.String()
}
