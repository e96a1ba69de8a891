package typecheck

import (
	"bytes"
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/gcexportdata"

	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

var (
	// workers bounds the syntax trees that are in memory at once.
	workers = make(chan struct{}, runtime.GOMAXPROCS(0))
	// decoding is held to read export data, which may add to the packages that it mentions.
	decoding sync.RWMutex
)

// load returns the declarations of a package, from memory, the cache or its source.
func (c *Checker) load(ctx context.Context, u *unit) (*types.Package, error) {
	once, ok := c.loaded.Load(u.key)
	if !ok {
		once, _ = c.loaded.LoadOrStore(u.key, sync.OnceValues(func() (*types.Package, error) { return c.loadAnew(ctx, u) }))
	}
	pkg, err := once.(func() (*types.Package, error))()
	if err != nil && ctx.Err() != nil {
		c.loaded.Delete(u.key) // another call may have the time
	}
	return pkg, err
}

func (c *Checker) loadImports(ctx context.Context, u *unit) error {
	var group errgroup.Group
	for _, dep := range u.imports {
		if dep != nil {
			group.Go(func() error {
				_, err := c.load(ctx, dep)
				return err
			})
		}
	}
	return group.Wait()
}

func (c *Checker) loadAnew(ctx context.Context, u *unit) (*types.Package, error) {
	if u.path == "unsafe" {
		return types.Unsafe, nil
	}
	if err := c.loadImports(ctx, u); err != nil {
		return nil, err
	}
	workers <- struct{}{}
	defer func() { <-workers }()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.builder.Log.Detail("%s", u.path)
	entry := c.entry(u.key)
	if pkg := c.readCached(ctx, u, entry); pkg != nil {
		return pkg, nil
	}
	r, err := c.typeCheck(ctx, u, nil)
	switch {
	case err != nil:
		return nil, err
	case len(r.errors) == 0 && !u.cgo:
		c.writeCached(r.pkg, entry)
	case u.tree == nil && !u.cgo: // its broken types would hide errors
		e := r.errors[0]
		return nil, fault.HostLacks("the dependency %s does not type-check with %s (%s:%d: %s); build kubequilt with your Go, or, %s",
			u.path, runtime.Version(), e.File, e.Line, e.Message, skipHint)
	}
	return r.pkg, nil
}

// readCached returns nil if the entry is missing or damaged.
func (c *Checker) readCached(ctx context.Context, u *unit, entry string) *types.Package {
	data, ok := readEntry(entry)
	if !ok {
		return nil
	}
	var err error
	known := c.largestReach(u)
	for queue := []*unit{u}; len(queue) > 0; queue = queue[1:] {
		for _, dep := range queue[0].imports {
			if dep != nil && known[dep.path] == nil {
				if known[dep.path], err = c.load(ctx, dep); err != nil {
					return nil
				}
				queue = append(queue, dep)
			}
		}
	}
	decoding.Lock()
	defer decoding.Unlock()
	pkg, err := gcexportdata.Read(bytes.NewReader(data), c.files, known, u.path)
	if err != nil {
		return nil
	}
	c.reach.Store(u.key, known)
	return pkg
}

// largestReach is a copy of the largest set of packages that one of a unit's imports is known to reach.
// To start from it spares a walk through nearly the whole graph for every package.
func (c *Checker) largestReach(u *unit) map[string]*types.Package {
	largest := map[string]*types.Package{}
	for _, dep := range u.imports {
		if dep == nil {
			continue
		}
		if reach, ok := c.reach.Load(dep.key); ok && len(reach.(map[string]*types.Package)) > len(largest) {
			largest = reach.(map[string]*types.Package)
		}
	}
	return maps.Clone(largest)
}

func (c *Checker) writeCached(pkg *types.Package, entry string) {
	decoding.RLock()
	defer decoding.RUnlock()
	var data bytes.Buffer
	if gcexportdata.Write(&data, c.files, pkg) == nil {
		writeEntry(entry, data.Bytes())
	}
}

// entry is the cache's file for a key.
func (c *Checker) entry(key string) string {
	return filepath.Join(c.builder.Cache.Dir, "types", cache.Key(runtime.Version(), runtime.GOARCH, key))
}

func readEntry(entry string) (data []byte, ok bool) {
	data, err := os.ReadFile(entry)
	digest, data, _ := bytes.Cut(data, []byte("\n"))
	return data, err == nil && string(digest) == cache.Key(string(data))
}

// writeEntry fails silently: the cache only saves time, and a reader tells a torn entry by its digest.
func writeEntry(entry string, data []byte) {
	if os.MkdirAll(filepath.Dir(entry), 0o755) == nil {
		_ = os.WriteFile(entry, append([]byte(cache.Key(string(data))+"\n"), data...), 0o644)
	}
}

// report is a type-checked unit.
type report struct {
	key    string
	pkg    *types.Package
	info   *types.Info
	syntax map[string]*ast.File
	errors []typeError
}

type importer func(string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

// typeCheck checks a unit whose imports are loaded. Without info it skips the bodies of functions.
func (c *Checker) typeCheck(ctx context.Context, u *unit, info *types.Info) (*report, error) {
	r := &report{key: u.key, info: info, syntax: map[string]*ast.File{}}
	var files []*ast.File
	for _, name := range u.files {
		data, err := u.read(name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(c.files, name, data, parser.SkipObjectResolution)
		if list, ok := errors.AsType[scanner.ErrorList](err); ok {
			r.errors = append(r.errors, typeError{Problem: Problem{File: name, Line: list[0].Pos.Line, Message: list[0].Msg}})
		}
		files, r.syntax[name] = append(files, file), file
	}
	config := types.Config{
		IgnoreFuncBodies: info == nil, FakeImportC: true, Sizes: types.SizesFor("gc", runtime.GOARCH),
		Importer: importer(func(name string) (*types.Package, error) {
			if err := u.refused[name]; err != nil {
				return nil, err
			} else if u.imports[name] == nil {
				return nil, errNoPackage
			}
			return c.load(ctx, u.imports[name])
		}),
		Error: func(err error) {
			if e, ok := errors.AsType[types.Error](err); ok {
				r.add(e)
			}
		},
	}
	if info != nil {
		config.GoVersion = c.module.language
	}
	decoding.RLock()
	defer decoding.RUnlock()
	r.pkg, _ = config.Check(u.path, c.files, files, info) // Error has had them all
	return r, nil
}

func (u *unit) read(name string) ([]byte, error) {
	if u.tree == nil {
		return os.ReadFile(name)
	}
	data, err := readSource(u.tree, name)
	return append([]byte{}, data...), err // for nil the parser would read the disk
}
