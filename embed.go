// Package kubequilt holds the files that an installed binary needs to work
// outside a checkout.
package kubequilt

import "embed"

// Files has the patches, the series, and the source of the node suite.
//
//go:embed patches series e2e_node go.mod go.sum
var Files embed.FS
