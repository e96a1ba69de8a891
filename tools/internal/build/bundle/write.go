package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
	"github.com/kubequilt/kubequilt/tools/internal/verify/node"
)

// Request says what to bundle.
type Request struct {
	Suite         *node.Suite
	Branches      []*series.Branch
	Architectures []string // that the kubelet may be built for
	BuildOnly     bool
}

// Write makes a bundle, which appears in out only when it is whole. It changes
// the process's environment while it runs.
func Write(ctx context.Context, out string, req Request) (Manifest, error) {
	m := Manifest{Format: format, BuildOnly: req.BuildOnly}
	local := req.Suite.Builder.Local
	if req.BuildOnly && hasVendor(local) {
		return m, fault.BadInput("the source has vendor/, so `kubequilt build --source` needs no bundle; for what `verify` needs, leave out --build-only")
	}
	for _, b := range req.Branches {
		m.Branches = append(m.Branches, Branch{b.Name, b.Base, b.Hash, local != nil})
	}
	err := safefile.NewDir(out, func(dir string) (err error) {
		var specs []contract.Spec
		if !req.BuildOnly {
			if m.Platform, err = req.Suite.Host.SavePackages(ctx, filepath.Join(dir, debsDir)); err != nil {
				return err
			}
			if specs, err = req.Suite.Specs(ctx); err != nil {
				return err
			}
		}
		err = record(ctx, *req.Suite, filepath.Join(dir, modulesDir), func(cold *node.Suite) error {
			for _, branch := range req.Branches {
				if err := req.resolve(ctx, cold, branch); err != nil {
					return err
				}
			}
			if req.BuildOnly {
				return nil
			}
			return cold.Resolve(ctx, specs, req.Branches)
		})
		if err != nil {
			return err
		}
		return m.seal(dir)
	})
	return m, err
}

// record runs work as on a machine whose caches are empty, and keeps what Go
// downloads as a proxy in dir. So a bundle has exactly what that work needs.
func record(ctx context.Context, suite node.Suite, dir string, work func(cold *node.Suite) error) (err error) {
	out, err := proc.Cmd{Dir: "/", Args: []string{"go", "env", "-json", "GOMODCACHE", "GOPROXY"}}.Run(ctx)
	if err != nil {
		return err
	}
	var env struct{ GOMODCACHE, GOPROXY string }
	if err := json.Unmarshal(out, &env); err != nil {
		return err
	}
	// Not in /tmp, which may be small: Go unpacks every module.
	parent := suite.Builder.Cache.Dir
	_ = os.MkdirAll(parent, 0o755) // the next call reports a failure
	scratch, err := os.MkdirTemp(parent, "fetch-")
	if err != nil {
		return fault.HostLacks("cannot write the cache (%w); set %s to a directory of yours", err, cache.EnvDir)
	}
	defer func() { err = errors.Join(err, removeReadOnly(scratch)) }()

	modules := filepath.Join(scratch, "modules")
	theirs, ours := filepath.Join(env.GOMODCACHE, "cache", "download"), filepath.Join(modules, "cache", "download")
	if err := os.MkdirAll(ours, 0o755); err != nil {
		return err
	}
	// What the user has downloaded, or heard from the checksum database, is not asked for again.
	if _, err := os.Stat(filepath.Join(theirs, "sumdb")); err == nil {
		if err := os.Symlink(filepath.Join(theirs, "sumdb"), filepath.Join(ours, "sumdb")); err != nil {
			return err
		}
	}
	restore, err := setenv(map[string]string{"GOMODCACHE": modules, "GOPROXY": proxyURL(theirs) + "," + env.GOPROXY})
	defer func() { err = errors.Join(err, restore()) }()
	if err != nil {
		return err
	}

	empty, log := cache.Cache{Dir: filepath.Join(scratch, "cache")}, suite.Builder.Log
	suite.Store, suite.Builder = &source.Store{Cache: empty, Log: log}, &build.Builder{Cache: empty, Log: log, Local: suite.Builder.Local}
	if err := work(&suite); err != nil {
		return err
	}
	return copyProxy(ours, dir)
}

// copyProxy copies the files of a download cache that the proxy protocol serves.
func copyProxy(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Base(path.Dir(name)) != "@v" || strings.HasPrefix(name, "sumdb/") {
			return err
		}
		if entry.Name() != "list" && !slices.Contains([]string{".info", ".mod", ".zip"}, path.Ext(name)) {
			return nil
		}
		return safefile.Copy(filepath.Join(from, name), filepath.Join(to, name))
	})
}

// removeReadOnly removes a tree with a module cache in it, whose directories Go protects.
func removeReadOnly(dir string) error {
	return errors.Join(filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(name, 0o700)
	}), os.RemoveAll(dir))
}

// seal lets every user read dir, whatever the umask, and writes its manifest.
func (m *Manifest) seal(dir string) error {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		file := filepath.Join(dir, name)
		if entry.IsDir() {
			return os.Chmod(file, 0o755)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		digest, err := cache.FileDigest(file)
		m.Files = append(m.Files, File{name, info.Size(), digest})
		return errors.Join(err, os.Chmod(file, 0o644))
	})
	if err != nil {
		return err
	}
	if len(m.Files) == 0 {
		return fault.BadInput("the source needs no module, and so no bundle")
	}
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(filepath.Join(dir, manifestFile), append(data, '\n'))
}
