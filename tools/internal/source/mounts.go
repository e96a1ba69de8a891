package source

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// Dependency is the files of one version of a module.
type Dependency struct {
	Files
	// Hash and ModHash are its two lines of go.sum.
	Hash, ModHash string
}

// mounts is the module k8s.io/kubernetes, with the modules that it pins mounted at staging/src/ and vendor/.
// They are downloaded when first read, and do not appear in listings of their parent directories.
type mounts struct {
	Files
	pins  func() (Pins, error)
	fetch func(module.Version) (*Dependency, error)

	opened sync.Map // by module.Version, a function that fetches it once
	parsed sync.Map // the Pins of patched go.mod files, by *patch.File
}

func newMounts(files Files, version string, fetch func(module.Version) (*Dependency, error)) *mounts {
	return &mounts{Files: files, fetch: fetch, pins: sync.OnceValues(func() (Pins, error) {
		data, err := files.ReadFile("go.mod")
		if err != nil {
			return nil, err
		}
		return parsePins(data, version)
	})}
}

func parsePins(data []byte, version string) (Pins, error) {
	mod, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, fault.BadInput("%w", err)
	}
	return PinsOf(mod, version), nil
}

func (m *mounts) dependency(v module.Version) (*Dependency, error) {
	open, _ := m.opened.LoadOrStore(v, sync.OnceValues(func() (*Dependency, error) { return m.fetch(v) }))
	return open.(func() (*Dependency, error))()
}

// mount finds the published module that has a path.
func (m *mounts) mount(name string) (pin Pin, inside string, ok bool) {
	if _, below := ImportPath(name); !below {
		return pin, "", false
	}
	pins, _ := m.pins() // with no go.mod there is nothing to mount
	owner, inside, ok := pins.Owner(name)
	pin = pins[owner]
	return pin, inside, ok && pin.Version.Version != "" && !IsSample(owner) && strings.HasPrefix(name, pins.Dir(owner))
}

func through[T any](m *mounts, name string, read func(Files, string) (T, error)) (none T, err error) {
	pin, inside, ok := m.mount(name)
	if !ok {
		return read(m.Files, name)
	}
	dependency, err := m.dependency(pin.Version)
	if err != nil {
		return none, err
	}
	return read(dependency.Files, inside)
}

// Open implements fs.FS.
func (m *mounts) Open(name string) (fs.File, error) { return through(m, name, Files.Open) }

// ReadFile implements fs.ReadFileFS.
func (m *mounts) ReadFile(name string) ([]byte, error) { return through(m, name, Files.ReadFile) }

// ReadDir implements fs.ReadDirFS.
func (m *mounts) ReadDir(name string) ([]fs.DirEntry, error) { return through(m, name, Files.ReadDir) }

// Stat implements fs.StatFS.
func (m *mounts) Stat(name string) (fs.FileInfo, error) { return m.Lstat(name) }

// Lstat implements fs.ReadLinkFS.
func (m *mounts) Lstat(name string) (fs.FileInfo, error) {
	if _, inside, ok := m.mount(name); ok && inside == "." { // it may be only the parent of the module that is wanted
		return (&zip.FileHeader{Name: name + "/"}).FileInfo(), nil
	}
	return through(m, name, Files.Lstat)
}

// Dependency opens a module.
func (b *Base) Dependency(v module.Version) (*Dependency, error) {
	if b.mounts == nil {
		return nil, fmt.Errorf("%s takes no modules from a proxy", b.Version)
	}
	return b.mounts.dependency(v)
}

// Pins are those of the go.mod in a tree of the base.
func (b *Base) Pins(t *patch.Tree) (Pins, error) {
	if b.mounts != nil && !t.IsTouched("go.mod") {
		return b.mounts.pins()
	}
	f, err := t.Read("go.mod")
	if err != nil || b.mounts == nil {
		pins, parseErr := parsePins(f.Bytes(), b.Version)
		return pins, errors.Join(err, parseErr)
	}
	if pins, ok := b.mounts.parsed.Load(f); ok {
		return pins.(Pins), nil
	}
	pins, err := parsePins(f.Bytes(), b.Version)
	if err == nil {
		b.mounts.parsed.Store(f, pins)
	}
	return pins, err
}

var (
	// generatedFiles are in upstream's copy of a module, and not in the published one.
	generatedFiles = []string{"BUILD", "BUILD.bazel", ".gitattributes"}
	// rewrittenFiles of a staging module are changed when it is published.
	rewrittenFiles = []string{"go.mod", "go.sum", "go.work", "go.work.sum", "Godeps.json"}
	// omittedDirs are nested modules and vendor directories, which Go leaves out of a module.
	omittedDirs = []string{"hack/tools/", "LICENSES/vendor/", StagingDir + "k8s.io/sample-"}
)

// Unseen implements patch.Partial. None of these files is compiled into a kubelet.
func (b *Base) Unseen(name string) bool {
	if b.mounts == nil {
		return false
	}
	if pin, _, ok := b.mounts.mount(name); ok {
		return slices.Contains(generatedFiles, path.Base(name)) || pin.Staged && slices.Contains(rewrittenFiles, path.Base(name))
	}
	lacks := func(name string) bool {
		_, err := b.mounts.Files.Lstat(strings.TrimSuffix(name, "/"))
		return err != nil
	}
	if name == VendorDir+"modules.txt" || name == VendorDir+"OWNERS" {
		return lacks(name)
	}
	return slices.ContainsFunc(omittedDirs, func(dir string) bool { return strings.HasPrefix(name, dir) && lacks(dir) })
}

// Prepare implements patch.Partial.
func (b *Base) Prepare(t *patch.Tree, f *gitdiff.File) (*gitdiff.File, error) {
	if b.mounts == nil || !strings.HasPrefix(f.OldName, VendorDir) && !strings.HasPrefix(f.NewName, VendorDir) {
		return f, nil
	}
	pins, err := b.Pins(t)
	if err != nil {
		return nil, err
	}
	change := *f
	for _, name := range []*string{&change.OldName, &change.NewName} {
		if owner, inside, ok := pins.Owner(*name); ok && pins[owner].Staged { // vendor/ links to staging/
			*name = path.Join(pins.Dir(owner), inside)
		}
	}
	// vendor/ has only the packages in use, so a patch may add a file that the module has.
	if name := change.NewName; name != change.OldName && strings.HasPrefix(name, VendorDir) && !t.IsTouched(name) {
		t.Set(name, nil)
	}
	return &change, b.followBump(t, pins, change.OldName)
}

// followBump gives a file the content of the version to which an earlier patch has moved its module.
func (b *Base) followBump(t *patch.Tree, pins Pins, name string) error {
	owner, inside, ok := pins.Owner(name)
	if mounted, _, _ := b.mounts.mount(name); !ok || t.IsTouched(name) || pins[owner] == mounted || pins[owner].Staged || pins[owner].Version.Version == "" {
		return nil
	}
	dependency, err := b.Dependency(pins[owner].Version)
	if err != nil {
		return err
	}
	f, err := patch.NewTree(dependency).Read(inside)
	t.Set(name, f)
	return err
}
