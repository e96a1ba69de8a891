package build

import (
	"context"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
)

// The directories of upstream's node suite, and of the plugin that its device specs run.
const (
	upstreamSuiteDir = "test/e2e_node"
	samplePluginDir  = "test/images/sample-device-plugin"
)

// UpstreamSuite builds the base's own node suite, with no patch.
func (b *Builder) UpstreamSuite(ctx context.Context, r *repo.Release) (string, error) {
	return b.Tests(ctx, r, r.Stock(), "stock", upstreamSuiteDir, false)
}

// SampleDevicePlugin builds the base's sample plugin. It is static, since its image has no libraries.
func (b *Builder) SampleDevicePlugin(ctx context.Context, r *repo.Release) (string, error) {
	j := b.releaseJob(ctx, r, r.Stock(), job{
		stage: "building the sample device plugin of " + r.Base, kind: "binaries", output: "sampledeviceplugin", pkg: "./" + samplePluginDir,
		args: []string{"build", "-v", "-ldflags=-s -w", "-tags=" + strings.Join(r.Build.Tags, ",")},
	})
	j.cgo = false
	return b.compile(ctx, j)
}
