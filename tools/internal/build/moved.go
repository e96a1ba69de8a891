package build

import "github.com/kubequilt/kubequilt/tools/internal/repo"

// Release has moved to package repo.
type Release = repo.Release

// These have moved to package repo.
var (
	Open      = repo.Open
	FromLock  = repo.FromLock
	DraftLock = repo.DraftLock
	TreePath  = repo.TreePath
	PatchPath = repo.PatchPath
)
