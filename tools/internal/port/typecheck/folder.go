package typecheck

import (
	"bytes"
	gobuild "go/build"
	"go/parser"
	"go/token"
	"io"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
)

// variant is one of the three packages that a directory can hold.
type variant int

const (
	plain        variant = iota
	withTests            // and its in-package tests
	externalTest         // package x_test
)

// folder is the Go files of a directory that the build constraints let through.
type folder struct{ files []sourceFile }

type sourceFile struct {
	name, digest string
	variant      variant // the first that has it
	imports      []string
}

func (f *folder) of(v variant) []sourceFile {
	return slices.DeleteFunc(slices.Clone(f.files), func(file sourceFile) bool {
		return file.variant != v && (v != withTests || file.variant != plain)
	})
}

func (f *folder) has(v variant) bool {
	return slices.ContainsFunc(f.files, func(file sourceFile) bool { return file.variant == v })
}

// goFiles lists the Go files in which two trees differ.
func goFiles(a, b *patch.Tree) ([]string, error) {
	names, err := a.Differences(b)
	return slices.DeleteFunc(names, func(name string) bool { return !gofmt.Covers(name) }), err
}

// filesIn lists the Go files of one directory.
func filesIn(tree *patch.Tree, dir string) ([]string, error) {
	names, err := tree.List(dir)
	return slices.DeleteFunc(names, func(name string) bool {
		unvendored := strings.HasPrefix(name, "vendor/") && strings.HasSuffix(name, "_test.go") // the module has its tests, and vendor/ has not
		return path.Dir(name) != dir || path.Ext(name) != ".go" || unvendored
	}), err
}

// readSource reads a file through a symbolic link too.
func readSource(tree *patch.Tree, name string) ([]byte, error) {
	f, err := tree.Read(name)
	if err == nil && f != nil && f.Mode == patch.Symlink {
		f, err = tree.Read(path.Join(path.Dir(name), string(f.Data)))
	}
	return f.Bytes(), err
}

func readFolder(tree *patch.Tree, dir string, tags []string, cgo bool) (*folder, error) {
	names, err := filesIn(tree, dir)
	if err != nil {
		return nil, err
	}
	constraints := gobuild.Default
	constraints.GOOS, constraints.GOARCH, constraints.CgoEnabled, constraints.BuildTags = "linux", runtime.GOARCH, cgo, tags
	f := &folder{}
	for _, name := range names {
		data, err := readSource(tree, name)
		if err != nil {
			return nil, err
		}
		constraints.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
		if ok, err := constraints.MatchFile(dir, path.Base(name)); !ok && err == nil {
			continue
		}
		file := sourceFile{name: name, digest: cache.Key(name, string(data))}
		head, _ := parser.ParseFile(token.NewFileSet(), name, data, parser.ImportsOnly|parser.SkipObjectResolution) // the check reports it
		for _, spec := range head.Imports {
			if imported, err := strconv.Unquote(spec.Path.Value); err == nil {
				file.imports = append(file.imports, imported)
			}
		}
		if strings.HasSuffix(name, "_test.go") {
			if file.variant = withTests; strings.HasSuffix(head.Name.Name, "_test") {
				file.variant = externalTest
			}
		}
		if cgo || !slices.Contains(file.imports, "C") {
			f.files = append(f.files, file)
		}
	}
	return f, nil
}
