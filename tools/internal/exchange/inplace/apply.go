package inplace

import (
	"context"

	"github.com/kubequilt/kubequilt/tools/internal/build"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
)

// Applied is what Apply did to a checkout.
type Applied struct {
	Release *repo.Release
	Changed []string
	// Already says that the checkout had the whole series, and is unchanged.
	Already bool
}

// Apply patches the checkout in dir with a whole series, or not at all. It calls
// open for the release on that checkout once a killed run's changes are undone.
func Apply(ctx context.Context, builder *build.Builder, dir string, open func() (*repo.Release, error)) (Applied, error) {
	editor, err := Open(dir)
	if err != nil {
		return Applied{}, err
	}
	defer editor.Close()
	r, err := open()
	if err != nil {
		return Applied{}, err
	}
	applied := Applied{Release: r, Changed: []string{}, Already: r.IsApplied()}
	if applied.Already {
		return applied, nil
	}
	if err := editor.CheckClean(ctx); err != nil {
		return applied, err
	}
	tree, err := builder.Patched(ctx, r)
	if err != nil {
		return applied, err
	}
	names, err := tree.Differences(r.Stock())
	if err != nil {
		return applied, err
	}
	applied.Changed = append(applied.Changed, names...)
	return applied, editor.Write(ctx, tree, names)
}
