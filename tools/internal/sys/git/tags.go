package git

import (
	"context"
	"strings"
)

// NearestTags lists the tags of the closest commit, at or below the HEAD in
// dir, that has one matching a pattern. It is empty if git cannot tell.
func NearestTags(ctx context.Context, dir string, patterns ...string) (tags []string, atHead bool) {
	repo, args := Repo{Dir: dir}, []string{"describe", "--tags", "--long"}
	for _, pattern := range patterns {
		args = append(args, "--match="+pattern)
	}
	nearest, err := repo.Text(ctx, args...)
	parts := strings.Split(nearest, "-") // TAG-DISTANCE-gCOMMIT
	if err != nil || len(parts) < 3 {
		return nil, false
	}
	tag := strings.Join(parts[:len(parts)-2], "-")
	others, _ := repo.Text(ctx, "tag", "--points-at", "refs/tags/"+tag+"^{commit}")
	return append([]string{tag}, strings.Fields(others)...), parts[len(parts)-2] == "0"
}
