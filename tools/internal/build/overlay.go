package build

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
)

// overlay returns the directory and flags with which Go builds tree.
func (b *Builder) overlay(ctx context.Context, r *repo.Release, tree *patch.Tree, scratch string) (string, []string, error) {
	if repo.ChangesDependencies(tree) { // Go does not allow an overlay on a module in its cache
		buildable, err := b.Buildable(ctx, r, tree)
		if err != nil {
			return "", nil, err
		}
		return scratch, nil, buildable.WriteDir(scratch, ".")
	}
	pristine, err := b.Cache.Get(ctx, "trees", cache.Key(r.Source.Hash, string(r.Lock.Mod), string(r.Lock.Sum)), func(dir string) error {
		stock, err := r.Buildable(r.Stock())
		if err != nil {
			return err
		}
		return stock.WriteDir(dir, ".")
	})
	if err != nil {
		return "", nil, err
	}
	replace := map[string]string{}
	for _, name := range tree.Touched() {
		f, err := tree.Read(name)
		if err != nil {
			return "", nil, err
		}
		actual := "" // deleted
		if f != nil {
			actual = filepath.Join(scratch, patchedDir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(actual), 0o755), os.WriteFile(actual, f.Data, 0o644)); err != nil {
				return "", nil, err
			}
		}
		replace[filepath.Join(pristine, name)] = actual
	}
	data, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", nil, err
	}
	file := filepath.Join(scratch, "overlay.json")
	return pristine, []string{"-overlay=" + file}, os.WriteFile(file, data, 0o644)
}
