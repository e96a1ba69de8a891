package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

const (
	portPatch        = "patches/running-pod-detection/1.37.patch"
	portFrom, portTo = "v1.37.3", "v1.32.13"
)

// mayConflict runs a command that may exit 1 with a reported conflict. It has done its work by then, so the time
// still counts.
func mayConflict(dir string, args ...string) (sample, error) {
	const script = `out=$("$@") && exit; case $?$out in 1*CONFLICT*) echo conflict;; *) echo "$out"; exit 1;; esac`
	return measure(dir, append([]string{"sh", "-c", script, "sh"}, args...)...)
}

func outcome(s sample) string {
	if len(s.stdout) > 0 {
		return "conflict"
	}
	return "ported"
}

func (b *bench) port() error {
	tree, err := b.gitHistory()
	if err != nil {
		return err
	}
	port := []string{b.tool, "port", portPatch, "--from", portFrom, "--to", portTo, "-o", filepath.Join(b.scratch, "ported.patch")}
	var ourLast, peerLast sample
	ours, peer, err := compare(5,
		func() (_ sample, err error) {
			ourLast, err = mayConflict(b.repo, append(port, "--no-typecheck")...)
			return ourLast, err
		},
		func() (_ sample, err error) {
			if _, err := measure(tree, "git", "reset", "-q", "--hard", "target"); err != nil {
				return sample{}, err
			}
			peerLast, err = mayConflict(tree, "git", "cherry-pick", "fix")
			return peerLast, err
		})
	if err != nil {
		return err
	}
	ratio := ours.seconds / peer.seconds
	b.row("port --no-typecheck", ours.String()+", "+outcome(ourLast), peer.String()+" git cherry-pick, "+outcome(peerLast), fmt.Sprintf("%.1f times as long", ratio), "at most 1.5 times git cherry-pick", b.judge(ratio <= 1.5))
	b.row("port --no-typecheck, memory", fmt.Sprintf("%.0f MB", ours.megabytes), "", "", "under 300 MB", b.judge(ours.megabytes < 300))

	// A port that conflicts never comes to the type check, so time that on the patch's own base.
	to := portTo
	if outcome(ourLast) == "conflict" {
		to = portFrom
	}
	// Cold means empty caches, but with the modules already downloaded by the first run.
	typed := []string{b.tool, "port", portPatch, "--from", portFrom, "--to", to, "--dry-run"}
	if _, err := mayConflict(b.repo, typed...); err != nil {
		return err
	}
	typed = append([]string{"env", "GOCACHE=" + filepath.Join(b.scratch, "go"), cache.EnvDir + "=" + filepath.Join(b.scratch, "cache")}, typed...)
	for _, state := range []string{"cold", "warm"} {
		s, err := mayConflict(b.repo, typed...)
		if err != nil {
			return err
		}
		b.row("port to "+to+" with the type check, "+state, s.String()+", "+outcome(s), "", "", "", "")
	}
	return nil
}

// gitHistory makes a work tree of the target, with a commit "fix" that is the patch on its own base.
func (b *bench) gitHistory() (string, error) {
	userCache, err := cache.Default()
	if err != nil {
		return "", err
	}
	store := &source.Store{Cache: userCache, Log: progress.New(os.Stderr)}
	for _, version := range []string{portFrom, portTo} {
		release, err := store.Release(context.Background(), version)
		if err != nil {
			return "", err
		}
		if err := os.CopyFS(filepath.Join(b.scratch, version), release); err != nil {
			return "", err
		}
	}
	const script = `set -e; cd "$1"; git init -q
git config user.name bench; git config user.email bench@example.com; git config commit.gpgsign false; git config gc.auto 0
git add -Af; git commit -qm base
git apply --index "$3"; git commit -qm fix; git tag fix
mv .git "../$2"; cd "../$2"
git add -Af; git commit -qm target; git tag target`
	_, err = measure(b.scratch, "sh", "-c", script, "sh", portFrom, portTo, filepath.Join(b.repo, portPatch))
	return filepath.Join(b.scratch, portTo), err
}
