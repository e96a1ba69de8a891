// Package e2e_node holds the node specs, a file a fix. A Go file that is put
// here joins the suite. See docs/node.md.
package e2e_node //nolint:revive // named as in Kubernetes

// gpu is the resource that the specs' device plugin serves.
const gpu = "example.com/gpu"
