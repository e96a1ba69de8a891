package build

import (
	"bytes"
	"context"
	"runtime"

	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Query runs a go command that compiles nothing. It uses a build's environment, with env added, and returns the
// output even if the command fails.
func (b *Builder) Query(ctx context.Context, dir string, cgo bool, env []string, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := b.goCommand(ctx, proc.Cmd{
		Args: append([]string{"go"}, args...), Dir: dir, Stdout: &out,
		Env: append(goEnvironment(cgo, runtime.GOARCH), env...),
	})
	return out.Bytes(), err
}
