package exporter

import (
	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// Header is the header that an export gives a patch of the branch, with placeholders for missing fields.
func Header(b *series.Branch, e *series.Entry) patch.Header {
	return (&Series{branch: b}).complete(e.Patch.Header, e.Fix)
}
