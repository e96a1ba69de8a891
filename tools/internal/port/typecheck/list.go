package typecheck

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	xmodule "golang.org/x/mod/module"

	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// listing holds the packages outside the module by import path. One that the target lacks is nil.
type listing map[string]*listed

// listed is a package as `go list` describes it.
type listed struct {
	ImportPath, Dir   string
	GoFiles, CgoFiles []string
	Imports           []string
	ImportMap         map[string]string
	Standard          bool
	Error             *struct{ Err string }

	digest string
}

// list adds packages and their dependencies to the listing.
func (c *Checker) list(ctx context.Context, into listing, tags, paths []string) error {
	scratch, err := os.MkdirTemp("", "kubequilt-types-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	m, modFile, sumFile := c.module, filepath.Join(scratch, "go.mod"), filepath.Join(scratch, "go.sum")
	if err := errors.Join(os.WriteFile(modFile, m.lock.Mod, 0o644), os.WriteFile(sumFile, m.lock.Sum, 0o644)); err != nil {
		return err
	}
	run := func(args ...string) ([]byte, error) {
		dir, env := m.dir, []string{source.GoFlags("-mod=mod")}
		switch {
		case m.dir == "":
			dir = scratch
		case m.vendored:
			env = []string{"GOFLAGS=-mod=vendor", "GOWORK="} // a workspace may own the vendor directory
		default:
			verb := slices.IndexFunc(args, func(arg string) bool { return arg[0] == '-' })
			args = slices.Insert(args, verb, "-modfile="+modFile)
		}
		return c.builder.Query(ctx, dir, m.Cgo, env, args...)
	}

	present, err := m.present(paths, run)
	if err != nil {
		return err
	}
	found := listing{}
	for _, name := range paths {
		found[name] = nil
	}
	if len(present) > 0 {
		out, err := run(append([]string{
			"list", "-e", "-deps", "-json=ImportPath,Dir,GoFiles,CgoFiles,Imports,ImportMap,Standard,Error", "-tags=" + strings.Join(tags, ","),
		}, present...)...)
		if err != nil {
			return fault.HostLacks("cannot list the dependencies of %s; %s\n%w", c.name, skipHint, err)
		}
		if err := found.read(out, m.vendored); err != nil {
			return err
		}
	}
	if m.dir == "" { // the next run need not look up the hashes again
		if m.lock.Sum, err = os.ReadFile(sumFile); err != nil {
			return err
		}
	}
	maps.Copy(into, found)
	return nil
}

// present downloads the modules of paths, and returns the paths that are in them.
// Asked for any other, go would look for a newer module that has it.
func (m *module) present(paths []string, run func(...string) ([]byte, error)) ([]string, error) {
	dirs := map[string]string{}
	for _, name := range paths {
		if provider := m.provider(name); provider != "" && !m.vendored {
			dirs[provider] = ""
		}
	}
	if len(dirs) > 0 {
		// Go does not download, nor mention, a module that a directory replaces.
		out, runErr := run(append([]string{"mod", "download", "-json"}, slices.Sorted(maps.Keys(dirs))...)...)
		if runErr != nil && len(out) == 0 {
			return nil, unavailable("the modules", runErr.Error())
		}
		for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
			var got struct{ Path, Dir, Error string }
			if err := decoder.Decode(&got); err != nil {
				return nil, fmt.Errorf("go mod download: %w", err)
			}
			if strings.Contains(got.Error, "not a known dependency") {
				delete(dirs, got.Path)
			} else if dirs[got.Path] = got.Dir; got.Error != "" {
				return nil, unavailable(got.Path, got.Error)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		provider := m.provider(name)
		dir, required := dirs[provider]
		switch {
		case xmodule.CheckImportPath(name) != nil || strings.Contains(name, "...") || slices.Contains([]string{"all", "std", "cmd", "tool", "work"}, name):
			return true // go would take it for a flag or a pattern
		case m.vendored || provider == "" && isStandard(name):
			return false
		case !required:
			return true
		case dir == "":
			return false
		}
		files, _ := os.ReadDir(filepath.Join(dir, strings.TrimPrefix(name, provider))) // none if it is missing
		return !slices.ContainsFunc(files, func(f os.DirEntry) bool { return strings.HasSuffix(f.Name(), ".go") })
	}), nil
}

func unavailable(what, why string) error {
	return fault.HostLacks("the type check needs %s, which cannot be had; check the network and `go env GOPROXY`, or, %s\n%s", what, skipHint, why)
}

func (l listing) read(out []byte, vendored bool) error {
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := &listed{}
		if err := decoder.Decode(p); err != nil {
			return fmt.Errorf("go list: %w", err)
		}
		if p.Error != nil && len(p.GoFiles) == 0 {
			if p.Dir == "" && !vendored && !isStandard(p.ImportPath) && !strings.Contains(p.Error.Err, "does not contain package") {
				return unavailable(p.ImportPath, p.Error.Err)
			}
			l[p.ImportPath] = nil
			continue
		}
		stamps := []string{p.Dir}
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			info, err := os.Stat(filepath.Join(p.Dir, name))
			if err != nil {
				return err
			}
			stamps = append(stamps, fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()))
		}
		p.digest, l[p.ImportPath] = cache.Key(stamps...), p
	}
	return nil
}
