package series

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// UncheckedFile lists a branch's fixes that were ported without the type check. It is no part of any digest.
func UncheckedFile(branch string) string { return branchFile(branch, "unchecked") }

// Unchecked lists, in series order, the fixes that were ported without the type check.
func (b *Branch) Unchecked() ([]string, error) {
	data, err := b.repo.read(UncheckedFile(b.Name), MaxListSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	listed := map[string]bool{}
	for line := range strings.Lines(textfile.Clean(data)) {
		fix, _, _ := strings.Cut(line, "#")
		listed[strings.TrimSpace(fix)] = true
	}
	var fixes []string
	for _, e := range b.Entries {
		if listed[e.Fix] {
			fixes = append(fixes, e.Fix)
		}
	}
	return fixes, err
}

// FormatUnchecked is the content of an UncheckedFile, or nil if there is to be none.
func FormatUnchecked(fixes []string) []byte {
	if len(fixes) == 0 {
		return nil
	}
	const header = "# Ported without the type check. `kubequilt check --types` removes this file when it passes.\n"
	return []byte(header + strings.Join(slices.Compact(slices.Sorted(slices.Values(fixes))), "\n") + "\n")
}
