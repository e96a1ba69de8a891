// Package bundle writes and reads the directory that lets a machine with no
// network build and verify: a Go module proxy in files, the packages of the
// node's programs, and a manifest.
package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// EnvDir names the variable that stands for --bundle.
const EnvDir = "KUBEQUILT_BUNDLE"

const (
	format          = 1
	manifestFile    = "bundle.json"
	modulesDir      = "modules"
	debsDir         = "debs"
	maxManifestSize = 16 << 20
)

// Manifest says what a bundle is for and what it holds.
type Manifest struct {
	Format    int      `json:"format"`
	Branches  []Branch `json:"branches"`
	BuildOnly bool     `json:"buildOnly"`
	// Platform is what the packages are for, or empty if there are none.
	Platform string `json:"platform,omitempty"`
	Files    []File `json:"files"`
}

// Branch is a branch as it was pinned when the bundle was made.
type Branch struct {
	Name string `json:"name"`
	Base string `json:"base"`
	Hash string `json:"hash"`
	// NeedsSource says that the base is left out, since the user has it as --source.
	NeedsSource bool `json:"needsSource,omitempty"`
}

// File is one file of a bundle.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	Digest string `json:"digest"`
}

// Bundle is a directory whose files match its manifest.
type Bundle struct {
	Dir string
	Manifest
}

// Open checks the bundle in dir, an absolute path. The cache remembers that its
// digests matched for as long as no file's size or time changes.
func Open(ctx context.Context, dir string, c cache.Cache) (*Bundle, error) {
	b := &Bundle{Dir: dir}
	if err := b.readManifest(); err != nil {
		return nil, err
	}
	state := []string{dir}
	for _, f := range b.Files {
		if !filepath.IsLocal(f.Path) {
			return nil, b.damaged(fmt.Errorf("%s lists %q, which is outside it", manifestFile, f.Path))
		}
		info, err := os.Stat(filepath.Join(dir, f.Path))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, b.damaged(fmt.Errorf("%s is missing", f.Path))
		case err != nil:
			return nil, b.damaged(err)
		case info.Size() != f.Size || !info.Mode().IsRegular():
			return nil, b.damaged(fmt.Errorf("%s has %d bytes and not %d", f.Path, info.Size(), f.Size))
		}
		state = append(state, f.Path, f.Digest, fmt.Sprint(info.ModTime().UnixNano()))
	}
	_, err := c.Get(ctx, "bundles", cache.Key(state...), func(string) error { return b.checkDigests() })
	return b, err
}

func (b *Bundle) readManifest() error {
	f, err := os.Open(filepath.Join(b.Dir, manifestFile))
	if err != nil {
		return fault.BadInput("%s is not a bundle (%w); `kubequilt fetch BRANCH --out DIR` makes one", b.Dir, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxManifestSize+1))
	if err != nil {
		return b.damaged(err)
	}
	if len(data) > maxManifestSize {
		return b.damaged(fmt.Errorf("%s is over the limit of %d MiB", manifestFile, maxManifestSize>>20))
	}
	// Unmarshal reads all that it can, so a later format is named even if its fields differ.
	switch err := json.Unmarshal([]byte(textfile.Clean(data)), &b.Manifest); {
	case b.Format > format:
		return fault.BadInput("the bundle %s has format %d, and this kubequilt reads %d; upgrade it, or run its own `kubequilt fetch`", b.Dir, b.Format, format)
	case err != nil:
		return b.damaged(fmt.Errorf("%s: %w", manifestFile, err))
	case b.Format != format || len(b.Files) == 0:
		return b.damaged(fmt.Errorf("%s has no format or no files", manifestFile))
	}
	return nil
}

func (b *Bundle) checkDigests() error {
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, f := range b.Files {
		group.Go(func() error {
			switch digest, err := cache.FileDigest(filepath.Join(b.Dir, f.Path)); {
			case err != nil:
				return b.damaged(err)
			case digest != f.Digest:
				return b.damaged(fmt.Errorf("%s does not match its digest", f.Path))
			}
			return nil
		})
	}
	return group.Wait()
}

func (b *Bundle) damaged(cause error) error {
	return fault.BadInput("the bundle %s is damaged: %w\nCopy it again, or make a new one with `kubequilt fetch`", b.Dir, cause)
}

// Covers refuses a branch that the bundle was not made for.
func (b *Bundle) Covers(branch *series.Branch, tests bool) error {
	cure := fmt.Sprintf("On a machine with a network, run `kubequilt fetch %s --out DIR`", branch.Name)
	i := slices.IndexFunc(b.Branches, func(have Branch) bool { return have.Base == branch.Base })
	if i < 0 {
		var bases []string
		for _, have := range b.Branches {
			bases = append(bases, have.Base)
		}
		return fault.HostLacks("the bundle %s lacks branch %s at %s; it has %s\n%s", b.Dir, branch.Name, branch.Base, strings.Join(bases, ", "), cure)
	}
	if b.Branches[i].NeedsSource {
		return fault.HostLacks("the bundle %s was made with --source, and lacks the base; give the same --source here, or run `kubequilt fetch` without it", b.Dir)
	}
	if tests && b.BuildOnly {
		return fault.HostLacks("the bundle %s was made with --build-only, and lacks what tests need\n%s", b.Dir, cure)
	}
	return nil
}

// GoEnv is the environment in which go downloads from the bundle alone. It is empty for a nil bundle.
func (b *Bundle) GoEnv() []string {
	if b == nil {
		return nil
	}
	// None of these is empty, because Go would then read its value from its own configuration file.
	return []string{
		"GOPROXY=" + proxyURL(filepath.Join(b.Dir, modulesDir)) + ",off", // off gives a missing module the error that Explain knows
		"GONOPROXY=none",
		"GOPRIVATE=none",
		"GOSUMDB=off", // branch.yaml and the lock have the hashes
		"GOFLAGS=-mod=readonly",
		"GOTOOLCHAIN=local",
	}
}

// Debs is the directory with the packages of the node's programs. It is empty for a nil bundle.
func (b *Bundle) Debs() string {
	if b == nil {
		return ""
	}
	return filepath.Join(b.Dir, debsDir)
}

// Explain names the bundle, if it is not nil, as the cause of a download that failed.
func (b *Bundle) Explain(err error) error {
	if b == nil || !strings.Contains(err.Error(), "module lookup disabled") {
		return err
	}
	return fault.HostLacks("%w\nThe bundle %s lacks that module. On a machine with a network, run `kubequilt fetch` with the series as it is now", err, b.Dir)
}

// proxyURL is a directory as one element of GOPROXY.
func proxyURL(dir string) string {
	return strings.ReplaceAll((&url.URL{Scheme: "file", Path: dir}).String(), ",", "%2C")
}
