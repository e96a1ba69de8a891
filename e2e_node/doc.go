// Package e2e_node holds the node specs, in files named after their fix. A Go file
// that is put here joins the suite. See docs/node.md.
package e2e_node //nolint:revive // named as in Kubernetes

// The resources that the specs' device plugins serve.
const (
	gpu = "example.com/gpu"
	nic = "example.com/nic"
)
