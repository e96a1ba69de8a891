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

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Write has fill put the files of a bundle in place. The bundle appears in out only when it is whole.
func Write(out string, fill func(*Bundle) error) (Manifest, error) {
	b := &Bundle{Manifest: Manifest{Format: format}}
	err := safefile.NewDir(out, func(dir string) error {
		b.Dir = dir
		if err := fill(b); err != nil {
			return err
		}
		return b.seal(dir)
	})
	return b.Manifest, err
}

// RecordModules runs work as on a machine whose caches are empty, and keeps what Go
// downloads in the bundle. So the bundle has exactly what that work needs.
func (b *Bundle) RecordModules(ctx context.Context, builder *build.Builder, work func(*source.Store, *build.Builder) error) (err error) {
	out, err := proc.Cmd{Dir: "/", Env: builder.GoEnv, Args: []string{"go", "env", "-json", "GOMODCACHE", "GOPROXY"}}.Run(ctx)
	if err != nil {
		return err
	}
	var env struct{ GOMODCACHE, GOPROXY string }
	if err := json.Unmarshal(out, &env); err != nil {
		return err
	}
	// Not in /tmp, which may be small: Go unpacks every module.
	parent := builder.Cache.Dir
	_ = os.MkdirAll(parent, 0o755) // the next call reports a failure
	scratch, err := os.MkdirTemp(parent, "fetch-")
	if err != nil {
		return fault.HostLacks("cannot write the cache (%w); set %s to a directory of yours", err, cache.EnvDir)
	}
	defer func() { err = errors.Join(err, removeReadOnly(scratch)) }()

	modules := filepath.Join(scratch, "modules")
	userDownloads, bundleDownloads := filepath.Join(env.GOMODCACHE, "cache", "download"), filepath.Join(modules, "cache", "download")
	if err := os.MkdirAll(bundleDownloads, 0o755); err != nil {
		return err
	}
	// Reuse the modules and checksum database answers that the user already has.
	if _, err := os.Stat(filepath.Join(userDownloads, "sumdb")); err == nil {
		if err := os.Symlink(filepath.Join(userDownloads, "sumdb"), filepath.Join(bundleDownloads, "sumdb")); err != nil {
			return err
		}
	}
	cold := &build.Builder{
		Cache: cache.Cache{Dir: filepath.Join(scratch, "cache")}, Log: builder.Log,
		GoEnv: append(slices.Clone(builder.GoEnv), "GOMODCACHE="+modules, "GOPROXY="+proxyURL(userDownloads)+","+env.GOPROXY),
	}
	if err := work(&source.Store{Cache: cold.Cache, Log: cold.Log, GoEnv: cold.GoEnv}, cold); err != nil {
		return err
	}
	return copyProxy(bundleDownloads, filepath.Join(b.Dir, modulesDir))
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
