package build

import (
	"bytes"
	"context"
	"runtime"

	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// Query runs a go command that compiles nothing in the environment of a build,
// with env added. It returns the output of a command that fails too.
func (b *Builder) Query(ctx context.Context, dir string, cgo bool, env []string, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := b.goCommand(ctx, proc.Cmd{
		Args: append([]string{"go"}, args...), Dir: dir, Stdout: &out,
		Env: append(goEnvironment(cgo, runtime.GOARCH), env...),
	})
	return out.Bytes(), err
}
