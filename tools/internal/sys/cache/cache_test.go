package cache

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestGetFillsOnce(t *testing.T) {
	c := Cache{t.TempDir()}
	var fills atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			dir, err := c.Get(t.Context(), "kind", "key", func(dir string) error {
				fills.Add(1)
				return os.WriteFile(filepath.Join(dir, "f"), nil, 0o644)
			})
			if _, statErr := os.Stat(filepath.Join(dir, "f")); err != nil || statErr != nil {
				t.Error(err, statErr)
			}
		})
	}
	if group.Wait(); fills.Load() != 1 {
		t.Errorf("filled %d times", fills.Load())
	}
}

func TestUnfinishedEntryIsNeverSeen(t *testing.T) {
	c := Cache{t.TempDir()}
	_, err := c.Get(t.Context(), "kind", "key", func(string) error {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := c.Get(ctx, "kind", "key", nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled wait gives %v", err)
		}
		return io.ErrShortWrite
	})
	if _, found := c.Lookup("kind", "key"); found || !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("found %v, error %v", found, err)
	}
}

func TestKeyKeepsBoundaries(t *testing.T) {
	if Key("ab", "c") == Key("a", "bc") || Key("a") == Key("a", "") {
		t.Error("different inputs share a key")
	}
}
