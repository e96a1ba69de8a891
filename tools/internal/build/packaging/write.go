package packaging

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Result is the packages of one component.
type Result struct {
	Branch         string           `json:"branch"`
	Component      series.Component `json:"component"`
	Version        string           `json:"version"`
	PackageVersion string           `json:"packageVersion"`
	Arch           string           `json:"arch"`
	Packages       []Package        `json:"packages"`
	Deviations     []string         `json:"deviations,omitempty"`
	Source         *source.Origin   `json:"source,omitempty"`
}

// Write writes all of a branch's packages, or none.
func Write(ctx context.Context, b *build.Builder, r *repo.Release, options Options, formats []Format, dir string) (Result, error) {
	bin, err := Build(ctx, b, r, options)
	if err != nil {
		return Result{}, err
	}
	result := Result{r.Name, bin.Component, bin.Version, bin.PackageVersion(), bin.Arch, nil, bin.Deviations, r.Source.Origin()}
	var changes []safefile.Change
	for _, format := range formats {
		err := b.Log.Stage("making the "+r.Name+" "+string(format)+" package", func() error {
			p, files, err := bin.Package(format, dir)
			result.Packages, changes = append(result.Packages, p), append(changes, files...)
			return err
		})
		if err != nil {
			return result, err
		}
		if err := ctx.Err(); err != nil {
			return result, err
		}
	}
	for _, p := range result.Packages {
		if sums, err := os.ReadFile(p.Checksums); err == nil && !strings.HasPrefix(string(sums), p.SHA256) {
			b.Log.Printf("warning: %s has changed but keeps its version; if you have shipped it, raise revision in series/%s/branch.yaml", filepath.Base(p.Path), r.Name)
		}
	}
	return result, safefile.Commit(changes)
}
