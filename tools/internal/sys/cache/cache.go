// Package cache keeps directories that are slow to make, each named by the
// content of its inputs. Several processes can share one cache.
package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// EnvDir names the variable that moves the cache.
const EnvDir = "KUBEQUILT_CACHE"

const lockPoll = 100 * time.Millisecond

// Cache is a directory of entries, KIND/KEY. A new kind needs a row in kinds, or it is never pruned.
type Cache struct{ Dir string }

// Default is the user's cache.
func Default() (Cache, error) {
	if dir := os.Getenv(EnvDir); dir != "" {
		abs, err := filepath.Abs(dir)
		return Cache{abs}, err
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return Cache{}, fault.HostLacks("no cache directory (%w); set %s", err, EnvDir)
	}
	return Cache{filepath.Join(dir, "kubequilt")}, nil
}

// Get returns the entry's directory. If there is none, or it is damaged, fill writes it first.
func (c Cache) Get(ctx context.Context, kind, key string, fill func(dir string) error) (string, error) {
	dir, ok := c.Lookup(kind, key)
	if ok {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return "", fault.HostLacks("cannot write the cache (%w); set %s to a directory of yours", err, EnvDir)
	}
	lock, err := lockFilling(dir, func(l *flock.Flock) (bool, error) { return l.TryLockContext(ctx, lockPoll) })
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if _, ok := c.Lookup(kind, key); ok {
		return dir, nil
	}

	staged := dir + stagedSuffix // we hold the lock, so anything here was left by a killed run
	if err := errors.Join(os.RemoveAll(staged), os.Mkdir(staged, 0o755)); err != nil {
		return "", err
	}
	defer os.RemoveAll(staged) // the next try removes it too
	if err := fill(staged); err != nil {
		return "", err
	}
	if err := install(dir, staged); err != nil {
		return "", err
	}
	hold(dir)
	return dir, nil
}

// install makes staged the entry, in place of a damaged one if there is one.
func install(dir, staged string) error {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		// Until the new seal is written, the entry must not pass for one from before there were seals.
		if err := errors.Join(os.WriteFile(filepath.Join(staged, sealFile), nil, 0o644), replaceFiles(dir, staged)); err != nil {
			return err
		}
		return seal(dir)
	}
	if err := errors.Join(seal(staged), os.RemoveAll(dir)); err != nil {
		return err
	}
	return os.Rename(staged, dir)
}

// Lookup returns the entry's directory, and whether it exists and is sound.
// Prune spares the entry until this process ends.
func (c Cache) Lookup(kind, key string) (string, bool) {
	dir := filepath.Join(c.Dir, kind, key)
	hold(dir) // first, so that what Stat sees stays
	if info, err := os.Stat(dir); err != nil || !info.IsDir() || !isSound(kind, dir) {
		return dir, false
	}
	now := time.Now()
	_ = os.Chtimes(dir, now, now) // records the last use; a read-only cache still works
	return dir, true
}

// Key hashes its parts, including the boundaries between them.
func Key(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part) // a hash cannot fail
	}
	return hex.EncodeToString(h.Sum(nil))[:32]
}

// Digest is the SHA-256 of data, in hexadecimal.
func Digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// FileDigest is "sha256:" and the file's hash.
func FileDigest(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil)), nil
}
