package typecheck

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

const skipHint = "to go without the type check, add --no-typecheck"

// module is the target's go.mod and build settings.
type module struct {
	series.BuildSettings
	lock     series.Lock
	path     string
	language string   // such as go1.20
	requires []string // the modules that it may import from
	dir      string   // empty for a release
	vendored bool
	stock    fs.FS
	hash     string // of stock, if it never changes
}

func releaseModule(r *repo.Release) (*module, error) {
	m := &module{BuildSettings: r.Build, lock: r.Lock, stock: r.Source, hash: r.Source.Hash}
	if len(m.lock.Mod) == 0 {
		var err error
		if m.lock, err = repo.DraftLock(r.Source); err != nil {
			return nil, err
		}
	}
	_, err := m.parse()
	return m, err
}

func dirModule(dir string) (*module, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m := &module{dir: dir, stock: os.DirFS(dir), vendored: exists(filepath.Join(dir, "vendor", "modules.txt"))}
	if m.lock.Mod, err = os.ReadFile(filepath.Join(dir, "go.mod")); err != nil {
		return nil, fault.BadInput("%s is not a Go module (%w); %s", dir, err, skipHint)
	}
	if m.lock.Sum, err = os.ReadFile(filepath.Join(dir, "go.sum")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := m.parse()
	if err != nil {
		return nil, fault.BadInput("%s: %w; %s", dir, err, skipHint)
	}
	for _, r := range file.Replace {
		if local := r.New.Path; r.New.Version == "" && !filepath.IsAbs(local) && !exists(filepath.Join(dir, local, "go.mod")) {
			return nil, fault.BadInput("%s lacks %s, which its go.mod needs; name a release or a full checkout, or, %s", dir, local, skipHint)
		}
	}
	return m, nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func (m *module) parse() (*modfile.File, error) {
	file, err := modfile.Parse("go.mod", m.lock.Mod, nil)
	if err != nil {
		return nil, err
	}
	if file.Module == nil {
		return nil, errors.New("go.mod names no module")
	}
	m.path, m.language = file.Module.Mod.Path, languageOf(file)
	for _, r := range file.Require {
		m.requires = append(m.requires, r.Mod.Path)
	}
	for _, r := range file.Replace {
		m.requires = append(m.requires, r.Old.Path)
	}
	return file, nil
}

func languageOf(file *modfile.File) string {
	if file.Go == nil {
		return "go1.16" // as the go command assumes
	}
	return "go" + file.Go.Version
}

// provider is the required module that would hold a package, or "".
func (m *module) provider(importPath string) string {
	longest := ""
	for _, name := range m.requires {
		if within(importPath, name) && len(name) > len(longest) {
			longest = name
		}
	}
	return longest
}

// dirOf is the directory of one of the module's own packages.
func (m *module) dirOf(importPath string) (string, bool) {
	if !within(importPath, m.path) || len(m.provider(importPath)) > len(m.path) {
		return "", false
	}
	return path.Join(".", strings.TrimPrefix(importPath, m.path)), true
}

// importPath names the package in dir, or is "" if the build takes no package from there.
func (m *module) importPath(tree *patch.Tree, dir string) string {
	if inner, ok := source.ImportPath(dir); ok && (m.dir == "" || strings.HasPrefix(dir, source.VendorDir)) {
		return inner
	}
	for root := dir; root != "."; root = path.Dir(root) {
		if f, err := tree.Read(root + "/go.mod"); err == nil && f != nil {
			if name := modfile.ModulePath(f.Data); name != "" && m.provider(name) == name {
				return name + strings.TrimPrefix(dir, root)
			}
			return ""
		}
	}
	return path.Join(m.path, dir)
}

// testTags are the build tags of a directory's tests.
func (m *module) testTags(dir string) []string {
	for name, tags := range m.TestTags {
		if path.Clean(name) == dir {
			return tags
		}
	}
	return m.Tags
}

func within(name, parent string) bool {
	return parent == "." || name == parent || strings.HasPrefix(name, parent+"/")
}

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}
