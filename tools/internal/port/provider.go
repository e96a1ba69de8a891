package port

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
)

// Providers knows where the symbols come from that a target lacks.
type Providers struct {
	Store    *source.Store
	Branches []*series.Branch
	// From and To are the versions of the port. Either is empty for a directory.
	From, To string
	// Fix is the one that is being ported, if it has a name.
	Fix string
}

// Func is a Request's Provider. It names a fix that declares the symbol, or else
// the release that is nearest to the target among the known ones that have it.
func (p Providers) Func(ctx context.Context) func(symbol, dir string) string {
	return func(symbol, dir string) string {
		name := symbol[strings.LastIndexByte(symbol, '.')+1:]
		declares := regexp.MustCompile(`(?m)^\+?(func (\([^)]*\) )?|type |var |const |\t)` + regexp.QuoteMeta(name) + `([\[(]| +[^ :]|$)`)
		for _, b := range p.Branches {
			for _, e := range b.Entries {
				if e.Fix != p.Fix && adds(e.Patch, declares) {
					return fmt.Sprintf("which the fix %s brings on %s", e.Fix, b.Name)
				}
			}
		}
		versions := p.between()
		for i, version := range versions {
			base, err := p.Store.Release(ctx, version)
			if err != nil || !declaredNear(base, dir, declares) {
				continue
			}
			if semver.Compare(p.From, p.To) < 0 {
				return fmt.Sprintf("which upstream removed after %s", version)
			}
			return fmt.Sprintf("which upstream brings after %s, by %s", append([]string{p.To}, versions...)[i], version)
		}
		return ""
	}
}

// between lists the branches' bases on the way from the target to the source, and the source.
func (p Providers) between() []string {
	if p.From == "" || p.To == "" {
		return nil
	}
	direction, versions := semver.Compare(p.From, p.To), []string{p.From}
	for _, b := range p.Branches {
		if semver.Compare(b.Base, p.To) == direction && semver.Compare(p.From, b.Base) == direction {
			versions = append(versions, b.Base)
		}
	}
	slices.SortFunc(versions, func(a, b string) int { return direction * semver.Compare(a, b) })
	return versions
}

func adds(p *patch.Patch, declares *regexp.Regexp) bool {
	for name, lines := range changedLines(p) {
		if gofmt.Covers(name) && slices.ContainsFunc(lines, func(line string) bool { return line[0] == '+' && declares.MatchString(line) }) {
			return true
		}
	}
	return false
}

// declaredNear looks in a package, and in those of the module that it imports.
func declaredNear(base fs.FS, dir string, declares *regexp.Regexp) bool {
	dirs := []string{dir}
	for i := 0; i < len(dirs); i++ {
		names, _ := fs.Glob(base, path.Join(dirs[i], "*.go")) // a hint is not worth an error
		for _, name := range names {
			data, _ := fs.ReadFile(base, name)
			if declares.Match(data) {
				return true
			}
			for _, imported := range merge.Imports(string(data)) {
				if inner, ok := strings.CutPrefix(imported.Path, source.Module+"/"); ok && i == 0 && !slices.Contains(dirs, inner) {
					dirs = append(dirs, inner)
				}
			}
		}
	}
	return false
}
