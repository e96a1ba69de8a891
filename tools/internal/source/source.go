// Package source gives an upstream release as a read-only file system.
package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Module is the Go module that holds the kubelet.
const Module = "k8s.io/kubernetes"

var releaseVersion = regexp.MustCompile(`^v1\.(0|[1-9]\d*)\.(0|[1-9]\d*)(-(alpha|beta|rc)\.\d+)?$`)

// IsVersion reports whether s names a release, such as v1.27.3.
func IsVersion(s string) bool { return releaseVersion.MatchString(s) }

// Files is a tree of source.
type Files interface {
	fs.ReadDirFS
	fs.ReadFileFS
	fs.StatFS
	fs.ReadLinkFS
}

// Base is one upstream release.
type Base struct {
	Files
	Version  string
	Hash     string // h1: of the module's files
	Released time.Time
	// Vendored is set for a whole tree, with staging/ and vendor/, and unset for the Go module.
	Vendored bool

	mounts *mounts // nil for a whole tree
}

// Store fetches releases and keeps them open. It is safe for concurrent use.
type Store struct {
	Cache cache.Cache
	Log   *progress.Log
	// GoEnv is added to the environment of each go command. It says where modules come from.
	GoEnv []string

	open        sync.Map // by version, a function that opens it once
	downloading sync.Mutex
}

// record says that a zip in Go's module cache had this hash when it had this
// size and time. Hashing it again would take longer than most commands.
type record struct {
	Zip      string
	Size     int64
	Modified time.Time
	Hash     string
	ModHash  string `json:",omitempty"` // of a dependency's go.mod
	Released time.Time
	// Checksum covers the rest of the record and the index, so that damage to either shows.
	Checksum uint32
	index    []byte // of its files; stored after the record's line
}

func (r record) checksum() uint32 {
	fields := fmt.Appendln(nil, r.Zip, r.Size, r.Modified.UnixNano(), r.Hash+r.ModHash, r.Released.Unix())
	return crc32.Update(crc32.ChecksumIEEE(fields), crc32.IEEETable, r.index)
}

// Pinned returns a release that must have this hash.
func (s *Store) Pinned(ctx context.Context, version, hash string) (*Base, error) {
	base, err := s.Release(ctx, version)
	if err == nil && base.Hash != hash {
		return nil, fault.BadInput("%s@%s has the wrong hash\n  branch.yaml: %s\n  the module:  %s\n"+
			"Either branch.yaml is wrong, or the download is not upstream's release", Module, version, hash, base.Hash)
	}
	return base, err
}

// Release returns a release, and downloads it if this is its first use.
func (s *Store) Release(ctx context.Context, version string) (*Base, error) {
	if !IsVersion(version) {
		return nil, fault.BadInput("%q is not a Kubernetes version such as v1.27.3", version)
	}
	open, _ := s.open.LoadOrStore(version, sync.OnceValues(func() (*Base, error) {
		rec, err := s.locate(version, func() (rec record, err error) {
			s.downloading.Lock() // the log shows one stage at a time
			defer s.downloading.Unlock()
			err = s.Log.Stage("fetching "+Module+"@"+version, func() (err error) {
				rec, err = s.download(ctx, version)
				return err
			})
			return rec, err
		})
		if err != nil {
			return nil, err
		}
		files, err := openModuleZip(rec.Zip, Module+"@"+version, rec.index)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", rec.Zip, err)
		}
		mounts := newMounts(files, version, func(v module.Version) (*Dependency, error) { return s.openDependency(ctx, v) })
		return &Base{Files: mounts, Version: version, Hash: rec.Hash, Released: rec.Released, mounts: mounts}, nil
	}))
	return open.(func() (*Base, error))()
}

// locate returns the record that is stored under a key, or else stores that of a download.
func (s *Store) locate(key string, download func() (record, error)) (record, error) {
	path := filepath.Join(s.Cache.Dir, "releases", key+".index")
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		_ = os.RemoveAll(path) // the write below reports a failure
	}
	var rec record
	stored, _ := os.ReadFile(path) // a record that cannot be read is made again
	if line, index, _ := bytes.Cut(stored, []byte("\n")); json.Unmarshal(line, &rec) == nil {
		rec.index = index
		if info, err := os.Stat(rec.Zip); err == nil && rec.Checksum == rec.checksum() && info.Size() == rec.Size && info.ModTime().Equal(rec.Modified) {
			return rec, nil
		}
	}
	rec, err := download()
	if err != nil {
		return rec, err
	}
	rec.Checksum = rec.checksum()
	data, err := json.Marshal(rec)
	if err != nil {
		return rec, err
	}
	if err := safefile.Write(path, slices.Concat(data, []byte("\n"), rec.index)); err != nil {
		return rec, fault.HostLacks("cannot write the cache (%w); set %s to a directory of yours", err, cache.EnvDir)
	}
	return rec, nil
}

// GoFlags sets GOFLAGS to mode, such as -mod=mod. Of the user's own flags it keeps only -modcacherw, which cannot
// change a binary, and without which a CI runner cannot delete the module cache.
func GoFlags(mode string) string {
	for flag := range strings.FieldsSeq(os.Getenv("GOFLAGS")) {
		if strings.HasPrefix(strings.TrimLeft(flag, "-"), "modcacherw") {
			mode += " " + flag
		}
	}
	return "GOFLAGS=" + mode
}

// downloaded is a module in Go's cache.
type downloaded struct{ Zip, Info, Sum, GoModSum, Error string }

func (s *Store) goModDownload(ctx context.Context, v module.Version) (got downloaded, err error) {
	out, runErr := proc.Cmd{
		Args: []string{"go", "mod", "download", "-json", v.String()},
		Dir:  "/", // outside any module, whose go.sum it would change
		Env:  append(slices.Clone(s.GoEnv), "GOWORK=off", GoFlags("-mod=mod"), "GO111MODULE=on"),
	}.Run(ctx)
	if err := json.Unmarshal(out, &got); err != nil {
		return got, errors.Join(runErr, err)
	}
	if got.Error != "" {
		return got, fault.HostLacks("cannot download %s; check the version, the network and `go env GOPROXY`:\n%s", v, got.Error)
	}
	return got, nil
}

func (s *Store) openDependency(ctx context.Context, v module.Version) (*Dependency, error) {
	if err := module.Check(v.Path, v.Version); err != nil { // a patch can name it, and go must not take it for a flag
		return nil, fault.BadInput("go.mod: %w", err)
	}
	rec, err := s.locate(v.Version+"_"+cache.Key(v.Path), func() (record, error) {
		got, err := s.goModDownload(ctx, v)
		if err != nil {
			return record{}, err
		}
		rec, err := recordOf(got.Zip, v.String())
		rec.Hash, rec.ModHash = got.Sum, got.GoModSum
		return rec, err
	})
	if err != nil {
		return nil, err
	}
	files, err := openModuleZip(rec.Zip, v.String(), rec.index)
	return &Dependency{Files: files, Hash: rec.Hash, ModHash: rec.ModHash}, err
}

// recordOf is a zip's record, without its hashes.
func recordOf(zip, prefix string) (record, error) {
	info, err := os.Stat(zip)
	if err != nil {
		return record{}, err
	}
	index, err := indexZip(zip, prefix)
	return record{Zip: zip, Size: info.Size(), Modified: info.ModTime(), index: index}, err
}

func (s *Store) download(ctx context.Context, version string) (record, error) {
	got, err := s.goModDownload(ctx, module.Version{Path: Module, Version: version})
	if err != nil {
		return record{}, err
	}
	// Go reports the hash that it stored at download time, not that of the file as it is now.
	hash, err := dirhash.HashZip(got.Zip, dirhash.Hash1)
	if err != nil {
		return record{}, fault.BadInput("%s is damaged (%w); remove it and run again", got.Zip, err)
	}
	rec, err := recordOf(got.Zip, Module+"@"+version)
	if err != nil {
		return record{}, err
	}
	rec.Hash = hash
	var meta struct{ Time time.Time }
	if data, err := os.ReadFile(got.Info); err == nil && json.Unmarshal(data, &meta) == nil {
		rec.Released = meta.Time.UTC()
	}
	return rec, nil
}
